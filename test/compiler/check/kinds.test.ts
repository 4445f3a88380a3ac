// The siblings of each mistake in cases.test.ts. Each row is an input with its one finding, and then its near misses.

import { describe, expect, it } from 'vitest';
import { kind } from './kind.js';
import { among, asYaml, AWS, CAPACITY, deployment, disk, nodeClass, pool, TYPE, verdict, ZONE } from './manifests.js';
import { validate } from './support.js';

const requiring = (...requirements: unknown[]) => [pool({ requirements }), nodeClass()];
const CATEGORY = `${AWS}instance-category`;
const FAMILY = `${AWS}instance-family`;
const newerThan = (generation: string) => ({ key: `${AWS}instance-generation`, operator: 'Gt', values: [generation] });
const limited = (limits: unknown, ...requirements: unknown[]) => [pool({ limits, requirements }), nodeClass()];

kind('a listed value that never launches', [
  [
    'a category',
    'warning excluded-instance-type',
    requiring(among(CATEGORY, 'm', 'd'), newerThan('4')),
    requiring(among(CATEGORY, 'm', 'd'), newerThan('2')),
    requiring(among(CATEGORY, 'm', 'c'), among(FAMILY, 'm6i')),
  ],
  [
    'a family above a limit',
    'warning excluded-instance-type',
    limited({ cpu: 64 }, among(FAMILY, 'm6i', 'p4d')),
    limited({ cpu: 96 }, among(FAMILY, 'm6i', 'p4d')),
    limited({ cpu: 0 }, among(FAMILY, 'm6i', 'p4d')),
    limited({ cpu: '${CPU}' }, among(FAMILY, 'm6i', 'p4d')),
  ],
  [
    'a GPU type under a limit of none',
    'warning excluded-instance-type',
    limited({ 'nvidia.com/gpu': 0 }, among(TYPE, 'm6i.large', 'g5.xlarge')),
  ],
  ['every type above a limit', 'warning limit-below-one-node', limited({ cpu: 1 }, among(TYPE, 'm6i.large'))],
  [
    'reserved without reservations',
    'note unused-capacity-reservations',
    requiring(among(CAPACITY, 'reserved', 'spot')),
    [pool({ requirements: [among(CAPACITY, 'reserved', 'spot')] })],
  ],
  [
    'zones of two regions in one pool',
    'warning pools-in-two-regions',
    requiring(among(ZONE, 'us-west-2a', 'us-east-1a')),
    requiring(among(ZONE, 'us-west-2a', 'us-west-2-lax-1a')),
  ],
  [
    'zone ids of two regions',
    'warning pools-in-two-regions',
    requiring(among('topology.k8s.aws/zone-id', 'euw1-az1', 'use1-az1')),
    requiring(among('topology.k8s.aws/zone-id', 'usw2-az1', 'usw2-lax1-az1')),
  ],
  [
    'a type with swap',
    'warning troubled-instance-type',
    requiring(among(TYPE, 'm1.small', 'm5.large')),
    requiring(among(TYPE, 'm1.large', 'm5.large')),
  ],
  ['a fractional GPU', 'note troubled-instance-type', requiring(among(FAMILY, 'g6f')), requiring(among(FAMILY, 'g6'))],
  [
    "a family's variants",
    'note family-variants-allowed',
    requiring({ key: FAMILY, operator: 'NotIn', values: ['t3'] }),
    requiring({ key: FAMILY, operator: 'NotIn', values: ['t3', 't3a'] }),
  ],
]);

const budgeted = (budgets: unknown[], more = {}) => [pool({ disruption: { budgets }, ...more })];
const night = { nodes: '20%', schedule: '0 2 * * *', duration: '2h' };
const day = (duration: string) => ({ nodes: '0', schedule: '0 4 * * *', duration });
const DO_NOT_DISRUPT = { 'karpenter.sh/do-not-disrupt': 'true' };
const waiting = (consolidateAfter: string) => [pool({ expireAfter: '24h', disruption: { consolidateAfter } })];

const fixed = (entry: Record<string, unknown>) => ({
  pools: {
    edge: { nodeClassRef: { ...pool().spec.template.spec.nodeClassRef, name: 'default' }, requirements: [], ...entry },
  },
});

