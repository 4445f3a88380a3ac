// Wrong answers about where pods can run, and their siblings. `validate` and `simulate` must agree on each.

import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { karpctl, project, ROOT } from '../../support/cli.js';
import { among, asks, daemonSet, filesOf, only, podsBy, pool, simulated, spread, TYPE } from './support.js';
import { workload, ZONE, ZONES, type Input, type Json, type Result } from './support.js';

const [A, B, C] = ZONES;

async function ask(folder: string, pods: string, config: string, ...flags: string[]) {
  const simulation = await karpctl(folder, ['simulate', pods, '--config', config, '--format', 'json', ...flags]);
  const validation = await karpctl(folder, ['validate', config, pods, '--format', 'json', ...flags]);
  const { diagnostics } = JSON.parse(validation.stdout) as { diagnostics: Json[] };
  const refusal = diagnostics.find(({ code }) => code === 'workload-no-pool')?.message;
  return { ...(JSON.parse(simulation.stdout) as Result), diagnostics, refusal };
}

type Answer = Awaited<ReturnType<typeof ask>>;
const caseOf = (name: string) => join(ROOT, 'test', 'fixtures', 'cases', 'pods', name);
const askOwn = (input: Input, ...flags: string[]) =>
  ask(project(filesOf(input)), 'objects.yaml', 'karpctl.yaml', ...flags);

function expectVerdict({ unschedulable, refusal }: Answer, reason: string | undefined) {
  expect(unschedulable[0]?.reason).toEqual(reason && expect.stringContaining(reason));
  expect(refusal).toEqual(reason && expect.stringContaining(reason));
}

it.each([
  ['gpu-toleration', 'pod.yaml', 'pool.yaml', undefined],
  ['class-not-given', 'pod.yaml', 'pool.yaml', undefined],
  ['overlay', 'pods.yaml', 'gate-on.yaml', undefined],
  ['overlay', 'pods.yaml', 'no-overlay.yaml', 'no instance type has room for nvidia.com/gpu 4'],
  ['volumes', 'bad.yaml', 'karpctl.yaml', 'data is in eu-west-1b and logs is in eu-west-1c'],
  ['volumes', 'near-miss.yaml', 'karpctl.yaml', undefined],
  ['daemonset-before-1.14', 'pods.yaml', 'old.yaml', 'cpu 1500m beside the DaemonSets'],
  ['daemonset-before-1.14', 'pods.yaml', 'new.yaml', undefined],
  ['daemonset-in-validate', 'pods.yaml', 'bad.yaml', 'memory 28Gi beside the DaemonSets'],
  ['daemonset-in-validate', 'pods.yaml', 'near-miss.yaml', undefined],
])('%s: %s with %s', async (name, pods, config, reason) => {
  const answer = await ask(caseOf(name), pods, config);
  expectVerdict(answer, reason);
  if (name === 'volumes' && !reason) expect(answer).toMatchObject({ nodes: [{ zone: B }], ignored: [] });
  if (name === 'overlay' && !reason)
    expect(answer.diagnostics.filter(({ severity }) => severity !== 'note')).toEqual([]);
});

it('foreign-zone: a zone that a pool lists is an empty domain, though the cluster lacks it', async () => {
  const bad = await ask(caseOf('foreign-zone'), 'pods.yaml', 'bad.yaml');
  expect(bad.unschedulable).toMatchObject(Array(7).fill({ reason: expect.stringContaining('must go to us-east-1a') }));
  expect(bad.diagnostics).toContainEqual(
    expect.objectContaining({ message: expect.stringContaining('also counts us-east-1a') }),
  );
  expect((await ask(caseOf('foreign-zone'), 'pods.yaml', 'near-miss.yaml')).unschedulable).toEqual([]);
});

it('counts any other value that a pool lists and cannot launch as a domain', async () => {
  const key = 'karpenter.sh/capacity-type';
  const values = only({ p: pool([among(TYPE, 'm5.large'), among(key, 'spot', 'on-demand', 'reserved')]) });
  const spec = { containers: [asks({ cpu: 1 })], topologySpreadConstraints: [spread('web', key, 'strict')] };
  const { unschedulable } = await simulated({ values, objects: [workload('web', 3, spec)] });
  expect(unschedulable).toMatchObject([{ reason: expect.stringContaining('must go to reserved') }]);
});

it.each([
  ['an init container', { initContainers: [asks({ 'nvidia.com/gpu': 1 })] }, { effect: 'NoSchedule' }, undefined],
  [
    'a taint with a value',
    { containers: [asks({ 'nvidia.com/gpu': 1 })] },
    { value: 'a', effect: 'NoSchedule' },
    undefined,
  ],
  ['NoExecute', { containers: [asks({ 'nvidia.com/gpu': 1 })] }, { effect: 'NoExecute' }, 'does not tolerate'],
  ['no request', {}, { effect: 'NoSchedule' }, 'does not tolerate'],
])('the toleration that EKS adds: %s', async (_, spec, taint, reason) => {
  const values = only({ p: pool([among(TYPE, 'g5.xlarge')], { taints: [{ key: 'nvidia.com/gpu', ...taint }] }) });
  expectVerdict(await askOwn({ values, objects: [workload('web', 1, spec)] }), reason);
});

it('a DaemonSet holds its host port in validate too', async () => {
  const spec = { containers: [asks({}, { ports: [{ containerPort: 80, hostPort: 80 }] })] };
  expectVerdict(await askOwn({ objects: [workload('web', 1, spec), daemonSet('edge', spec)] }), 'holds a host port');
});

