// A simulation that starts from a running cluster. An m5.large has 2 vCPUs, of which pods get 1930m.

import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { reschedule, type Departures } from '../../../src/analysis/simulate/running.js';
import { compile } from '../../../src/compiler/compile.js';
import { launchOf } from '../../../src/compiler/lower/launch.js';
import { readSnapshot } from '../../../src/sources/snapshot.js';
import { nodeClass } from '../../controller/suites/objects.js';
import { karpctl, project } from '../../support/cli.js';
import { among, asks, daemonSet, filesOf, HOST, only, pool, required, spread, TYPE } from './support.js';
import { workload, ZONE, ZONES, type Json } from './support.js';

const [A, B, C] = ZONES;
const CAPACITY_TYPE = 'karpenter.sh/capacity-type';
const ON_DEMAND = among(CAPACITY_TYPE, 'on-demand');
const large = (more: Json = {}, ...requirements: Json[]) =>
  only({ p: pool([among(TYPE, 'm5.large'), ON_DEMAND, ...requirements], more) });

function node(name: string, zone: string = A, spec: Json = {}, labels: Json = {}) {
  const own = {
    'karpenter.sh/nodepool': 'p',
    'karpenter.sh/initialized': 'true',
    [TYPE]: 'm5.large',
    [ZONE]: zone,
    [HOST]: name,
  };
  const allocatable = { cpu: '1930m', memory: '6903Mi', pods: '29' };
  const status = {
    capacity: { ...allocatable, cpu: '2' },
    allocatable,
    conditions: [{ type: 'Ready', status: 'True' }],
  };
  return { apiVersion: 'v1', kind: 'Node', metadata: { name, labels: { ...own, ...labels } }, spec, status };
}

/** A pod of the app that its name starts with. */
function pod(name: string, nodeName: string | undefined, cpu: string, spec: Json = {}) {
  const app = name.replace(/\d+$/, '');
  const ownerReferences = [{ apiVersion: 'apps/v1', kind: 'StatefulSet', name: app, controller: true }];
  const conditions = nodeName ? [] : [{ type: 'PodScheduled', status: 'False', reason: 'Unschedulable' }];
  return {
    ...{ apiVersion: 'v1', kind: 'Pod', metadata: { name, namespace: 'default', labels: { app }, ownerReferences } },
    spec: { nodeName, containers: [asks({ cpu })], ...spec },
    status: { phase: nodeName ? 'Running' : 'Pending', conditions },
  };
}

const volume = (name: string, spec: Json) => [
  {
    apiVersion: 'v1',
    kind: 'PersistentVolumeClaim',
    metadata: { name, namespace: 'default' },
    spec: { volumeName: name },
  },
  { apiVersion: 'v1', kind: 'PersistentVolume', metadata: { name }, spec },
];
const tiedTo = (key: string, value: string) => ({
  nodeAffinity: { required: { nodeSelectorTerms: [{ matchExpressions: [among(key, value)] }] } },
});
const mounts = (claimName: string) => ({ volumes: [{ name: 'data', persistentVolumeClaim: { claimName } }] });
const list = (items: Json[]) => JSON.stringify({ apiVersion: 'v1', kind: 'List', items });

async function rehearsed(values: Json, items: Json[], departures: Departures = {}) {
  const folder = project({ ...filesOf({ values }), 'cluster.json': list(items) });
  const lowered = await compile({ config: folder, checks: false });
  const { state } = readSnapshot([join(folder, 'cluster.json')]);
  const result = reschedule({ ...lowered, launch: launchOf(lowered.fleet, lowered) }, state, departures);
  const where = Object.fromEntries(result.landed.map((each) => [each.pod.id.split('/')[1], each.node]));
  return { ...result, where, reasons: result.stranded.map(({ reason }) => reason) };
}