kind('a disruption that never happens', [
  ['only endless windows of zero', 'note disruption-never-happens', budgeted([day('24h')])],
  [
    'a window under a lasting zero',
    'warning disruption-never-happens',
    budgeted([{ nodes: '0' }, night]),
    budgeted([{ nodes: '0' }]),
    budgeted([{ nodes: '0', reasons: ['Drifted'] }, { nodes: '5' }, night]),
  ],
  [
    'windows of zero without a gap',
    'warning disruption-never-happens',
    budgeted([{ nodes: '10%' }, day('24h')]),
    budgeted([{ nodes: '10%' }, day('22h')]),
  ],
  [
    'neither drift nor expiry',
    'note disruption-never-happens',
    budgeted([{ nodes: '0' }], { expireAfter: 'Never' }),
    budgeted([{ nodes: '1' }], { expireAfter: 'Never' }),
  ],
  ['consolidation after expiry', 'warning disruption-never-happens', waiting('24h'), waiting('23h'), waiting('Never')],
  ['do-not-disrupt on every node', 'note disruption-never-happens', [pool({ annotations: DO_NOT_DISRUPT })]],
  [
    'do-not-disrupt on the pool',
    'warning do-not-disrupt-ignored',
    [pool({ metadata: { annotations: DO_NOT_DISRUPT } })],
  ],
  [
    'fewer nodes than replicas',
    'warning static-pool-at-limit',
    fixed({ replicas: 3, limits: { nodes: 2 } }),
    fixed({ replicas: 0, limits: { nodes: 0 } }),
    fixed({ replicas: 3 }),
  ],
]);

const pair = (a: Record<string, unknown>, b: Record<string, unknown>) => [
  pool({ name: 'a', ...a }),
  pool({ name: 'b', ...b }),
];
const onDemand = { requirements: [among(CAPACITY, 'on-demand')] };
const taints = [{ key: 'team', effect: 'NoSchedule' }];

const withWindows = (more: Record<string, unknown>) => [
  pool({ name: 'default' }),
  pool({ name: 'windows', nodeClassRef: { ...pool().spec.template.spec.nodeClassRef, name: 'win' }, ...more }),
  nodeClass(),
  nodeClass({ name: 'win', alias: 'windows2022@latest' }),
];

kind('a pool that another shadows', [
  [
    'Linux behind Windows',
    'note windows-pool-first',
    withWindows({}),
    withWindows({ taints }),
    withWindows({ name: 'a' }),
  ],
  [
    'a narrower one',
    'warning shadowed-pool',
    pair(onDemand, {}),
    pair({}, onDemand),
    pair({ ...onDemand, weight: 1 }, {}),
    pair({ labels: { team: 'a' } }, {}),
    pair({}, { taints }),
    pair({}, { limits: { cpu: 0 } }),
    pair({}, { requirements: [among(ZONE, '${ZONE}')] }),
  ],
  [
    'one without the labels of the other',
    'warning shadowed-pool',
    pair({}, { labels: { team: 'b' } }),
    pair({ labels: { team: 'a' } }, { labels: { team: 'b' } }),
    pair({ requirements: [among(ZONE, 'eu-west-1a')] }, { requirements: [among(ZONE, 'eu-west-1b')] }),
  ],
  [
    'one that pods do not ask for by name',
    'warning shadowed-pool',
    [...pair({}, {}), deployment({ nodeSelector: { 'karpenter.sh/nodepool': 'b' } })],
    [...pair({}, {}), deployment({ nodeSelector: { 'karpenter.sh/nodepool': 'a' } })],
  ],
  ['until a limit', 'note shadowed-pool', pair({}, { limits: { cpu: 100 } })],
]);

const startup = (key: string) => ({ startupTaints: [{ key, effect: 'NoExecute' }] });
const CILIUM = 'node.cilium.io/agent-not-ready';
const registering = (list: string, more = {}) => [
  pool(more),
  nodeClass({
    userData: `apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec:\n  kubelet:\n    flags:\n      - --register-with-taints=${list}\n`,
  }),
];
const UNREGISTERED = 'karpenter.sh/unregistered:NoExecute';

