// The chart's templates, in process: from an entry of the values to its object. An end-to-end test holds the two equal.

import { isOmitted, type EntryKind } from '../../../karpenter/fields.js';
import type { KubeObject, Metadata } from '../../../karpenter/types.js';
import { equal, getKey, getPath, isMap, setKey, withPath, type Value, type ValueMap } from '../../../base/tree.js';

export const CHART_NAME = 'karpenter-resources';
export const NAME_LABEL = 'app.kubernetes.io/name';
export const DISCOVERY_TAG = 'karpenter.sh/discovery';

/** The fields that discovery fills, each with its key under `global.eksDiscovery.tags`. */
export const DISCOVERED = { subnetSelectorTerms: 'subnets', securityGroupSelectorTerms: 'securityGroups' } as const;
export type DiscoveredField = keyof typeof DISCOVERED;
export const DISCOVERED_FIELDS = Object.keys(DISCOVERED) as DiscoveredField[];

/** What all entries get from the rest of the values. */
export interface Globals {
  readonly appName: string;
  readonly role: Value | undefined;
  /** The tags to look for, where discovery is on. */
  readonly discovery: Readonly<Record<DiscoveredField, ValueMap>> | undefined;
}

export function asMap(value: unknown): ValueMap {
  return isMap(value) ? value : {};
}

export function globalsOf(values: ValueMap): Globals {
  const { role, eksDiscovery } = asMap(values.global);
  const { enabled, clusterName, tags } = asMap(eksDiscovery);
  const tagsFor = (field: DiscoveredField): ValueMap => ({
    ...(clusterName ? { [DISCOVERY_TAG]: clusterName } : {}),
    ...Object.fromEntries(Object.entries(asMap(asMap(tags)[DISCOVERED[field]])).filter(([, value]) => value !== '')),
  });
  const name = typeof values.nameOverride === 'string' && values.nameOverride !== '' ? values.nameOverride : CHART_NAME;
  return {
    appName: name.slice(0, 63).replace(/-$/, ''),
    role: role === '' ? undefined : role,
    discovery:
      enabled === true
        ? {
            subnetSelectorTerms: tagsFor('subnetSelectorTerms'),
            securityGroupSelectorTerms: tagsFor('securityGroupSelectorTerms'),
          }
        : undefined,
  };
}

/** Maps merge, a null deletes, and anything else replaces. */
export function mergeOver(base: ValueMap, over: ValueMap): ValueMap {
  const result = { ...base };
  for (const [key, value] of Object.entries(over)) {
    if (value === null) delete result[key];
    else setKey(result, key, isMap(value) ? mergeOver(asMap(getKey(base, key)), value) : value);
  }
  return result;
}

/** Whether discovery gives this field of a class. On a document it fills only what is lacking. */
export function isDiscovered(field: DiscoveredField, entry: ValueMap, globals: Globals, isDocument: boolean): boolean {
  return (
    globals.discovery !== undefined && entry.eksDiscovery !== false && !(isDocument && !isOmitted(field, entry[field]))
  );
}

export function takesGlobalRole(entry: ValueMap, { role }: Globals): boolean {
  return role !== undefined && !entry.role && !entry.instanceProfile && !asMap(entry.spec).instanceProfile;
}

function ordinaryValue(
  key: string,
  entry: ValueMap,
  globals: Globals,
  document: ValueMap | undefined,
): Value | undefined {
  if (key === 'role' && takesGlobalRole(entry, globals)) return globals.role;
  if (key in DISCOVERED && isDiscovered(key as DiscoveredField, entry, globals, document !== undefined)) {
    return [{ tags: globals.discovery?.[key as DiscoveredField] ?? {} }];
  }
  const value = entry[key];
  const dropsBudgets = key === 'disruption' && equal(getPath(value, ['budgets']), []);
  return dropsBudgets && !equal(getPath(document, [key, 'budgets']), [])
    ? withPath(value, ['budgets'], undefined)
    : value;
}

function buildSpec(kind: EntryKind, entry: ValueMap, globals: Globals, document: ValueMap | undefined): ValueMap {
  // With its template there, a pool that lacks a key is told of that key.
  const spec: ValueMap = kind.kind === 'NodePool' ? { template: { spec: {} } } : {};
  for (const [key, path] of kind.fields) {
    const value = ordinaryValue(key, entry, globals, document);
    if (value === undefined) continue;
    // A document keeps the empty and false values that it was written with.
    if (isOmitted(key, value) && !equal(value, getPath(document, path))) continue;
    let parent = spec;
    for (let depth = 0; depth < path.length - 1; depth++) parent = (parent[path[depth] as string] ??= {}) as ValueMap;
    parent[key] = value;
  }
  return isMap(entry.spec) ? mergeOver(spec, entry.spec) : spec;
}

/** An entry's `metadata` gives its object's own labels and annotations. Without it, a pool has those of its nodes. */
export function ownMetadata(kind: EntryKind, entry: ValueMap): ValueMap {
  if (isMap(entry.metadata)) return entry.metadata;
  return kind.kind === 'NodePool' ? entry : {};
}

/** The object of an entry, not yet validated. `document` is the `spec` of the document that the entry is based on. */
export function buildObject(
  kind: EntryKind,
  name: string,
  entry: ValueMap,
  globals: Globals,
  document?: ValueMap,
): KubeObject {
  const { labels, annotations } = ownMetadata(kind, entry);
  const metadata = {
    name,
    labels: { [NAME_LABEL]: globals.appName, ...asMap(labels) },
    ...(isOmitted('annotations', annotations) ? {} : { annotations }),
  } as Metadata;
  return { apiVersion: kind.apiVersion, kind: kind.kind, metadata, spec: buildSpec(kind, entry, globals, document) };
}
