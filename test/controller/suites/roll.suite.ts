// What becomes of nodes and pods when a roll is let run: which nodes go, which stay, and which pods are left pending.

import type { Json } from '../../e2e/rig/kube-client.js';
import { FEW_TYPES } from '../../e2e/rig/living/world.js';
import type { Scenario, Suite } from '../scenario.js';
import { deployment, nodeClass, nodePool, requirement, type Fields } from './objects.js';

const TYPE = 'node.kubernetes.io/instance-type';
const ZONE = 'topology.kubernetes.io/zone';
const ARCH = 'kubernetes.io/arch';
const STATIC = { settings: { featureGates: { staticCapacity: true } } };
const KEEP = { 'karpenter.sh/do-not-disrupt': 'true' };

/** A pool, by the fields that differ from the plain one. */
type Pool = Fields & { types?: string[]; zones?: string[] };
type Pools = Record<string, Pool>;

const ROLLED: Pool = { 'template.metadata.annotations.release': '2' };
const RETIRED: Pool = { 'template.metadata.annotations.karpctl/retired': 'true', limits: { cpu: '0' } };
const GRACE: Pool = { 'template.spec.terminationGracePeriod': '20s' };
const TAINTED: Pool = { 'template.spec.taints': [{ key: 'batch', effect: 'NoSchedule' }] };
/** When a pool is deleted, Karpenter may launch for a pod and again for its successor. This lets it remove the empty node. */
const TIDY: Pool = { 'disruption.consolidationPolicy': 'WhenEmpty', 'disruption.consolidateAfter': '0s' };
const zones = (...letters: string[]) => letters.map((letter) => `eu-west-1${letter}`);
const budgets = (...all: Json[]) => ({ 'disruption.budgets': all });

function documents(name: string, pools: Pools) {
  const pool = ([suffix, { types = ['m5.large'], zones: only, ...fields }]: [string, Pool]) =>
    nodePool(`${name}-${suffix}`, {
      'template.spec.nodeClassRef.name': name,
      'template.metadata.labels': { fleet: name },
      'template.spec.requirements': [
        requirement(TYPE, 'In', ...types),
        requirement('karpenter.sh/capacity-type', 'In', 'on-demand'),
        ...(only ? [requirement(ZONE, 'In', ...only)] : []),
      ],
      ...budgets({ nodes: '100%' }),
      ...fields,
    });
  const isStatic = Object.values(pools).some(({ replicas }) => replicas);
  return { documents: [nodeClass(name), ...Object.entries(pools).map(pool)], ...(isStatic && { controller: STATIC }) };
}

type Make = (fleet: string) => Json | Json[];

function roll(name: string, before: Pools, after: Pools, ...makers: Make[]): Scenario {
  const workloads = makers.flatMap((make) => make(name));
  return { name, config: documents(name, before), edit: documents(name, after), workloads };
}

/** One pool, which the edit changes and drifts. */
function rolled(name: string, before: Pool, edit: Pool, ...makers: Make[]) {
  return roll(name, { a: before }, { a: { ...before, ...ROLLED, ...edit } }, ...makers);
}

/** By default each pod fills a node of two CPUs. */
function app(name: string, replicas: number, { cpu = '1200m', memory, on, annotations, ...spec }: Json = {}): Make {
  return (fleet) => {
    const made: Json = deployment(name, replicas, { fleet, ...on }, { cpu, ...(memory && { memory }) });
    Object.assign(made.spec.template.spec, spec);
    if (annotations) made.spec.template.metadata.annotations = annotations;
    return made;
  };
}

function bare(name: string): Make {
  return (fleet) => ({
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name },
    spec: app(name, 1)(fleet).spec.template.spec,
  });
}

function daemon(name: string, fields: Json): Make {
  return (fleet) => {
    const { replicas: _, ...spec } = app(name, 0, fields)(fleet).spec;
    return { apiVersion: 'apps/v1', kind: 'DaemonSet', metadata: { name }, spec };
  };
}

function pdb(of: string, spec: Json, name = of): Make {
  const selector = { matchLabels: { app: of } };
  return () => ({
    apiVersion: 'policy/v1',
    kind: 'PodDisruptionBudget',
    metadata: { name },
    spec: { selector, ...spec },
  });
}