kind('taints on new nodes', [
  [
    "Cilium's on only one pool",
    'note undeclared-startup-taint',
    pair({ weight: 1, ...startup(CILIUM) }, {}),
    pair({ weight: 1, ...startup(CILIUM) }, startup(CILIUM)),
  ],
  [
    'a misspelt one',
    'warning misplaced-startup-taint',
    [pool(startup('ebs.csi.aws.com/agent-notready'))],
    [pool(startup('ebs.csi.aws.com/agent-not-ready'))],
    [pool(startup('example.com/warming'))],
  ],
  ['a lasting one', 'warning misplaced-startup-taint', [pool(startup('nvidia.com/gpu'))]],
  [
    "a flag that drops Karpenter's",
    'warning user-data-taints',
    registering('team=a:NoSchedule', { taints }),
    registering(`${UNREGISTERED},team=a:NoSchedule`, { taints }),
  ],
  ['a flag with one that the pool lacks', 'warning user-data-taints', registering(`${UNREGISTERED},team=a:NoSchedule`)],
]);

const disks = (...blockDeviceMappings: unknown[]) => [nodeClass({ blockDeviceMappings })];
const root = (ebs: Record<string, unknown>, size = '100Gi') => disks(disk('/dev/xvda', size, ebs));
const bottlerocket = (size: string, requirements: unknown[]) => [
  pool({ requirements }),
  nodeClass({
    alias: 'bottlerocket@v1.64.0',
    blockDeviceMappings: [disk('/dev/xvda', size), disk('/dev/xvdb', '50Gi')],
  }),
];
const second = [disk('/dev/xvda', '20Gi'), disk('/dev/xvdb', '200Gi', {}, { rootVolume: true })];
const imageOn = (name: string, device: string) => [
  nodeClass({ amiFamily: 'AL2023', amiSelectorTerms: [{ name }], blockDeviceMappings: [disk(device, '90Gi')] }),
];

kind('disks', [
  [
    'below the Windows image',
    'warning volume-smaller-than-image',
    [nodeClass({ alias: 'windows2022@latest', blockDeviceMappings: [disk('/dev/sda1', '30Gi')] })],
  ],
  [
    'Windows on the device of Linux',
    'warning wrong-root-device',
    [nodeClass({ alias: 'windows2022@latest', blockDeviceMappings: [disk('/dev/xvda', '90Gi')] })],
    [nodeClass({ alias: 'windows2022@latest', blockDeviceMappings: [disk('/dev/sda1', '90Gi')] })],
  ],
  [
    'an image of your own',
    'warning wrong-root-device',
    imageOn('golden-*', '/dev/sda1'),
    imageOn('golden-rhel-*', '/dev/sda1'),
  ],
  [
    'a second disk as rootVolume',
    'warning wrong-root-device',
    disks(...second),
    [nodeClass({ blockDeviceMappings: second, userData: '#!/bin/bash\nmount /dev/xvdb /var/lib/kubelet\n' })],
  ],
  [
    'below every Bottlerocket image',
    'error volume-smaller-than-image',
    bottlerocket('1Gi', [among(CATEGORY, 'm')]),
    bottlerocket('2G', [among(CATEGORY, 'm')]),
  ],
  [
    'below the image of some types',
    'warning volume-smaller-than-image',
    bottlerocket('2Gi', []),
    bottlerocket('4G', []),
  ],
  [
    'io2 without iops',
    'error invalid-volume',
    root({ volumeType: 'io2' }),
    root({ volumeType: 'io2', iops: 3000 }),
    root({ volumeType: 'io2', iops: '${IOPS}' }),
  ],
  [
    'throughput on gp2',
    'error invalid-volume',
    root({ volumeType: 'gp2', throughput: 125 }),
    root({ throughput: 125 }),
  ],
  ['iops on gp2', 'warning invalid-volume', root({ volumeType: 'gp2', iops: 3000 })],
  [
    'more iops than the size takes',
    'warning invalid-volume',
    root({ volumeType: 'gp3', iops: 16000 }, '20Gi'),
    root({ volumeType: 'gp3', iops: 16000 }, '32Gi'),
  ],
  [
    'more throughput than the iops take',
    'warning invalid-volume',
    root({ volumeType: 'gp3', throughput: 1000 }),
    root({ volumeType: 'gp3', throughput: 750 }),
    root({ volumeType: 'gp3', throughput: 1000, iops: 4000 }),
  ],
  ['a root on a hard disk', 'error invalid-volume', root({ volumeType: 'st1' }, '500Gi')],
  [
    'a key without encryption',
    'warning invalid-volume',
    root({ kmsKeyID: 'alias/aws/ebs' }),
    root({ kmsKeyID: 'alias/aws/ebs', encrypted: true }),
  ],
  ['a device twice', 'warning invalid-volume', disks(disk('/dev/xvda', '50Gi'), disk('/dev/xvda', '50Gi'))],
  ['no ebs', 'error invalid-volume', disks({ deviceName: '/dev/xvda' })],
]);

