import type { Path } from '../../base/diagnostics/path.js';
import { equal, getKey, getPath, isMap, type ValueMap } from '../../base/tree.js';
import { KEY_EFFECTS } from './config-keys.js';
import { differenceAt, finding, unknown, type Finding, type Pair, type Verdict } from './finding.js';
import type { Side } from './types.js';

const NO_ROW = unknown('karpctl does not know what this key does to nodes.');

/** These can hold a password, and a report is often posted where the config is not. */
const NOT_SHOWN = ['terraform.backend', 'provisioner.env'];

const CLUSTER_KEYS = ['name', 'region'];

/** The changed keys that have a row, or that lie under no row at all. */
function changedKeys(pair: Pair<ValueMap>, path: Path): Path[] {
  const { before, after } = differenceAt(pair, path);
  if (equal(before.value, after.value)) return [];
  const values = [before.value ?? {}, after.value ?? {}];
  if (Object.hasOwn(KEY_EFFECTS, path.join('.')) || !values.every(isMap)) return [path];
  const keys = new Set(values.flatMap((map) => Object.keys(map)));
  return [...keys].flatMap((key) => changedKeys(pair, [...path, key]));
}

function verdictAt({ before, after }: Pair<ValueMap>, path: Path): Verdict | undefined {
  const effect = getKey(KEY_EFFECTS, path.join('.')) ?? NO_ROW;
  if (typeof effect === 'string') return undefined;
  if (typeof effect !== 'function') return effect;
  const was = getPath(before.value, path);
  return effect({ was, is: getPath(after.value, path), before: before.value, after: after.value });
}

/** What the config's own keys do, apart from the objects that they yield. Each reaches every pool or none. */
export function settingsFindings({ settings: before }: Side, { settings: after }: Side): Finding[] {
  if (!before || !after) return [];
  const pair = { id: 'Config', before, after };
  // HCL and YAML, or a release and a module, are installed in different ways: only what both state can be compared.
  const isStated = ([key = '']: Path): boolean =>
    (key !== 'block' && key !== 'name') || (key in before.value && key in after.value);
  return changedKeys(pair, [])
    .filter(isStated)
    .flatMap((path) => {
      const verdict = verdictAt(pair, path);
      if (!verdict) return [];
      const found = finding(pair, differenceAt(pair, path), verdict);
      if (CLUSTER_KEYS.includes(found.field)) return { ...found, object: 'Cluster' };
      if (!NOT_SHOWN.includes(found.field)) return found;
      return { ...found, object: `${found.object} ${found.field}`, field: '', old: undefined, new: undefined };
    });
}