describe('the pods of a node that goes', () => {
  it('fill the nodes that stay, and then a new one', async () => {
    const items = [node('a'), node('b'), pod('web1', 'a', '900m'), pod('web2', 'a', '900m'), pod('db1', 'b', '1')];
    const { where, newNodes, cost } = await rehearsed(large(), items, { drifted: ['a'] });
    expect(where).toEqual({ web1: 'b', web2: 'p-new-1' });
    expect(newNodes).toMatchObject([{ instanceType: 'm5.large', capacityType: 'on-demand', hourlyPrice: 0.096 }]);
    expect(cost.monthly).toBe(70.08);
  });

  it.each([
    ['cordoned', node('b', A, { unschedulable: true }), {}, []],
    ['tainted', node('b', A, { taints: [{ key: 'team', effect: 'NoSchedule' }] }), {}, []],
    ['in another zone', node('b', B), { nodeSelector: { [ZONE]: A } }, []],
    [
      'held by a pod that avoids them',
      node('b'),
      {},
      [pod('db1', 'b', '1m', { affinity: { podAntiAffinity: required('web', HOST) } })],
    ],
    [
      'held by a pod that they avoid',
      node('b'),
      { affinity: { podAntiAffinity: required('db', HOST) } },
      [pod('db1', 'b', '1m')],
    ],
    [
      'to get a DaemonSet',
      node('b'),
      {},
      [daemonSet('logs', { containers: [asks({ cpu: '1500m' })], nodeSelector: { disk: 'ssd' } })],
    ],
  ])('keep off a node that is %s', async (_, other, spec, more) => {
    Object.assign(other.metadata.labels, { disk: 'ssd' });
    const items = [node('a'), other, pod('web1', 'a', '500m', spec), ...more];
    expect((await rehearsed(large(), items, { drifted: ['a'] })).where).toEqual({ web1: 'p-new-1' });
  });

  it('keep their spread, counting the pods that stay', async () => {
    const spec = { topologySpreadConstraints: [spread('web', ZONE, 'strict')] };
    const items = ZONES.flatMap((zone, index) => [node(zone, zone), pod(`web${index}`, zone, '100m', spec)]);
    expect((await rehearsed(large(), items, { drifted: [C] })).newNodes).toMatchObject([{ zone: C }]);
    // With its last node, the zone is no domain any more.
    expect((await rehearsed(large({}, among(ZONE, A, B)), items, { drifted: [C] })).where).toEqual({ web2: A });
  });

  it('keep a drifted node where one fits nowhere, and name the requirement', async () => {
    const items = [
      node('a', C),
      node('b'),
      pod('web1', 'a', '1'),
      pod('db1', 'a', '100m', mounts('data')),
      ...volume('data', tiedTo(ZONE, C)),
    ];
    const narrowed = large({}, among(ZONE, A, B));
    const { stuck, where, stranded, newNodes } = await rehearsed(narrowed, items, { drifted: ['a'] });
    expect({ stuck, where, newNodes }).toEqual({ stuck: ['a'], where: {}, newNodes: [] });
    expect(stranded).toMatchObject([
      { pod: { id: 'default/db1' }, keeps: 'a', reason: expect.stringContaining('volume data') },
    ]);
    expect(stranded[0].refusals[0].site().path).toEqual(['nodePools', 'p', 'requirements', 2]);

    const deleted = await rehearsed(narrowed, items, { deleted: ['a'] });
    expect(deleted).toMatchObject({ stuck: [], where: { web1: 'b' }, stranded: [{ keeps: undefined }] });
  });

  it('name the requirement that leaves no type large enough', async () => {
    const values = only({ p: pool([ON_DEMAND, among(TYPE, 'm6g.medium')]) });
    const { stranded } = await rehearsed(values, [node('a'), pod('web1', 'a', '1500m')], { drifted: ['a'] });
    expect(stranded[0].refusals[0].site().path).toEqual(['nodePools', 'p', 'requirements', 1]);
  });

  it('may pass through another drifted node, which then stays', async () => {
    const spec = { nodeSelector: { team: 'old' } };
    const items = ['a', 'b'].flatMap((name, index) => [
      node(name, A, {}, { team: 'old' }),
      pod(`web${index}`, name, '500m', spec),
    ]);
    expect(await rehearsed(large(), items, { drifted: ['a', 'b'] })).toMatchObject({
      stuck: ['b'],
      where: { web0: 'b' },
    });
  });

  it('wait for good where their volume is on its disk, which does not keep it', async () => {
    const items = [
      node('a'),
      pod('db1', 'a', '1', mounts('data')),
      ...volume('data', { local: { path: '/d' }, ...tiedTo(HOST, 'a') }),
    ];
    expect(await rehearsed(large(), items, { drifted: ['a'] })).toMatchObject({
      stuck: [],
      reasons: [expect.stringContaining('lies on the disk of a node')],
    });
  });
});

