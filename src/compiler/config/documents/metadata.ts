import { isMap, type Value, type ValueMap } from '../../../base/tree.js';

/** Labels and annotations that a tool or the server puts on an object, and that its author did not write. */
const BOOKKEEPING: ReadonlySet<string> = new Set([
  'kubectl.kubernetes.io/last-applied-configuration',
  'meta.helm.sh/release-name',
  'meta.helm.sh/release-namespace',
  'helm.sh/chart',
  'app.kubernetes.io/managed-by',
  'karpenter.sh/nodepool-hash',
  'karpenter.sh/nodepool-hash-version',
  'karpenter.k8s.aws/ec2nodeclass-hash',
  'karpenter.k8s.aws/ec2nodeclass-hash-version',
  'karpenter.sh/stored-version-migrated',
  'compatibility.karpenter.sh/v1beta1-nodeclass-reference',
  'karpctl/revision',
  'karpctl/unsettled',
]);

/** In karpctl's chart, a hook would be no part of the release, and Helm would delete it each time that it runs. */
const HELM_HOOK = /^helm\.sh\/hook(-|$)/;

export const AUTHORED_FIELDS: readonly string[] = ['name', 'namespace', 'labels', 'annotations'];

export const SERVER_FIELDS: readonly string[] = [
  ...['uid', 'resourceVersion', 'generation', 'generateName', 'selfLink', 'managedFields', 'finalizers'],
  ...['ownerReferences', 'creationTimestamp', 'deletionTimestamp', 'deletionGracePeriodSeconds'],
];

/** An object's metadata without what the server and tools have added. `isForeign` picks more keys to leave out. */
export function authoredMetadata(metadata: ValueMap, isForeign?: (key: string) => boolean): ValueMap {
  const entries = Object.entries(metadata).flatMap(([key, value]): [string, Value][] => {
    if (SERVER_FIELDS.includes(key)) return [];
    if (!isMap(value)) return [[key, value]];
    const kept = Object.entries(value).filter(
      ([name]) => !BOOKKEEPING.has(name) && !HELM_HOOK.test(name) && !isForeign?.(name),
    );
    return kept.length > 0 ? [[key, Object.fromEntries(kept)]] : [];
  });
  return Object.fromEntries(entries);
}
