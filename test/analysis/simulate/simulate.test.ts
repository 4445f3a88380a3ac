import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { milliValue, parseQuantity } from '../../../src/karpenter/quantity.js';
import { karpctl, project } from '../../support/cli.js';
import { withValues } from '../../support/render.js';
import { SCENARIOS } from './scenarios.js';
import {
  among,
  asks,
  filesOf,
  daemonSet,
  HOST,
  nodeAffinity,
  only,
  podsBy,
  pool,
  required,
  simulated,
  spread,
  TYPE,
} from './support.js';
import { workload, ZONE, ZONES, type Json, type Node } from './support.js';

const amount = (text: string) => milliValue(parseQuantity(text) ?? expect.unreachable(text));

function expectWithinAllocatable(nodes: Node[]) {
  for (const { requested, allocatable } of nodes) {
    for (const name of Object.keys(requested))
      expect(amount(requested[name])).toBeLessThanOrEqual(amount(allocatable[name]));
  }
}

it.each(SCENARIOS)('$name', async ({ pending, check, ...input }) => {
  const result = await simulated(input);
  expect(result.unschedulable.map(({ reason }) => reason)).toEqual(
    Array(pending?.[0] ?? 0).fill(expect.stringMatching(pending?.[1] ?? '')),
  );
  expect(result.exitCode, result.stderr).toBe(pending ? 1 : 0);
  expectWithinAllocatable(result.nodes);
  check(result);
});

describe('requests', () => {
  const limited = (limits: Json, requests?: Json) => ({ name: 'main', image: 'app', resources: { limits, requests } });
  it.each([
    ['a limit alone', { containers: [limited({ cpu: 2 })] }, '2'],
    ['a request beside a limit', { containers: [limited({ cpu: 2 }, { cpu: 0.25 })] }, '250m'],
    [
      'the largest init container',
      { containers: [asks({ cpu: 1 })], initContainers: [asks({ cpu: 2 }), asks({ cpu: 3 })] },
      '3',
    ],
    [
      'an init container before a sidecar',
      {
        containers: [asks({ cpu: 1 })],
        initContainers: [asks({ cpu: 3 }), asks({ cpu: 1 }, { restartPolicy: 'Always' })],
      },
      '3',
    ],
    ['overhead', { containers: [asks({ cpu: 1 })], overhead: { cpu: '250m' } }, '1250m'],
    ["the pod's own request", { containers: [asks({ cpu: 1 })], resources: { requests: { cpu: 2 } } }, '2'],
    ["the pod's own limit alone", { containers: [asks({})], resources: { limits: { cpu: 3 } } }, '3'],
    [
      "a container's request under the pod's limit",
      { containers: [asks({ cpu: 1 })], resources: { limits: { cpu: 3 } } },
      '1',
    ],
  ])('count %s', async (_, spec, cpu) => {
    expect((await simulated({ objects: [workload('web', 1, spec)] })).nodes[0]?.requested.cpu).toBe(cpu);
  });
});

describe('pools', () => {
  it('keep enough types for minValues, unless the policy is BestEffort', async () => {
    const values = only({ p: pool([{ ...among(TYPE, 'm5.large', 'm5.xlarge'), minValues: 2 }]) });
    const objects = [
      workload('web', 2, { containers: [asks({ cpu: 1 })] }),
      workload('big', 1, { containers: [asks({ cpu: 3 })] }),
    ];
    const strict = await simulated({ values, objects });
    expect(podsBy(strict.nodes, 'instanceType')).toEqual({ 'm5.large': 2 });
    expect(strict.unschedulable).toMatchObject([{ pod: 'big-0', reason: expect.stringContaining('minValues is 2') }]);
    const lax = await simulated({ values, objects, controller: { settings: { minValuesPolicy: 'BestEffort' } } });
    expect(lax.unschedulable).toEqual([]);
  });

  it('have no preferencePolicy before Karpenter 1.4', async () => {
    const objects = [workload('web', 2, { topologySpreadConstraints: [spread('web', HOST, 'soft')] })];
    const controller = { settings: { preferencePolicy: 'Ignore' } };
    expect((await simulated({ objects, controller }, '--karpenter-version', '1.3')).nodes).toHaveLength(2);
  });

  it('launch nothing once retired', async () => {
    const { unschedulable } = await simulated({
      values: { nodePools: { default: { retire: true } } },
      objects: [workload('web', 1)],
    });
    expect(unschedulable[0]?.reason).toBe('Pool default: it is retired.');
  });

  it('prefer a plain type to a smaller one with a GPU', async () => {
    const values = only({ p: pool([among(TYPE, 'g4dn.xlarge', 'm5.4xlarge')]) });
    expect(podsBy((await simulated({ values, objects: [workload('web', 1)] })).nodes, 'instanceType')).toEqual({
      'm5.4xlarge': 1,
    });
  });
});

