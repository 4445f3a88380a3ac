import { didYouMean, listed } from '../../base/diagnostics/wording.js';
import type { Kubelet, StringMap } from '../types.js';
import { anyText, flag, int32, list, mapOf, object, rule, text } from './build.js';
import { codes } from './codes.js';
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

function reservation(description: string): Schema {
  return mapOf(description, text('An amount.', quantity), {
    rules: [onlyKeys('reserved-resources', RESOURCES, 'a resource that can be reserved'), notNegative],
  });
}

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
const level = text('An amount or a percentage.', threshold);

export const kubelet = object<Kubelet>(
  "The kubelet's settings, which Karpenter also uses to work out what fits on a node.",
  {
    clusterDNS: list("The addresses of the cluster's DNS servers.", anyText),
    maxPods: int32('The most pods on a node.', { minimum: 0 }),
    podsPerCore: int32('The most pods for each CPU.', { minimum: 0 }),
    systemReserved: reservation('What is set aside for the operating system.'),
    kubeReserved: reservation("What is set aside for Kubernetes' own daemons."),
    evictionHard: mapOf('The levels at which pods are evicted at once.', level, { rules: [onlySignals] }),
    evictionSoft: mapOf('The levels at which pods are evicted after a while.', level, { rules: [onlySignals] }),
    evictionSoftGracePeriod: mapOf('How long each soft level may be crossed.', anyText, { rules: [onlySignals] }),
    evictionMaxPodGracePeriod: int32('The most seconds that a pod gets to stop in a soft eviction.'),
    imageGCHighThresholdPercent: int32('The disk use at which unused images are removed.', percent),
    imageGCLowThresholdPercent: int32('The disk use at which that removal stops.', percent),
    cpuCFSQuota: flag("Whether containers' CPU limits are enforced."),
  },
  {
    rules: [
      highAboveLow,
      paired('soft-has-grace', 'evictionSoft', 'evictionSoftGracePeriod'),
      paired('grace-has-soft', 'evictionSoftGracePeriod', 'evictionSoft'),
    ],
  },
);
