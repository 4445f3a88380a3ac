import { describe, expect, it } from 'vitest';
import {
  among,
  asks,
  filesOf,
  nodeAffinity,
  ofApp,
  only,
  pool,
  spread,
  workload,
} from '../../analysis/simulate/support.js';
import { ZONE, ZONES, type Input, type Json } from '../../analysis/simulate/support.js';
import { findings } from '../../support/render.js';

const [A, B] = ZONES;

/** What `validate` finds in workloads, beside a config unless `args` say otherwise. */
async function found(input: Input, ...args: string[]) {
  const all = await findings(filesOf(input), ...(args.length > 0 ? args : ['.', 'objects.yaml']));
  return all.map((each) => each.replace(/ \S+$/, ''));
}

const spreads = (replicas: number, strictness: 'soft' | 'strict', more: Json = {}, spec: Json = {}) =>
  workload('web', replicas, { topologySpreadConstraints: [spread('web', ZONE, strictness, more)], ...spec });

describe('a workload beside a config', () => {
  const onTwo = { nodeSelector: { 'karpenter.sh/nodepool': 'two' } };
  const two = { nodePools: { two: pool([among(ZONE, A, B)]) } };
  it.each<[string, Json, string[], Json?]>([
    ['a sound spread', spreads(9, 'strict', { minDomains: 3 }), []],
    ['minDomains above the zones', spreads(4, 'strict', { minDomains: 4 }), ['error min-domains-above-zones']],
    [
      'the same, while the pods still fit',
      spreads(3, 'strict', { minDomains: 4 }),
      ['warning min-domains-above-zones'],
    ],
    ['minDomains on a soft spread', spreads(3, 'soft', { minDomains: 3 }), ['error min-domains-not-strict']],
    [
      'a selector of other pods',
      spreads(3, 'soft', { labelSelector: ofApp('wbe') }),
      ['warning spread-selector-misses'],
    ],
    ['no selector', spreads(3, 'soft', { labelSelector: undefined }), ['warning spread-selector-misses']],
    ['a pool in one zone', spreads(3, 'strict'), ['warning spread-one-zone'], only({ one: pool([among(ZONE, A)]) })],
    ['a soft spread there', spreads(3, 'soft'), [], only({ one: pool([among(ZONE, A)]) })],
    ["a zone that is only another pool's", spreads(6, 'strict', {}, onTwo), ['warning spread-unreachable-zone'], two],
    [
      'the same, ruled out by the pod',
      spreads(6, 'strict', {}, { ...onTwo, affinity: nodeAffinity([among(ZONE, A, B)]) }),
      [],
      two,
    ],
    ['a label that no pool has', workload('web', 1, { nodeSelector: { team: 'web' } }), ['warning workload-no-pool']],
    [
      'a zone that the cluster lacks',
      workload('web', 1, { nodeSelector: { [ZONE]: 'eu-west-1d' } }),
      ['warning workload-no-pool'],
    ],
    [
      'more than any type has',
      workload('web', 1, { containers: [asks({ memory: '1Ti' })] }),
      ['warning workload-no-pool'],
    ],
    [
      "more than the pool's limits allow",
      workload('web', 1, { containers: [asks({ cpu: 8 })] }),
      ['warning workload-no-pool'],
      { nodePools: { default: { limits: { cpu: 15 } } } },
    ],
    [
      'limits that allow just its node',
      workload('web', 1, { containers: [asks({ cpu: 8 })] }),
      [],
      { nodePools: { default: { limits: { cpu: 16 } } } },
    ],
    [
      'minDomains and no whenUnsatisfiable',
      spreads(3, 'strict', { minDomains: 3, whenUnsatisfiable: undefined }),
      ['error invalid-config'],
    ],
    [
      'a request that is no quantity',
      workload('web', 1, { containers: [asks({ memory: '1GB' })] }),
      ['warning invalid-config', 'warning no-karpenter-objects'],
    ],
    [
      'a pod that avoids Karpenter',
      workload('web', 1, { affinity: nodeAffinity([{ key: 'karpenter.sh/nodepool', operator: 'DoesNotExist' }]) }),
      [],
    ],
    [
      'a patch',
      { apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name: 'web' } },
      ['warning no-karpenter-objects'],
    ],
  ])('with %s', async (_, object, expected, values) => {
    expect(await found({ objects: [object], values })).toEqual(expected);
  });

  it('is not judged under --schema-only', async () => {
    const objects = [spreads(9, 'soft', { minDomains: 4 })];
    expect(await found({ objects }, '.', 'objects.yaml', '--schema-only')).toEqual(['warning no-karpenter-objects']);
  });
});

