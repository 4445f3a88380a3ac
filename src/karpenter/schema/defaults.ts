import { isMap, setKey, type Value, type ValueMap } from '../../base/tree.js';
import { fieldPlan, type PreparedSchema } from './plan.js';

/** Adding a key to a spread copy is several times slower in V8. */
function copyOf(map: ValueMap): ValueMap {
  const copy: ValueMap = {};
  for (const key in map) setKey(copy, key, map[key] ?? null);
  return copy;
}

function defaultItems(items: Value[], plan: PreparedSchema): Value[] {
  let result = items;
  for (let index = 0; index < items.length; index++) {
    const value = applyDefaults(items[index] ?? null, plan);
    if (value === items[index]) continue;
    if (result === items) result = [...items];
    result[index] = value;
  }
  return result;
}

function defaultFields(map: ValueMap, plan: PreparedSchema): ValueMap {
  let result = map;
  for (const key in map) {
    const written = map[key] ?? null;
    const field = typeof written === 'object' ? fieldPlan(plan, key) : undefined;
    if (!field) continue;
    const value = applyDefaults(written, field);
    if (value === written && value !== null) continue;
    if (result === map) result = copyOf(map);
    if (value === null) delete result[key];
    else setKey(result, key, value);
  }
  for (const [key, field] of plan.defaulted) {
    if (result[key] !== undefined) continue;
    if (result === map) result = copyOf(map);
    result[key] = applyDefaults(null, field);
  }
  return result;
}

/**
 * A value as the API server validates and stores it: a default takes the place of a null or a missing field, and any
 * other null in a map is dropped. Unknown fields and values of the wrong type stay. Unchanged parts are shared.
 */
export function applyDefaults(written: Value, plan: PreparedSchema): Value {
  const value = written ?? plan.schema.default ?? null;
  if (Array.isArray(value)) return plan.items ? defaultItems(value, plan.items) : value;
  return plan.type === 'object' && isMap(value) ? defaultFields(value, plan) : value;
}