// As in Karpenter's Provisioner.Validate, at each of these versions.
describe('a pod that Karpenter passes over', () => {
  const absent = (key: string) => ({ key, operator: 'DoesNotExist' });
  const prefers = (expression: Json) => ({
    nodeAffinity: {
      preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 1, preference: { matchExpressions: [expression] } }],
    },
  });
  const offMasters = nodeAffinity([absent('node-role.kubernetes.io/master')]);
  const elsewhere = { key: HOST, operator: 'NotIn', values: ['old'] };
  it.each<[string, string, Json, boolean]>([
    ["a class's name", '1.14', nodeAffinity([among('karpenter.k8s.aws/ec2nodeclass', 'default')]), true],
    ['a hostname in a later term', '1.14', nodeAffinity([among(ZONE, ...ZONES)], [elsewhere]), true],
    ['a role', '1.8', offMasters, true],
    ['a role', '1.9', offMasters, false],
    ['an open domain', '1.8', nodeAffinity([absent('node.kubernetes.io/lifecycle')]), false],
    ['a preferred hostname', '1.4', prefers(elsewhere), true],
    ['a preferred hostname', '1.5', prefers(elsewhere), false],
    ['a preference for other nodes', '1.14', prefers(absent('karpenter.sh/nodepool')), true],
  ])('%s under %s', async (_, version, affinity, isPassedOver) => {
    const objects = [workload('web', 1, { affinity })];
    const { unschedulable, stderr } = await simulated({ objects }, '--karpenter-version', version);
    expect(unschedulable).toMatchObject(isPassedOver ? [{ reason: expect.stringContaining('launches nothing') }] : []);
    expect(stderr.includes('workload-no-pool')).toBe(isPassedOver);
  });

  it("runs on another pod's node", async () => {
    const objects = [workload('shy', 1, { affinity: prefers(absent('karpenter.sh/nodepool')) }), workload('web', 1)];
    expect((await simulated({ objects })).nodes).toMatchObject([{ pods: ['web-0', 'shy-0'] }]);
  });
});

it('drops the types that lack what only a DaemonSet asks for', async () => {
  const objects = [workload('web', 1), daemonSet('probe', { containers: [asks({ 'nvidia.com/gpu': 1 })] })];
  const values = only({ p: pool([among(TYPE, 'm5.large', 'g4dn.xlarge')]) });
  expect((await simulated({ objects, values })).nodes).toMatchObject([{ instanceType: 'g4dn.xlarge' }]);
  expect((await simulated({ objects })).unschedulable[0]?.reason).toContain('more nvidia.com/gpu than any');
});

describe('the command', () => {
  const web = JSON.stringify(workload('web', 3, { topologySpreadConstraints: [spread('web', ZONE, 'strict')] }));

  it('uses the default pool without a config, says so, and draws the zones', async () => {
    const { exitCode, stdout, stderr } = await karpctl(project({ 'web.yaml': web }), [
      'simulate',
      'web.yaml',
      '--zones',
      'a,b',
    ]);
    expect(exitCode).toBe(0);
    expect(stderr).toContain("the chart's default pool");
    expect(stdout).toMatch(/^a: 1 node, 2 pods\n.*2 web\nb: 1 node, 1 pod\n.*\nweb +3\/3 +1 +1\n.*estimate/s);
  });

  it.each(['', 'zones: [eu-west-1a, eu-west-1b, eu-west-1c]'])(
    'counts --zones for a strict spread (%s)',
    async (zones) => {
      const files = withValues('workloads: {web: {image: app, replicas: 4, spread: {zones: strict}}}', zones);
      const { exitCode, stdout } = await karpctl(project(files), ['simulate', '--zones', 'a,b', '--format', 'json']);
      expect(exitCode).toBe(0);
      expect(podsBy(JSON.parse(stdout).nodes, 'zone')).toEqual({ a: 2, b: 2 });
    },
  );

  it('reads Jobs and Pods, and counts the pods of a cluster dump once', async () => {
    const { template } = workload('x', 1).spec;
    const job = { apiVersion: 'batch/v1', kind: 'Job', metadata: { name: 'etl', namespace: 'data' } };
    const pod = (name: string, more = {}) => ({
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: { name, ...more },
      spec: template.spec,
    });
    const objects = [
      { ...job, spec: { parallelism: 5, completions: 2, template } },
      pod('etl-x7k2p', { namespace: 'data', ownerReferences: [{ kind: 'Job', name: 'etl' }] }),
      { ...pod('done'), status: { phase: 'Succeeded' } },
      pod('alone'),
    ];
    expect((await simulated({ objects })).nodes.flatMap(({ pods }) => pods)).toEqual([
      'data/etl-0',
      'data/etl-1',
      'alone',
    ]);
  });

  it("applies the config's spread policy to the Deployments that it covers", async () => {
    const values = { topologySpread: { engine: 'kyverno', excludeNamespaces: ['free'] } };
    const exempt = {
      ...workload('api', 3, { nodeSelector: { 'kubernetes.io/arch': 'arm64' } }),
      metadata: { name: 'api', namespace: 'free' },
    };
    const { workloads } = await simulated({
      values,
      objects: [workload('web', 3, { nodeSelector: { 'kubernetes.io/arch': 'amd64' } }), exempt],
    });
    expect(workloads.map(({ afterZoneLoss }) => afterZoneLoss)).toEqual([2, 0]);
  });

  it('names what it ignores', async () => {
    const spec = {
      priorityClassName: 'high',
      volumes: [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }],
    };
    const quota = { apiVersion: 'v1', kind: 'LimitRange', metadata: { name: 'defaults' } };
    const { ignored, stderr } = await simulated({ objects: [workload('db', 1, spec), quota] });
    expect(ignored.map(({ feature }) => feature.split(/[ ,]/)[0])).toEqual([
      'priorityClassName',
      'persistent',
      'LimitRange',
    ]);
    expect(stderr).toContain('ignores priorityClassName');
  });

  it.each([
    [
      'a bad quantity',
      workload('web', 1, { containers: [asks({ memory: '1GB' })] }),
      /must be a quantity.*objects.yaml:1:/s,
    ],
    ['negative replicas', workload('web', -1), /replicas must be at least 0/],
    ['too many replicas', workload('web', 2e9), /too-many-pods/],
    [
      'no template',
      { apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name: 'web' }, spec: {} },
      /spec.template is missing/,
    ],
    ['no workload', { apiVersion: 'v1', kind: 'Service' }, /no-workloads/],
  ])('refuses %s', async (_, object, message) => {
    const result = await karpctl(project(filesOf({ objects: [object] })), ['simulate', 'objects.yaml']);
    expect(result).toMatchObject({ exitCode: 1, stdout: '', stderr: expect.stringMatching(message) });
  });

  it('shows no sensitive value', async () => {
    const entries = ['labels.team', 'taints[0].value'].map(
      (path) => `{name: "nodePools.default.${path}", value: hunter2}`,
    );
    const values = '[{nodePools: {default: {taints: [{key: a, effect: NoSchedule}]}}}]';
    const objects = [workload('web', 1), workload('all', 1, { tolerations: [{ operator: 'Exists' }] })];
    const config = `name: demo\nkarpenter: {karpenter_resources: {values: ${values}, set_sensitive: [${entries.join()}]}}`;
    const { stdout, stderr } = await karpctl(project({ ...filesOf({ objects }), 'karpctl.yaml': config }), [
      'simulate',
      'objects.yaml',
      '--format',
      'json',
    ]);
    expect(JSON.parse(stdout)).toMatchObject({ nodes: [{ pods: ['all-0'] }], unschedulable: [{ pod: 'web-0' }] });
    expect(stdout + stderr).not.toContain('hunter2');
  });
});

