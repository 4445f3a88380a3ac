import { didYouMean, listed } from '../../base/diagnostics/wording.js';
import type { ValueMap } from '../../base/tree.js';
import { parseDuration } from '../duration.js';
import { EXPRESSION_VARIABLES } from '../kubelet-expressions.js';
import { parseQuantity } from '../quantity.js';
import type { Kubelet, StringMap } from '../types.js';
import { anyText, flag, int32, list, mapOf, object, rule, text, type FieldSchemas } from './build.js';
import { codes } from './codes.js';
import { LARGEST_INT32, upstreamFields } from './open-kubelet.js';
import { quantity, threshold } from './patterns.js';
import type { SchemaRule, Schema } from './schema.js';

const RESOURCES = ['cpu', 'memory', 'ephemeral-storage', 'pid'];
const SIGNALS = [
  ...['memory', 'nodefs', 'imagefs', 'pid'].map((name) => `${name}.available`),
  ...['nodefs', 'imagefs'].map((name) => `${name}.inodesFree`),
];

function onlyKeys(id: string, allowed: readonly string[], noun: string): SchemaRule {
  return rule<StringMap>(id, (map) =>
    Object.keys(map).map(
      (key) =>
        !allowed.includes(key) && {
          code: codes.unknownField,
          at: [key],
          part: 'key' as const,
          message: `"${key}" is not ${noun}.`,
          fix: didYouMean(key, allowed) ?? `Use ${listed(allowed, 'or')}.`,
        },
    ),
  );
}

const onlySignals = onlyKeys('eviction-signals', SIGNALS, 'an eviction signal that Karpenter knows');

const notNegative = rule<StringMap>('not-negative', (map) =>
  Object.entries(map).map(
    ([key, value]) =>
      value.startsWith('-') && { at: [key], message: 'A reservation cannot be negative.', fix: 'Remove the sign.' },
  ),
);

const expressions: Schema['laterTexts'] = {
  pattern: new RegExp(EXPRESSION_VARIABLES.join('|')),
  subject: 'An expression',
  since: 'openKubelet',
};

/** The constraints of the CRD, in the versions in which the API server checks `kubelet`. */
function inCrd(constraints: Partial<Schema>): Pick<Schema, 'formerly'> {
  return { formerly: { until: 'openKubelet', ...constraints } };
}

function reservation(description: string): Schema {
  const amount = text('An amount.', inCrd({ ...quantity, laterTexts: expressions }));
  return mapOf(description, amount, {
    rules: [onlyKeys('reserved-resources', RESOURCES, 'a resource that can be reserved'), notNegative],
  });
}

function isLevel(value: string): boolean {
  if (!value.endsWith('%')) return (parseQuantity(value)?.nanos ?? -1n) >= 0n;
  const share = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?%$/i.test(value) ? Number.parseFloat(value) : NaN;
  return share >= 0 && share <= 100;
}

const validLevel = rule<string>(
  'eviction-level',
  (value) => !isLevel(value) && { message: (shown) => `A level must be ${threshold.expects}, not ${shown}.` },
  { since: 'openKubelet' },
);

const validPeriod = rule<string>(
  'grace-period',
  (value) =>
    (parseDuration(value) ?? -1n) < 0n && {
      message: (shown) => `A grace period must be a duration of zero or more, such as "1m30s", not ${shown}.`,
    },
  { since: 'openKubelet' },
);

const noOwnTaints = rule<ValueMap>(
  'no-own-taints',
  (fields) =>
    'registerWithTaints' in fields && {
      code: codes.reservedKey,
      at: ['registerWithTaints'],
      part: 'key',
      message: 'Karpenter sets "registerWithTaints" itself.',
      fix: "Use the pool's taints or startupTaints.",
    },
  { since: 'openKubelet', reads: [] },
);

type Soft = 'evictionSoft' | 'evictionSoftGracePeriod';

function paired(id: string, field: Soft, partner: Soft): SchemaRule {
  return rule<Kubelet>(
    id,
    (kubelet) =>
      Object.keys(kubelet[field] ?? {}).map(
        (signal) =>
          !Object.hasOwn(kubelet[partner] ?? {}, signal) && {
            code: codes.missingField,
            at: [field, signal],
            part: 'key' as const,
            message: `"${signal}" is in "${field}" but not in "${partner}".`,
            fix: 'Give each soft threshold a grace period, and each grace period a threshold.',
          },
      ),
    { reads: [field, partner] },
  );
}

const highAboveLow = rule<Kubelet>(
  'high-above-low',
  ({ imageGCHighThresholdPercent: high = Infinity, imageGCLowThresholdPercent: low = -Infinity }) =>
    high <= low && {
      code: codes.conflictingFields,
      at: ['imageGCHighThresholdPercent'],
      message: '"imageGCHighThresholdPercent" must be above "imageGCLowThresholdPercent".',
      fix: 'Raise the first or lower the second.',
    },
  { reads: ['imageGCHighThresholdPercent', 'imageGCLowThresholdPercent'] },
);

const percent = { minimum: 0, maximum: 100 };
const level = text('An amount or a percentage.', { rules: [validLevel], ...inCrd(threshold) });
const period: Schema = { type: 'string', rules: [validPeriod] };
const count = { minimum: 0, maximum: LARGEST_INT32 };
const bySignal = (description: string, values: Schema): Schema => mapOf(description, values, { rules: [onlySignals] });

/** The fields that Karpenter reads, and turns into the settings of every AMI family. */
const mapped: FieldSchemas<Kubelet> = {
  clusterDNS: list("The addresses of the cluster's DNS servers.", anyText),
  maxPods: {
    ...int32('The most pods on a node.', count),
    type: 'int-or-string',
    ...inCrd({ type: 'integer', maximum: undefined, laterTexts: expressions }),
  },
  podsPerCore: int32('The most pods for each CPU.', { ...count, ...inCrd({ maximum: undefined }) }),
  systemReserved: reservation('What is set aside for the operating system.'),
  kubeReserved: reservation("What is set aside for Kubernetes' own daemons."),
  evictionHard: bySignal('The levels at which pods are evicted at once.', level),
  evictionSoft: bySignal('The levels at which pods are evicted after a while.', level),
  evictionSoftGracePeriod: bySignal('How long each soft level may be crossed.', period),
  evictionMaxPodGracePeriod: int32('The most seconds that a pod gets to stop in a soft eviction.', {
    ...count,
    ...inCrd({ minimum: undefined, maximum: undefined }),
  }),
  imageGCHighThresholdPercent: int32('The disk use at which unused images are removed.', percent),
  imageGCLowThresholdPercent: int32('The disk use at which that removal stops.', percent),
  cpuCFSQuota: flag("Whether containers' CPU limits are enforced."),
};

export const MAPPED_FIELDS: readonly string[] = Object.keys(mapped);

export const kubelet = object(
  "The kubelet's settings, which Karpenter also uses to work out what fits on a node.",
  {
    ...mapped,
    ...Object.fromEntries(Object.entries(upstreamFields).filter(([name]) => !(name in mapped))),
    evictionMinimumReclaim: { ...bySignal('The least that an eviction frees.', level), since: 'openKubelet' },
  },
  {
    checkedByController: true,
    ...inCrd({ checkedByController: undefined }),
    rules: [
      highAboveLow,
      paired('soft-has-grace', 'evictionSoft', 'evictionSoftGracePeriod'),
      paired('grace-has-soft', 'evictionSoftGracePeriod', 'evictionSoft'),
      noOwnTaints,
    ],
  },
);
