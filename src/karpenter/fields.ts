// The fields of pools and classes: each one's key in an entry of the chart's values, such as `nodePools.gpu`, and what
// an edit of it does to nodes. The tables take their keys from types.ts, so that none can miss a field.

import type { Path } from '../base/diagnostics/path.js';
import { NODE_CLASS_API, NODE_POOL_API } from './types.js';
import type { EC2NodeClassSpec, NodeMetadata, NodePoolSpec, NodeTemplateSpec } from './types.js';

/** What an edit of a field does to running nodes. analysis/impact has a judge for each. */
export type FieldEffect =
  | 'hashed' // Any edit drifts every node.
  | 'selects' // A node drifts once the terms no longer match what it uses.
  | 'newNodesOnly' // No running node changes.
  | 'requirements' // This and the next three each belong to the one field of that name.
  | 'amiFamily'
  | 'disruption'
  | 'replicas';

/** Every field of `T`, in the order in which objects are printed. */
type Effects<T> = Readonly<Record<keyof T, FieldEffect>>;

const NODE_METADATA: Effects<NodeMetadata> = { labels: 'hashed', annotations: 'hashed' };

const NODE_SPEC: Effects<NodeTemplateSpec> = {
  nodeClassRef: 'hashed',
  requirements: 'requirements',
  taints: 'hashed',
  startupTaints: 'hashed',
  expireAfter: 'hashed',
  terminationGracePeriod: 'hashed',
};

const POOL_SPEC: Effects<Omit<NodePoolSpec, 'template'>> = {
  disruption: 'disruption',
  limits: 'newNodesOnly',
  weight: 'newNodesOnly',
  replicas: 'replicas',
};

const CLASS_SPEC = {
  amiFamily: 'amiFamily',
  amiSelectorTerms: 'selects',
  role: 'hashed',
  instanceProfile: 'hashed',
  subnetSelectorTerms: 'selects',
  securityGroupSelectorTerms: 'selects',
  capacityReservationSelectorTerms: 'selects',
  placementGroupSelector: 'hashed',
  associatePublicIPAddress: 'hashed',
  ipPrefixCount: 'newNodesOnly',
  networkInterfaces: 'hashed',
  connectionTracking: 'hashed',
  blockDeviceMappings: 'hashed',
  instanceStorePolicy: 'hashed',
  cpuOptions: 'hashed',
  enclaveOptions: 'hashed',
  kubelet: 'hashed',
  metadataOptions: 'hashed',
  detailedMonitoring: 'hashed',
  context: 'hashed',
  tags: 'hashed',
  userData: 'hashed',
} as const satisfies Effects<EC2NodeClassSpec>;

export type SelectorField = keyof {
  [K in keyof typeof CLASS_SPEC as (typeof CLASS_SPEC)[K] extends 'selects' ? K : never]: K;
};

export interface EntryKind {
  readonly kind: 'NodePool' | 'EC2NodeClass';
  readonly apiVersion: string;
  /** The top-level key of the values that holds these entries. */
  readonly section: 'nodePools' | 'ec2NodeClasses';
  /** The entry's ordinary keys in reading order, each with its path under the object's `spec`. */
  readonly fields: ReadonlyMap<string, readonly string[]>;
  readonly effects: ReadonlyMap<string, FieldEffect>;
}

function under(parent: readonly string[], table: object): [string, string[]][] {
  return Object.keys(table).map((key) => [key, [...parent, key]]);
}

export const POOL: EntryKind = {
  kind: 'NodePool',
  apiVersion: NODE_POOL_API,
  section: 'nodePools',
  fields: new Map([
    ...under(['template', 'metadata'], NODE_METADATA),
    ...under(['template', 'spec'], NODE_SPEC),
    ...under([], POOL_SPEC),
  ]),
  effects: new Map(Object.entries({ ...NODE_METADATA, ...NODE_SPEC, ...POOL_SPEC })),
};

export const CLASS: EntryKind = {
  kind: 'EC2NodeClass',
  apiVersion: NODE_CLASS_API,
  section: 'ec2NodeClasses',
  fields: new Map(under([], CLASS_SPEC)),
  effects: new Map(Object.entries(CLASS_SPEC)),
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