it('judges manifests against the pools among them, and against none where there are none', async () => {
  const nodePool = {
    apiVersion: 'karpenter.sh/v1',
    kind: 'NodePool',
    metadata: { name: 'two' },
    spec: { template: { spec: pool([among(ZONE, A, B)]) } },
  };
  const web = spreads(9, 'strict', { minDomains: 3 });
  expect(await found({ objects: [web] }, 'objects.yaml')).toEqual([]);
  expect(await found({ objects: [web, nodePool] }, 'objects.yaml')).toContain('error min-domains-above-zones');
});

it("points at the values of the config's own workloads", async () => {
  const workloads = { web: { image: 'app', podDisruptionBudget: { minAvailable: 1 }, nodeSelector: { team: 'web' } } };
  expect(await findings(filesOf({ values: { workloads } }))).toEqual([
    'error workload-no-pool values.yaml:3',
    'warning pdb-blocks-drains values.yaml:6',
  ]);
});

it('only warns of a workload whose pool is paused by a limit of 0', async () => {
  const workloads = { web: { image: 'app', pool: 'default', spread: { zones: 'strict' } } };
  const values = { workloads, nodePools: { default: { limits: { cpu: 0 } } } };
  expect(await found({ values }, '.')).toEqual(['warning workload-no-pool']);
});

describe('a disruption budget', () => {
  const budget = (spec: Json, metadata: Json = {}) => ({
    apiVersion: 'policy/v1',
    kind: 'PodDisruptionBudget',
    metadata: { name: 'web', ...metadata },
    spec: { selector: ofApp('web'), ...spec },
  });
  const autoscaler = {
    apiVersion: 'autoscaling/v2',
    kind: 'HorizontalPodAutoscaler',
    spec: { scaleTargetRef: { kind: 'Deployment', name: 'web' } },
  };
  it.each<[string, Json[], boolean]>([
    ['maxUnavailable 0', [budget({ maxUnavailable: 0 })], true],
    ['maxUnavailable 0%', [budget({ maxUnavailable: '0%' })], true],
    ['maxUnavailable 1%, rounded up', [budget({ maxUnavailable: '1%' })], false],
    ['no bound', [budget({})], true],
    ['minAvailable 3', [budget({ minAvailable: 3 })], true],
    ['minAvailable 2', [budget({ minAvailable: 2 })], false],
    ['minAvailable 67%, rounded up', [budget({ minAvailable: '67%' })], true],
    ['minAvailable 66%', [budget({ minAvailable: '66%' })], false],
    ['minAvailable 3 in another namespace', [budget({ minAvailable: 3 }, { namespace: 'other' })], false],
    ['minAvailable 3 under an autoscaler', [budget({ minAvailable: 3 }), autoscaler], false],
    ['a second budget', [budget({ maxUnavailable: 1 }), budget({ maxUnavailable: 1 }, { name: 'too' })], true],
  ])('of three pods with %s', async (_, objects, blocks) => {
    expect(await found({ objects: [workload('web', 3), ...objects] }, 'objects.yaml')).toEqual(
      blocks ? ['warning pdb-blocks-drains'] : [],
    );
  });
});