it('keeps every hard rule, and accounts for every pod, in any mix of workloads', async () => {
  const kind = fc.record({
    replicas: fc.integer({ min: 0, max: 25 }),
    cpu: fc.constantFrom(100, 700, 1900, 3500),
    zoneSkew: fc.constantFrom(0, 1, 2),
    isSolitary: fc.boolean(),
  });
  const property = fc.asyncProperty(
    fc.array(kind, { minLength: 1, maxLength: 5 }),
    fc.nat(150),
    async (kinds, limit) => {
      const objects = kinds.map(({ replicas, cpu, zoneSkew, isSolitary }, index) =>
        workload(`w${index}`, replicas, {
          containers: [asks({ cpu: `${cpu}m` })],
          topologySpreadConstraints: zoneSkew
            ? [spread(`w${index}`, ZONE, 'strict', { maxSkew: zoneSkew, minDomains: 3 })]
            : [],
          affinity: isSolitary ? { podAntiAffinity: required(`w${index}`, HOST) } : {},
        }),
      );
      const vcpus: Json = { 'c5.large': 2, 'c5.xlarge': 4, 'c5.4xlarge': 16 };
      const values = only({ p: pool([among(TYPE, ...Object.keys(vcpus))], { limits: { cpu: limit } }) });
      const { nodes, unschedulable } = await simulated({ objects, values });
      expectWithinAllocatable(nodes);
      expect(nodes.reduce((sum, { instanceType }) => sum + Number(vcpus[instanceType]), 0)).toBeLessThanOrEqual(limit);
      const names = [...nodes.flatMap(({ pods }) => pods), ...unschedulable.map(({ pod }) => pod)];
      expect(names.sort()).toEqual(
        kinds.flatMap(({ replicas }, w) => Array.from({ length: replicas }, (_, n) => `w${w}-${n}`)).sort(),
      );
      for (const [index, { zoneSkew, isSolitary }] of kinds.entries()) {
        const counts = ZONES.map((zone) => podsBy(nodes, 'zone', `w${index}-`)[zone] ?? 0);
        if (zoneSkew) expect(Math.max(...counts) - Math.min(...counts)).toBeLessThanOrEqual(zoneSkew);
        if (isSolitary)
          expect(nodes.filter(({ pods }) => pods.filter((pod) => pod.startsWith(`w${index}-`)).length > 1)).toEqual([]);
      }
    },
  );
  await fc.assert(property, { seed: 7, numRuns: 25 });
});