describe('limits count the nodes that run', () => {
  const items = [node('a'), node('b'), pod('web1', 'a', '1500m'), pod('web2', 'b', '1500m')];

  it('but not the one that is replaced', async () => {
    const { where } = await rehearsed(large({ limits: { cpu: 4 } }), items, { drifted: ['a', 'b'] });
    expect(where).toEqual({ web1: 'p-new-1', web2: 'p-new-2' });
  });

  it('and nothing launches in a pool that is over one', async () => {
    const { stuck, stranded } = await rehearsed(large({ limits: { cpu: 3 } }), items, { drifted: ['a', 'b'] });
    expect(stuck).toEqual(['a', 'b']);
    expect(stranded[0].refusals[0].site().path).toEqual(['nodePools', 'p', 'limits', 'cpu']);
  });

  it('for a pending pod', async () => {
    const { reasons } = await rehearsed(large({ limits: { cpu: 5 } }), [...items, pod('web3', undefined, '1500m')]);
    expect(reasons).toEqual(['Pool p: another node would exceed its limit of cpu 5.']);
  });
});

it("replaces a static pool's node with another", async () => {
  const { where } = await rehearsed(large({ replicas: 1 }), [node('a'), pod('web1', 'a', '1')], { drifted: ['a'] });
  expect(where).toEqual({ web1: 'p-new-1' });
});

it("launches in a class's reservation until it is full, and only in its subnets' zones", async () => {
  const terms = { capacityReservationSelectorTerms: [{ id: 'cr-1' }] };
  const reservation = { id: 'cr-1', instanceType: 'r5.large', availabilityZone: C, availableInstanceCount: 1 };
  const itsClass = {
    ...{
      apiVersion: 'karpenter.k8s.aws/v1',
      kind: 'EC2NodeClass',
      metadata: { name: 'default' },
      spec: { ...nodeClass('default').spec, ...terms },
    },
    status: { capacityReservations: [reservation], subnets: [B, C].map((zone) => ({ id: zone, zone })) },
  };
  const pools = { p: pool([among(TYPE, 'm5.large', 'r5.large'), among(CAPACITY_TYPE, 'reserved', 'on-demand')]) };
  const items = [itsClass, pod('web1', undefined, '1500m'), pod('web2', undefined, '1500m')];
  expect((await rehearsed(only(pools, { ec2NodeClasses: { default: terms } }), items)).newNodes).toMatchObject([
    { instanceType: 'r5.large', capacityType: 'reserved', zone: C },
    { instanceType: 'm5.large', capacityType: 'on-demand', zone: B },
  ]);
});

describe('simulate --snapshot', () => {
  const items = [node('a'), pod('db1', 'a', '1'), pod('job1', undefined, '1500m')];
  const run = (files: Json, ...args: string[]) =>
    karpctl(project({ 'cluster.json': list(items), ...files }), ['simulate', ...args, '--snapshot', 'cluster.json']);

  it("places the workloads and the cluster's pending pods, and totals the new nodes", async () => {
    const files = filesOf({ values: large(), objects: [workload('web', 1)] });
    expect(JSON.parse((await run(files, 'objects.yaml', '--format', 'json')).stdout)).toMatchObject({
      onRunningNodes: [{ pod: 'web-0', node: 'a' }],
      nodes: [{ pods: ['default/job1'] }],
      monthlyCost: 70.08,
    });
    const { stdout, stderr } = await run(files);
    expect(stdout).toMatch(/1 pod on 1 new node.*\nAdded cost: \$70.08 a month/);
    expect(stderr).toContain('The snapshot has no DaemonSets');
  });

  it('puts a workload in the place of the one that runs', async () => {
    const objects = [workload('db', 1, { containers: [asks({ cpu: '1800m' })] }, 'StatefulSet')];
    const { stdout } = await run(filesOf({ values: large(), objects }), 'objects.yaml', '--format', 'json');
    expect(JSON.parse(stdout).onRunningNodes).toMatchObject([{ pod: 'db-0', node: 'a' }]);
  });

  it("uses the snapshot's pools where there is no config", async () => {
    const spec = { template: { spec: pool([among(TYPE, 'c5.xlarge')]) } };
    const own = { apiVersion: 'karpenter.sh/v1', kind: 'NodePool', metadata: { name: 'live' }, spec };
    const { stdout } = await run({ 'cluster.json': list([...items, own]) }, '--format', 'json');
    expect(JSON.parse(stdout).nodes).toMatchObject([{ nodePool: 'live', instanceType: 'c5.xlarge' }]);
  });
});
