// The schema of the kubelet's own configuration, as Go's decoder holds a value to it.

import { parseDuration } from '../duration.js';
import { KUBELET_FIELDS, type KubeletField, type KubeletType } from '../kubelet-fields.js';
import { anyText, rule } from './build.js';
import { quantity } from './patterns.js';
import type { Schema } from './schema.js';

export const LARGEST_INT32 = 2 ** 31 - 1;

const isDuration = rule<string | number>(
  'go-duration',
  (value) =>
    typeof value === 'string' &&
    parseDuration(value) === undefined && {
      message: (shown) => `${shown} is not a duration.`,
      fix: 'Give each number a unit of h, m, s or ms, as in 1m30s.',
    },
);

const amount: Schema = { type: 'int-or-string', ...quantity };

const TYPES: Record<KubeletType, Schema> = {
  bool: { type: 'boolean' },
  Duration: { type: 'string', rules: [isDuration] },
  float64: { type: 'number' },
  int32: { type: 'integer', minimum: -LARGEST_INT32 - 1, maximum: LARGEST_INT32 },
  int64: { type: 'integer' },
  Quantity: amount,
  QuantityValue: amount,
  string: anyText,
  Time: { type: 'string', format: 'date-time' },
  TimeOrMetaDuration: { type: 'int-or-string', rules: [isDuration] },
  uint32: { type: 'integer', minimum: 0, maximum: 2 ** 32 - 1 },
};

/** A schema with one more field, which lies at `steps` below it. */
function withField(schema: Schema | undefined, [step, ...rest]: readonly string[], field: KubeletField): Schema {
  const { since } = schema ?? field;
  if (step === undefined) return { ...TYPES[field.type], since };
  if (step === '[]') return { type: 'array', since, items: withField(schema?.items, rest, field) };
  if (step === '*') {
    return { type: 'object', since, additionalProperties: withField(schema?.additionalProperties, rest, field) };
  }
  const properties = { ...schema?.properties, [step]: withField(schema?.properties?.[step], rest, field) };
  return { type: 'object', since, properties };
}

export const upstreamFields: Readonly<Record<string, Schema>> =
  KUBELET_FIELDS.reduce<Schema>((schema, field) => withField(schema, field.path.split(/\.|(?=\[)/), field), {
    type: 'object',
  }).properties ?? {};