describe('a NodeOverlay', () => {
  const controller = { settings: { featureGates: { nodeOverlay: true } } };
  const withOverlays = (...specs: Json[]) => {
    const overlay = (spec: Json, index: number) => [
      `o${index}`,
      {
        apiVersion: 'karpenter.sh/v1alpha1',
        kind: 'NodeOverlay',
        metadata: { name: `o${index}` },
        spec: { requirements: [], ...spec },
      },
    ];
    const pools = { p: pool([among(TYPE, 'm5.large', 'r5.large'), among('karpenter.sh/capacity-type', 'on-demand')]) };
    return only(pools, { extraObjects: Object.fromEntries(specs.map(overlay)) });
  };
  const fuse = (amount: number, more: Json = {}) => ({ capacity: { 'example.com/fuse': String(amount) }, ...more });
  const objects = [workload('web', 1, { containers: [asks({ 'example.com/fuse': 2 })] })];
  const lacking = 'no instance type has room for example.com/fuse 2';

  it.each([
    ['adds a resource', [fuse(2)], undefined],
    ['adds too little', [fuse(1)], lacking],
    ['loses to a heavier one', [fuse(1, { weight: 9 }), fuse(2, { weight: 1 })], lacking],
    ['is for another type', [fuse(2, { requirements: [among(TYPE, 'c5.large')] })], lacking],
    ['is for another pool', [fuse(2, { requirements: [among('karpenter.sh/nodepool', 'q')] })], lacking],
    ['is for this pool', [fuse(2, { requirements: [among('karpenter.sh/nodepool', 'p')] })], undefined],
  ])('%s', async (_, specs, reason) => {
    expectVerdict(await askOwn({ values: withOverlays(...specs), controller, objects }), reason);
  });

  it('counts where karpctl switches its gate on', async () => {
    expectVerdict(await askOwn({ values: withOverlays(fuse(2)), objects }), undefined);
  });

  it('does nothing in a simulation where the user switches its gate off', async () => {
    const off = { settings: { featureGates: { nodeOverlay: false } } };
    const { unschedulable } = await simulated({ values: withOverlays(fuse(2)), controller: off, objects });
    expect(unschedulable).toMatchObject([{ reason: expect.stringContaining(lacking) }]);
  });

  it.each([{ priceAdjustment: '-50%' }, { priceAdjustment: '-0.05' }, { price: '0.01' }])(
    'steers the choice with %j, and leaves the bill',
    async (change) => {
      const values = withOverlays({ requirements: [among(TYPE, 'r5.large')], ...change });
      const { nodes } = await simulated({ values, controller, objects: [workload('web', 1)] });
      expect(nodes).toMatchObject([{ instanceType: 'r5.large', hourlyPrice: 0.126 }]);
    },
  );
});

describe('volumes', () => {
  const bound = (name: string, zone: string, key = ZONE) => [
    { apiVersion: 'v1', kind: 'PersistentVolumeClaim', metadata: { name }, spec: { volumeName: name } },
    {
      ...{ apiVersion: 'v1', kind: 'PersistentVolume', metadata: { name } },
      spec: { nodeAffinity: { required: { nodeSelectorTerms: [{ matchExpressions: [among(key, zone)] }] } } },
    },
  ];
  const mounting = (more: Json = {}) =>
    workload('db', 1, { volumes: [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }], ...more });
  const statefulSet = (replicas: number, spec: Json = {}) => {
    const set = workload('db', replicas, {}, 'StatefulSet');
    return { ...set, spec: { ...set.spec, volumeClaimTemplates: [{ metadata: { name: 'data' }, spec }] } };
  };

  it("follow the EBS driver's own label, and a pool's zones", async () => {
    const values = only({ p: pool([among(ZONE, A, B)]) });
    const objects = [mounting(), ...bound('data', C, 'topology.ebs.csi.aws.com/zone')];
    expectVerdict(await askOwn({ values, objects }), `the pod's volume data needs ${ZONE} to be ${C}`);
  });

  it("can be at odds with the pod's own selector", async () => {
    const objects = [mounting({ nodeSelector: { [ZONE]: A } }), ...bound('data', C)];
    expectVerdict(await askOwn({ objects }), 'rules out those that can reach its volume data');
  });

  it("tie each of a StatefulSet's pods to its own zone", async () => {
    const { nodes, workloads } = await simulated({
      objects: [statefulSet(2), ...bound('data-db-0', C), ...bound('data-db-1', B)],
    });
    expect(nodes).toMatchObject([
      { zone: C, pods: ['db-0'] },
      { zone: B, pods: ['db-1'] },
    ]);
    expect(workloads).toMatchObject([{ running: 2, afterZoneLoss: 1 }]);
  });

  it("keep to a StorageClass's zones until they are bound", async () => {
    const itsClass = {
      ...{ apiVersion: 'storage.k8s.io/v1', kind: 'StorageClass', metadata: { name: 'far' } },
      allowedTopologies: [{ matchLabelExpressions: [{ key: ZONE, values: [C] }] }],
    };
    const { nodes, ignored } = await simulated({ objects: [statefulSet(2, { storageClassName: 'far' }), itsClass] });
    expect([podsBy(nodes, 'zone'), ignored]).toEqual([{ [C]: 2 }, []]);
  });
});
