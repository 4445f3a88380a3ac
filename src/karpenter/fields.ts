// How an entry of the chart's values, such as `nodePools.gpu`, corresponds to its object.

import type { Path } from '../base/diagnostics/path.js';

export interface EntryKind {
  readonly kind: 'NodePool' | 'EC2NodeClass';
  readonly apiVersion: string;
  /** The top-level key of the values that holds these entries. */
  readonly section: 'nodePools' | 'ec2NodeClasses';
  /** The entry's ordinary keys in reading order, each with its path under the object's `spec`. */
  readonly fields: ReadonlyMap<string, readonly string[]>;
}

function under(parent: readonly string[], ...keys: string[]): [string, string[]][] {
  return keys.map((key) => [key, [...parent, key]]);
}

export const POOL: EntryKind = {
  kind: 'NodePool',
  apiVersion: 'karpenter.sh/v1',
  section: 'nodePools',
  fields: new Map([
    ...under(['template', 'metadata'], 'labels', 'annotations'),
    ...under(['template', 'spec'], 'nodeClassRef', 'requirements', 'taints', 'startupTaints'),
    ...under(['template', 'spec'], 'expireAfter', 'terminationGracePeriod'),
    ...under([], 'disruption', 'limits', 'weight', 'replicas'),
  ]),
};

export const CLASS: EntryKind = {
  kind: 'EC2NodeClass',
  apiVersion: 'karpenter.k8s.aws/v1',
  section: 'ec2NodeClasses',
  fields: new Map([
    ...under([], 'amiFamily', 'amiSelectorTerms', 'role', 'instanceProfile'),
    ...under([], 'subnetSelectorTerms', 'securityGroupSelectorTerms', 'capacityReservationSelectorTerms'),
    ...under([], 'placementGroupSelector', 'associatePublicIPAddress', 'ipPrefixCount', 'networkInterfaces'),
    ...under([], 'connectionTracking', 'blockDeviceMappings', 'instanceStorePolicy', 'cpuOptions', 'kubelet'),
    ...under([], 'metadataOptions', 'detailedMonitoring', 'context', 'tags', 'userData'),
  ]),
};

export const ENTRY_KINDS: readonly EntryKind[] = [POOL, CLASS];

/** The keys that only karpctl can lower, by where they stand. The chart fails on them. */
export const LOWERED_KEYS = {
  top: ['instanceTypeSettings', 'workloads', 'topologySpread'],
  nodePools: ['retire'],
  ec2NodeClasses: ['placementStrategy'],
} as const;

/** The path in an entry that gives a path of the object's `spec`, where an ordinary key does. */
export function entryPath({ fields }: EntryKind, specPath: Path): Path | undefined {
  for (let depth = 0; depth < 3 && depth < specPath.length; depth++) {
    const field = fields.get(String(specPath[depth]));
    if (field?.length === depth + 1 && field.every((step, i) => step === specPath[i])) return specPath.slice(depth);
  }
  return undefined;
}

/** The path in the object that a path in its entry gives. */
export function objectPath({ fields }: EntryKind, [key, ...rest]: Path): Path {
  if (key === undefined) return ['metadata', 'name'];
  if (key === 'metadata' || key === 'spec') return [key, ...rest];
  return ['spec', ...(fields.get(String(key)) ?? [key]), ...rest];
}

/**
 * Whether the chart leaves an ordinary key out of the object. It does so for an empty value and for
 * `detailedMonitoring: false`, as DND-IT's chart does: Karpenter would replace nodes over the difference.
 */
export function isOmitted(key: string, value: unknown): boolean {
  if (value === undefined || value === null || value === '') return true;
  if (Array.isArray(value)) return value.length === 0 && key !== 'requirements';
  if (typeof value === 'object') return Object.keys(value).length === 0;
  return value === false && key === 'detailedMonitoring';
}