const tagged = (tags: Record<string, string>, more = {}) => [nodeClass({ tags, ...more })];
const many = (length: number) => Object.fromEntries(Array.from({ length }, (_, at) => [`k${at}`, 'v']));
const withProfile = { role: undefined, instanceProfile: 'nodes' };
const interfaces = [0, 1].map((deviceIndex) => ({ networkCardIndex: 0, deviceIndex, interfaceType: 'interface' }));

kind('what EC2 or IAM refuses', [
  [
    'a reserved tag',
    'error invalid-class-tag',
    tagged({ 'aws:team': 'a' }, withProfile),
    tagged({ team: 'R&D' }, withProfile),
    tagged({ team: '${TEAM}' }),
  ],
  ['too many tags', 'error invalid-class-tag', tagged(many(47)), tagged(many(46))],
  ['keys that differ in case', 'warning invalid-class-tag', tagged({ team: 'a', Team: 'b' })],
  ["a role's path", 'warning arn-for-name', [nodeClass({ role: 'team/nodes' })], [nodeClass({ role: '${ROLE}' })]],
  [
    'two ids in one',
    'warning malformed-id',
    [nodeClass({ securityGroupSelectorTerms: [{ id: 'sg-0a1b2c3d, sg-0a1b2c3e' }] })],
    [nodeClass({ securityGroupSelectorTerms: [{ id: 'sg-0a1b2c3d' }, { id: '${GROUP}' }] })],
  ],
  [
    'an id as a name',
    'warning malformed-id',
    [nodeClass({ amiFamily: 'AL2023', amiSelectorTerms: [{ name: 'ami-0123456789abcdef0' }] })],
  ],
  ['no metadata service', 'warning node-cannot-start', [nodeClass({ metadataOptions: { httpEndpoint: 'disabled' } })]],
  [
    'a public address on two interfaces',
    'warning node-cannot-start',
    [nodeClass({ associatePublicIPAddress: true, networkInterfaces: interfaces })],
    [nodeClass({ networkInterfaces: interfaces })],
  ],
]);

const AL2023 = { amiFamily: 'AL2023', blockDeviceMappings: [] };
const on = (kubernetesVersion: string, term: Record<string, string>, more = {}) => ({
  kubernetesVersion,
  nodeClass: { amiSelectorTerms: [term], ...more },
});
const parameter = (version: string) => ({
  ssmParameter: `/aws/service/bottlerocket/aws-k8s-${version}/x86_64/1.64.0/image_id`,
});
const arm = (arch: string) => [
  pool({ requirements: [among('kubernetes.io/arch', 'arm64')] }),
  nodeClass({ amiFamily: 'AL2023', amiSelectorTerms: [{ name: `amazon-eks-node-al2023-${arch}-standard-1.33-*` }] }),
];

kind('images', [
  [
    'a date before the Kubernetes version',
    'error missing-ami-release',
    on('1.35', { alias: 'al2023@v20251103' }, AL2023),
    on('1.34', { alias: 'al2023@v20251103' }, AL2023),
  ],
  [
    'a Kubernetes version newer than the table',
    'error missing-ami-release',
    on('1.36', { alias: 'bottlerocket@1.53.0' }),
    on('1.36', { alias: 'bottlerocket@1.64.0' }),
  ],
  [
    'a release after its variant was dropped',
    'error missing-ami-release',
    on('1.28', { alias: 'bottlerocket@v1.52.0' }),
    on('1.28', { alias: 'bottlerocket@v1.51.0' }),
  ],
  [
    'a date without its v',
    'error missing-ami-release',
    [nodeClass({ alias: 'al2023@20250519' })],
    [nodeClass({ alias: 'al2023@${RELEASE}' })],
  ],
  ['a release without its patch', 'error missing-ami-release', [nodeClass({ alias: 'bottlerocket@v1.64' })]],
  ['another architecture', 'warning ami-architecture', arm('x86_64'), arm('arm64'), arm('*')],
  [
    'Windows as a custom image',
    'warning ami-family-mismatch',
    [nodeClass({ amiFamily: 'Custom', alias: 'windows2022@latest' })],
  ],
]);