/** A Deployment of one pod, whose volume lies in a zone. */
function stored(name: string, zone: string): Make {
  return (fleet) => {
    const sizes = { storage: '1Gi' };
    const shared = { accessModes: ['ReadWriteOnce'], storageClassName: '' };
    const volumeName = `${fleet}-${name}`;
    const nodeAffinity = { required: { nodeSelectorTerms: [{ matchExpressions: [requirement(ZONE, 'In', zone)] }] } };
    const csi = { driver: 'ebs.csi.aws.com', volumeHandle: `vol-${volumeName}` };
    return [
      {
        ...{ apiVersion: 'v1', kind: 'PersistentVolume', metadata: { name: volumeName } },
        spec: { ...shared, capacity: sizes, csi, nodeAffinity, claimRef: { namespace: fleet, name } },
      },
      {
        ...{ apiVersion: 'v1', kind: 'PersistentVolumeClaim' },
        metadata: { name, annotations: { 'pv.kubernetes.io/bind-completed': 'yes' } },
        spec: { ...shared, resources: { requests: sizes }, volumeName },
      },
      app(name, 1, { volumes: [{ name: 'data', persistentVolumeClaim: { claimName: name } }] })(fleet),
    ];
  };
}

const web = app('web', 2);
const own = { labelSelector: { matchLabels: { app: 'web' } } };
const apart = (topologyKey: string) => ({
  affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [{ ...own, topologyKey }] } },
});
const spread = {
  topologySpreadConstraints: [{ ...own, topologyKey: ZONE, maxSkew: 1, whenUnsatisfiable: 'DoNotSchedule' }],
};
const pinned = (name: string, type: string) => app(name, 1, { on: { [TYPE]: type } });
const tolerant = { tolerations: [{ key: 'batch', operator: 'Exists' }] };

const narrowed = [
  rolled('plain-roll', {}, {}, app('web', 3)),
  roll('other-type', { a: {} }, { a: { types: ['c5.large'] } }, web),
  roll('to-arm', { a: {} }, { a: { types: ['m6g.large'] } }, web, app('old', 1, { on: { [ARCH]: 'amd64' } })),
  roll(
    'too-small',
    { a: { types: ['r5.large'] } },
    { a: { types: ['c5.large'] } },
    app('big', 2, { memory: '10Gi' }),
    app('web', 1),
  ),
  roll(
    'some-types',
    { a: { types: ['m5.large', 'c5.large'] } },
    { a: {} },
    pinned('on-m', 'm5.large'),
    app('web', 1, { memory: '1Gi' }),
  ),
  roll(
    'pinned-type',
    { a: { types: ['m5.large', 'r5.large'] } },
    { a: {} },
    pinned('on-m', 'm5.large'),
    pinned('on-r', 'r5.large'),
  ),
  roll('split-up', { a: { types: ['m5.2xlarge'] } }, { a: { types: ['c5.large'] } }, app('web', 4)),
  roll('larger-type', { a: {} }, { a: { types: ['m5.2xlarge'], ...budgets({ nodes: '1' }) } }, app('web', 3)),
  roll(
    'zone-dropped',
    { a: { zones: zones('a', 'b') } },
    { a: { zones: zones('b') } },
    ...zones('a', 'b').map((zone) => app(zone, 1, { on: { [ZONE]: zone } })),
  ),
  roll(
    'to-other-pool',
    { a: { weight: 10 }, b: { types: ['r5.large'] } },
    { a: { weight: 10, types: ['c5.large'] }, b: { types: ['r5.large'] } },
    app('big', 1, { memory: '5Gi' }),
    app('web', 1),
  ),
  roll('daemon-too-large', { a: { types: ['m5.xlarge'] } }, { a: {} }, daemon('logs', { cpu: '900m' }), app('web', 1)),
  roll('zones-too-few', { a: { zones: zones('a', 'b') } }, { a: { zones: zones('a') } }, app('web', 2, apart(ZONE))),
  rolled('hosts-apart', {}, {}, app('web', 3, { cpu: '100m', ...apart('kubernetes.io/hostname') })),
  rolled('even-spread', {}, {}, app('web', 3, spread)),
  rolled(
    'label-dropped',
    { 'template.metadata.labels.tier': 'x' },
    { 'template.metadata.labels.tier': undefined },
    app('web', 1),
    app('tied', 1, { on: { tier: 'x' } }),
  ),
];

const tainted = [
  rolled('new-taint', {}, TAINTED, web),
  rolled('taint-tolerated', {}, TAINTED, app('batch', 2, tolerant), app('web', 1)),
  rolled('soft-taint', {}, { 'template.spec.taints': [{ key: 'batch', effect: 'PreferNoSchedule' }] }, web),
  roll(
    'taint-and-spare',
    { a: { weight: 10 }, b: { types: ['c5.large'] } },
    { a: { weight: 10, ...TAINTED }, b: { types: ['c5.large'] } },
    web,
  ),
];

