// Generated pools and workloads in an empty cluster: which nodes launch, and which pods stay pending.

import fc from 'fast-check';
import { LABEL } from '../../../src/karpenter/labels.js';
import type { Json } from '../../e2e/rig/kube-client.js';
import { ZONE_IDS } from '../../e2e/rig/living/world.js';
import type { Scenario, Suite } from '../scenario.js';
import { deployment, LINUX, nodeClass, nodePool, requirement } from './objects.js';

const HOST = 'kubernetes.io/hostname';
const [A, B, C] = Object.keys(ZONE_IDS);
const FAMILIES = ['c5', 'c6g', 'c6a', 'm5', 'm6g', 'm6a', 'r5', 'r6g'];
const TYPES = [
  ...FAMILIES.flatMap((family) => ['large', 'xlarge', '2xlarge', '4xlarge'].map((size) => `${family}.${size}`)),
  ...'t3.medium t3.xlarge t4g.small t4g.large m6g.medium c5.9xlarge m5.8xlarge c6g.metal g4dn.xlarge g5g.xlarge'.split(
    ' ',
  ),
];

/** Gives numbers below a bound, the same for a seed. */
function dice(seed: number) {
  const rolls = fc.sample(fc.noBias(fc.nat(1e9)), { seed, numRuns: 300 });
  const below = (bound: number) => rolls.pop()! % bound;
  const oneOf = <T>(...items: T[]) => items[below(items.length)];
  /** In one case of `odds`. */
  const maybe = <T>(odds: number, item: T) => (below(odds) === 0 ? [item] : []);
  return { below, oneOf, maybe };
}
type Dice = ReturnType<typeof dice>;

function poolOf(name: string, index: number, { below, oneOf, maybe }: Dice) {
  const requirements = [
    LINUX,
    requirement(LABEL.capacityType, 'In', ...oneOf(['on-demand'], ['on-demand'], ['spot'], ['spot', 'on-demand'])),
    ...maybe(3, requirement(LABEL.arch, 'In', oneOf('amd64', 'arm64'))),
    ...maybe(4, requirement(LABEL.zone, 'In', ...oneOf([A], [B, C], [A, C]))),
    ...maybe(3, requirement(LABEL.cpu, ...oneOf<[string, string]>(['Lt', '5'], ['Lt', '9'], ['Gt', '3']))),
    ...oneOf<Json[]>(
      [],
      [requirement(LABEL.category, 'In', ...oneOf(['c', 'm', 'r'], ['m'], ['c'], ['m', 'r']))],
      [requirement(LABEL.category, 'NotIn', 't')],
      [{ ...requirement(LABEL.family, 'In', ...FAMILIES), minValues: 2 + below(2) }],
    ),
  ];
  return nodePool(`${name}-${'abc'[index]}`, {
    'template.spec.nodeClassRef.name': name,
    'template.metadata.labels': { scenario: name },
    'template.spec.requirements': requirements,
    'template.spec.taints': maybe(5, [{ key: 'special', effect: oneOf('NoSchedule', 'PreferNoSchedule') }])[0],
    weight: maybe(2, 1 + below(3))[0],
    limits: maybe(4, oneOf<Json>({ cpu: 8 }, { cpu: 20 }, { cpu: 48 }, { memory: '64Gi' }))[0],
  });
}

function topologyOf(app: string, { oneOf }: Dice): Json {
  const labelSelector = { matchLabels: { app } };
  const spread = (topologyKey: string, whenUnsatisfiable: string, maxSkew = 1) => ({
    topologySpreadConstraints: [{ maxSkew, topologyKey, whenUnsatisfiable, labelSelector }],
  });
  const apart = (topologyKey: string) => ({
    affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [{ topologyKey, labelSelector }] } },
  });
  const preferredDuringSchedulingIgnoredDuringExecution = [
    { weight: 1, preference: { matchExpressions: [requirement(LABEL.category, 'In', oneOf('r', 'm', 'z'))] } },
  ];
  return oneOf<Json>(
    ...[{}, {}, {}, {}, {}],
    spread(LABEL.zone, 'DoNotSchedule'),
    spread(LABEL.zone, 'ScheduleAnyway'),
    spread(HOST, 'ScheduleAnyway', 2),
    apart(HOST),
    apart(oneOf(HOST, LABEL.zone)),
    { affinity: { nodeAffinity: { preferredDuringSchedulingIgnoredDuringExecution } } },
  );
}

function workloadOf(name: string, index: number, roll: Dice) {
  const { below, oneOf, maybe } = roll;
  const app = `app${index}`;
  const selector = oneOf<Json>(
    ...[{}, {}, {}, {}, {}, {}],
    { [LABEL.arch]: oneOf('amd64', 'arm64') },
    { [LABEL.zone]: oneOf(A, B, C) },
    { [LABEL.capacityType]: oneOf('spot', 'on-demand') },
  );
  // No two workloads ask for the same, since Karpenter orders equal pods by chance.
  const requests = {
    cpu: `${oneOf(100, 250, 500, 500, 1000, 1000, 1500, 3000, 6000) + index}m`,
    memory: oneOf('128Mi', '512Mi', '1Gi', '2Gi', '4Gi', '12Gi'),
  };
  const object: Json = deployment(app, 1 + below(6), { scenario: name, ...selector }, requests);
  const { spec } = object.spec.template;
  Object.assign(spec, topologyOf(app, roll), { tolerations: maybe(2, { key: 'special', operator: 'Exists' }) });
  if (below(14) === 0) spec.containers[0].resources.limits = { 'nvidia.com/gpu': 1 };
  if (below(14) === 0) spec.containers[0].ports = [{ containerPort: 80, hostPort: 80 }];
  return object;
}

function daemonSetOf(name: string, { oneOf }: Dice) {
  const selector = { scenario: name, ...oneOf<Json>({}, {}, { [LABEL.arch]: 'arm64' }) };
  const { spec, ...object }: Json = deployment('agent', 0, selector, { cpu: oneOf('100m', '400m'), memory: '300Mi' });
  Object.assign(spec.template.spec, {
    priorityClassName: 'system-node-critical',
    tolerations: [{ operator: 'Exists' }],
  });
  return { ...object, kind: 'DaemonSet', spec: { selector: spec.selector, template: spec.template } };
}

function generated(seed: number): Scenario {
  const name = `mix${String(seed).padStart(3, '0')}`;
  const roll = dice(seed);
  const { below, oneOf, maybe } = roll;
  const pools = Array.from({ length: oneOf(1, 1, 2, 2, 3) }, (_, index) => poolOf(name, index, roll));
  const itsClass = nodeClass(name, { kubelet: maybe(6, { maxPods: oneOf(4, 8) })[0] });
  const workloads = Array.from({ length: 1 + below(3) }, (_, index) => workloadOf(name, index, roll));
  return {
    name,
    config: { documents: [...pools, itsClass] },
    workloads: [...maybe(4, daemonSetOf(name, roll)), ...workloads],
  };
}

export const suite: Suite = {
  name: 'simulate',
  runs: ['1.15.0'],
  living: { instanceTypes: TYPES },
  // Long enough for a scenario's pods to be one batch.
  controllerValues: { settings: { batchIdleDuration: '10s', batchMaxDuration: '60s' } },
  keepsOfferings: true,
  isOneBatch: true,
  scenarios: Array.from({ length: 100 }, (_, index) => generated(index + 1)),
};
