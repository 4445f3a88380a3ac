import type { HelmVersion } from './layer.js';
import { getKey, isMap, setKey, type Value, type ValueMap } from '../../base/tree.js';

/**
 * Puts a chart's defaults underneath the user's values. A user's null deletes a default, and stays where there is none.
 * Helm 4 first drops the defaults that are null themselves, though a user's null still deletes one at the top level.
 */
export function coalesce(supplied: ValueMap, defaults: ValueMap, helm: HelmVersion): ValueMap {
  if (helm === 3) return fill(supplied, defaults);
  const values = fill(supplied, withoutNulls(defaults));
  for (const key of Object.keys(defaults)) if (getKey(values, key) === null) delete values[key];
  return values;
}

function fill(supplied: ValueMap, defaults: ValueMap): ValueMap {
  const values = { ...supplied };
  for (const [key, fallback] of Object.entries(defaults)) {
    const value = getKey(supplied, key);
    if (value === undefined) setKey(values, key, fallback);
    else if (value === null) delete values[key];
    else if (isMap(value) && isMap(fallback)) setKey(values, key, fill(value, fallback));
  }
  return values;
}

function withoutNulls(map: ValueMap): ValueMap {
  return Object.fromEntries(
    Object.entries(map)
      .filter(([, value]) => value !== null)
      .map(([key, value]): [string, Value] => [key, isMap(value) ? withoutNulls(value) : value]),
  );
}