const limited = [
  rolled('limit-full', { limits: { cpu: '4' } }, {}, web),
  rolled('limit-one-spare', { limits: { cpu: '8' } }, {}, app('web', 3)),
  rolled('limit-lowered', {}, { limits: { cpu: '2' } }, web),
  rolled('limit-of-memory', { limits: { memory: '20Gi' } }, {}, web),
  rolled('limit-below-type', { limits: { cpu: '7' } }, { types: ['m5.xlarge'] }, web),
  rolled('static-roll', { replicas: 2 }, {}),
  rolled('static-at-limit', { replicas: 2, limits: { nodes: '2' } }, {}),
];

const guarded = [
  rolled('pdb-none', {}, {}, web, pdb('web', { maxUnavailable: 0 }), app('free', 1)),
  rolled('pdb-all-needed', {}, {}, web, pdb('web', { minAvailable: 2 })),
  rolled('pdb-one', {}, {}, app('web', 3), pdb('web', { maxUnavailable: 1 })),
  rolled('pdb-rounded-up', {}, {}, web, pdb('web', { minAvailable: '60%' })),
  rolled('pdb-twice', {}, {}, web, pdb('web', { maxUnavailable: 1 }), pdb('web', { minAvailable: 1 }, 'again')),
  rolled('pdb-and-grace', GRACE, {}, web, pdb('web', { maxUnavailable: 0 })),
  rolled('grace-too-late', {}, GRACE, web, pdb('web', { maxUnavailable: 0 })),
  rolled('kept-pod', {}, {}, app('kept', 1, { annotations: KEEP }), app('web', 1)),
  rolled('kept-node', { 'template.metadata.annotations': KEEP }, {}, web),
  rolled('kept-daemon', {}, {}, daemon('logs', { cpu: '50m', annotations: KEEP }), app('web', 1)),
  rolled('kept-and-grace', GRACE, {}, app('kept', 1, { annotations: KEEP })),
  rolled('kept-grace-no-room', GRACE, TAINTED, app('kept', 1, { annotations: KEEP })),
  rolled('budget-shut', budgets({ nodes: '0', reasons: ['Drifted'] }), {}, web),
  rolled('budget-other-reason', budgets({ nodes: '0', reasons: ['Empty'] }), {}, web),
  rolled('budget-opened', budgets({ nodes: '0' }), budgets({ nodes: '1' }), web),
];

const withVolumes = [
  rolled('volume-follows', {}, {}, stored('one', 'eu-west-1b'), stored('two', 'eu-west-1c')),
  roll(
    'volume-zone-dropped',
    { a: {} },
    { a: { ...ROLLED, zones: zones('a', 'b') } },
    stored('one', 'eu-west-1b'),
    stored('two', 'eu-west-1c'),
  ),
  roll(
    'volume-pool-removed',
    { a: {} },
    { b: { ...TIDY, zones: zones('b') } },
    stored('one', 'eu-west-1b'),
    stored('two', 'eu-west-1c'),
  ),
];

const retired = [
  roll('retire-to-cheaper', { a: {} }, { a: RETIRED, b: { types: ['c5.large', 'm5.large'] } }, web),
  roll('retire-to-nothing', { a: {} }, { a: RETIRED }, web),
  roll('retire-to-tainted', { a: {} }, { a: RETIRED, b: TAINTED }, app('batch', 1, tolerant), app('web', 1)),
  roll(
    'retire-with-waiting',
    { a: {}, b: { types: ['m5.2xlarge'], limits: { cpu: '0' } } },
    { a: RETIRED, b: { types: ['m5.2xlarge'], limits: { cpu: '8' } } },
    web,
    pinned('large', 'm5.2xlarge'),
  ),
  roll('pool-renamed', { a: {} }, { b: TIDY }, web),
  roll('pool-removed', { a: {} }, { b: { ...TIDY, ...TAINTED } }, web, app('batch', 1, tolerant)),
  roll('removed-with-pdb', { a: {} }, { b: TIDY }, web, pdb('web', { maxUnavailable: 0 }), app('free', 1)),
  roll('removed-with-kept', { a: {} }, { b: TIDY }, app('kept', 1, { annotations: KEEP }), app('web', 1)),
  rolled('bare-pod', {}, {}, bare('alone'), app('web', 1)),
];

export const suite: Suite = {
  name: 'roll',
  runs: ['1.15.0'],
  living: { instanceTypes: FEW_TYPES },
  controllerValues: STATIC,
  followsRolls: true,
  scenarios: [...narrowed, ...tainted, ...limited, ...guarded, ...withVolumes, ...retired],
};
