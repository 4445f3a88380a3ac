import { equal, getKey, isMap, setKey, type Value, type ValueMap } from '../../base/tree.js';

/** The JSON merge patch (RFC 7386) that turns one map into another. A list is always replaced whole. */
export function createMergePatch(from: ValueMap, to: ValueMap): ValueMap {
  const patch: ValueMap = {};
  for (const key of Object.keys(from)) if (getKey(to, key) === undefined) setKey(patch, key, null);
  for (const [key, value] of Object.entries(to)) {
    const old = getKey(from, key);
    if (!equal(old, value)) setKey(patch, key, isMap(old) && isMap(value) ? createMergePatch(old, value) : value);
  }
  return patch;
}

export function applyMergePatch(target: Value | undefined, patch: ValueMap): ValueMap {
  const result: ValueMap = isMap(target) ? { ...target } : {};
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) delete result[key];
    else setKey(result, key, isMap(value) ? applyMergePatch(getKey(result, key), value) : value);
  }
  return result;
}

/**
 * What a Helm 3 upgrade leaves of a live custom resource. Unlike a built-in kind, it is patched with the difference
 * between the old and new manifests alone, so a hand edit stays unless the upgrade changes that very field.
 */
export function afterUpgrade<T extends ValueMap>(live: T, recorded: ValueMap, wanted: ValueMap): T {
  return applyMergePatch(live, createMergePatch(recorded, wanted)) as T;
}
