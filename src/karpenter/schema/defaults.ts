import { getKey, isMap, setKey, type Value, type ValueMap } from '../../values/value.js';
import type { Schema } from './schema.js';

/** The schema of a map's entry, if the map may have it. */
export function fieldSchema({ properties, additionalProperties }: Schema, key: string): Schema | undefined {
  return (properties && getKey(properties, key)) ?? additionalProperties;
}

const defaultedFields = new WeakMap<Schema, [string, Schema][]>();

function fieldsWithDefaults(schema: Schema): [string, Schema][] {
  let fields = defaultedFields.get(schema);
  if (!fields) {
    fields = Object.entries(schema.properties ?? {}).filter(([, field]) => field.default !== undefined);
    defaultedFields.set(schema, fields);
  }
  return fields;
}

function defaultMap(map: ValueMap, schema: Schema): ValueMap {
  const result: ValueMap = {};
  for (const key of Object.keys(map)) {
    const field = fieldSchema(schema, key);
    const written = map[key] ?? null;
    const value = field ? applyDefaults(written, field) : written;
    if (value !== null || !field) setKey(result, key, value);
  }
  for (const [key, field] of fieldsWithDefaults(schema)) result[key] ??= applyDefaults(null, field);
  return result;
}

/**
 * A value as the API server validates and stores it: a default takes the place of a null or a missing field, and any
 * other null in a map is dropped. Unknown fields and values of the wrong type stay, to be reported.
 */
export function applyDefaults(written: Value, schema: Schema): Value {
  const value = written ?? schema.default ?? null;
  const { items } = schema;
  if (Array.isArray(value)) return items ? value.map((item) => applyDefaults(item, items)) : value;
  return isMap(value) && schema.type === 'object' ? defaultMap(value, schema) : value;
}