it('warns of an image whose kubelet is ahead of the cluster, or too far behind', async () => {
  const says = async (version: string) =>
    (await verdict(on('1.34', parameter(version)))).includes('warning ami-for-other-kubernetes');
  expect([await says('1.35'), await says('1.34'), await says('1.31'), await says('1.30')]).toEqual([
    true,
    false,
    false,
    true,
  ]);
});

const settings = (given: Record<string, unknown>) => ({ values: { settings: given } });
const ownAccount = { values: { serviceAccount: { create: false, name: 'mine' } } };

kind("the controller's values", [
  [
    'a log level',
    'error invalid-controller-value',
    { values: { logLevel: 'warn' } },
    { values: { logLevel: 'debug' } },
  ],
  [
    'a negative overhead',
    'error invalid-controller-value',
    settings({ vmMemoryOverheadPercent: -1 }),
    settings({ vmMemoryOverheadPercent: 0.05 }),
  ],
  [
    'an endpoint without its scheme',
    'error invalid-controller-value',
    settings({ clusterEndpoint: 'abc.eks.amazonaws.com' }),
    settings({ clusterEndpoint: 'https://abc.eks.amazonaws.com' }),
  ],
  [
    'a gate that is no boolean',
    'error invalid-controller-value',
    settings({ featureGates: { nodeRepair: 'enabled' } }),
    settings({ featureGates: { nodeRepair: true } }),
  ],
  [
    'a duration without a unit',
    'warning invalid-controller-value',
    settings({ batchMaxDuration: 30 }),
    settings({ batchMaxDuration: '30s' }),
  ],
  [
    'a release that needs a value',
    'warning broken-karpenter-release',
    { version: '1.7.0' },
    { version: '1.7.0', values: { controller: { resources: { requests: { cpu: 1 } } } } },
    { version: '1.7.1' },
  ],
  [
    'IRSA with your own role',
    'warning service-account-not-created',
    { ...ownAccount, terraform: { identity: 'irsa', controllerRole: 'own' } },
    { ...ownAccount, terraform: { identity: 'irsa', controllerRole: false } },
  ],
  [
    'Spot among others without a queue',
    'note spot-without-queue',
    { terraform: { queue: false } },
    { terraform: { queue: 'own' } },
  ],
  [
    'Spot of one type',
    'note narrow-spot-pool',
    requiring(among(CAPACITY, 'spot'), among(TYPE, 'm6i.large')),
    requiring(among(CAPACITY, 'spot'), among(FAMILY, 'm6i')),
  ],
]);

describe('advice that names the cause', () => {
  const advice = async (...objects: unknown[]) =>
    (await validate({ 'all.yaml': asYaml(objects) }, 'all.yaml'))
      .map(({ message, fix }) => `${message} ${fix}`)
      .join('\n');
  const withSpec = (more: unknown) => ({ ...pool(), spec: Object.assign(pool().spec, more) });

  it('says where a field belongs', async () => {
    expect(await advice(withSpec({ annotations: { a: 'b' } }))).toContain('under spec.template.metadata');
    expect(await advice(withSpec({ taints }))).toContain('under spec.template.spec');
    expect(await advice(pool({ userData: 'x' }))).toContain('a field of the EC2NodeClass');
    expect(await advice(nodeClass({ taints }))).toContain('a field of the NodePool');
  });

  it('blames the class for a requirement that only a class can meet', async () => {
    expect(await advice(...requiring(among('kubernetes.io/os', 'windows')))).toContain('has the amiFamily AL2023');
    expect(await advice(...requiring(among(CAPACITY, 'reserved')))).toContain('selects no capacity reservation');
  });
});
