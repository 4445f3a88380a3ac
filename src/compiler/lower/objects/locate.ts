import { entryPath } from '../../../karpenter/fields.js';
import type { Locate, Located } from '../../../base/diagnostics/origin.js';
import type { Path } from '../../../base/diagnostics/path.js';
import { getPath, isMap, type ValueMap } from '../../../base/tree.js';
import type { NamedEntry } from '../values/entries.js';
import { DISCOVERED, DISCOVERY_TAG, isDiscovered, NAME_LABEL, ownMetadata, takesGlobalRole } from './build.js';
import type { DiscoveredField, Globals } from './build.js';

/** Whether an entry's `spec` has the last word on a path: it holds the path, or something other than a map above it. */
function isInSpec(spec: unknown, path: Path): boolean {
  const [step, ...rest] = path;
  if (step === undefined || !isMap(spec)) return spec !== undefined;
  return isInSpec(getPath(spec, [step]), rest);
}

function discoveryPath(field: DiscoveredField, tag: string | number | undefined, values: ValueMap): Path {
  const tags = ['global', 'eksDiscovery', 'tags', DISCOVERED[field]];
  if (tag === undefined) return ['global', 'eksDiscovery'];
  return tag === DISCOVERY_TAG && !getPath(values, [...tags, tag])
    ? ['global', 'eksDiscovery', 'clusterName']
    : [...tags, tag];
}

/** Leads from a path in an entry's object back to the value that gave it. */
export function objectLocator(
  { kind, entry }: NamedEntry,
  values: Located<ValueMap>,
  globals: Globals,
  isDocument: boolean,
): Locate {
  return ([root, ...path], part) => {
    const own = ownMetadata(kind, entry.value);
    if (root === 'metadata' && (path[0] === 'labels' || path[0] === 'annotations')) {
      if (path[1] === NAME_LABEL && getPath(own, path) === undefined) return values.locate(['nameOverride']);
      return entry.locate(own === entry.value ? path : [root, ...path], part);
    }
    if (root !== 'spec' || path.length === 0) return entry.locate([], 'key');
    if (isInSpec(entry.value.spec, path)) return entry.locate([root, ...path], part);
    const [field] = path;
    if (field === 'role' && takesGlobalRole(entry.value, globals)) return values.locate(['global', 'role'], part);
    if (typeof field === 'string' && Object.hasOwn(DISCOVERED, field)) {
      const discovered = field as DiscoveredField;
      if (isDiscovered(discovered, entry.value, globals, isDocument)) {
        return values.locate(discoveryPath(discovered, path[3], values.value), part);
      }
    }
    const inEntry = entryPath(kind, path);
    return inEntry ? entry.locate(inEntry, part) : entry.locate([], 'key');
  };
}
