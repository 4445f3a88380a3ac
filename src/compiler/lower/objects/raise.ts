import { spreadSpec } from '../../config/documents/layer.js';
import { isOmitted, type EntryKind } from '../../../karpenter/fields.js';
import type { KubeObject } from '../../../karpenter/types.js';
import { equal, getPath, withPath, type Value, type ValueMap } from '../../../base/tree.js';
import { asMap, buildObject, DISCOVERED_FIELDS, NAME_LABEL, type Globals } from './build.js';

/** Whether the chart gives an ordinary key's value back unchanged. */
function isExact(key: string, value: Value): boolean {
  if (key === 'disruption' && equal(getPath(value, ['budgets']), [])) return false;
  return !isOmitted(key, value);
}

/** Leaves to the globals what they give anyway, and opts out of discovery where it would give something else. */
function relyOn(globals: Globals, entry: ValueMap): ValueMap {
  const shorter = entry.role === globals.role ? withPath(entry, ['role'], undefined) : entry;
  const { discovery } = globals;
  if (!discovery) return shorter;
  return DISCOVERED_FIELDS.every((field) => equal(entry[field], [{ tags: discovery[field] }]))
    ? DISCOVERED_FIELDS.reduce((each, field) => withPath(each, [field], undefined), shorter)
    : { eksDiscovery: false, ...shorter };
}

/**
 * The inverse of `buildObject`: an entry from which the chart renders exactly this valid object. It uses the ordinary
 * keys wherever they are exact, and `spec` for the rest.
 */
export function raiseObject(kind: EntryKind, object: KubeObject, globals: Globals): ValueMap {
  const spread = spreadSpec(kind, asMap(object.spec), isExact);
  const entry = kind.kind === 'EC2NodeClass' ? relyOn(globals, spread) : spread;
  const { name, labels = {}, annotations = {} } = object.metadata;
  const wanted = { name, labels: { [NAME_LABEL]: globals.appName, ...labels }, annotations };
  if (equal({ annotations: {}, ...buildObject(kind, name, entry, globals).metadata }, wanted)) return entry;
  const own = labels[NAME_LABEL] === globals.appName ? withPath(labels, [NAME_LABEL], undefined) : labels;
  const metadata = Object.fromEntries(
    Object.entries({ labels: own, annotations }).filter(([key, map]) => !isOmitted(key, map)),
  );
  return { metadata, ...entry };
}
