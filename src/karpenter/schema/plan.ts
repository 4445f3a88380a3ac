import type { SchemaRule, Schema } from './schema.js';

/** A schema, prepared for walking thousands of objects. Every plan has the same fields, which keeps the walk fast. */
export interface PreparedSchema {
  readonly schema: Schema;
  readonly type: Schema['type'];
  readonly discarded: boolean;
  readonly laterTexts: Schema['laterTexts'];
  /** Whether the value has bounds of its own to meet. */
  readonly constrained: boolean;
  readonly fields: ReadonlyMap<string, PreparedSchema> | undefined;
  /** For the entries of a map whose keys the user chooses. */
  readonly entries: PreparedSchema | undefined;
  readonly items: PreparedSchema | undefined;
  readonly required: readonly string[];
  readonly defaulted: readonly (readonly [key: string, field: PreparedSchema])[];
  readonly rules: readonly SchemaRule[];
}

const CONSTRAINTS: readonly (keyof Schema)[] = [
  'enum',
  'pattern',
  'format',
  'minLength',
  'maxLength',
  'minimum',
  'maximum',
  'minItems',
  'maxItems',
  'uniqueItems',
  'maxProperties',
];

const plans = new WeakMap<Schema, PreparedSchema>();

export function planOf(schema: Schema): PreparedSchema {
  const known = plans.get(schema);
  if (known) return known;
  const fields = Object.entries(schema.properties ?? {}).map(([key, field]) => [key, planOf(field)] as const);
  const plan: PreparedSchema = {
    schema,
    type: schema.type,
    discarded: schema.discarded ?? false,
    laterTexts: schema.laterTexts,
    constrained: CONSTRAINTS.some((key) => schema[key] !== undefined),
    fields: schema.properties && new Map(fields),
    entries: schema.additionalProperties && planOf(schema.additionalProperties),
    items: schema.items && planOf(schema.items),
    required: schema.required ?? [],
    defaulted: fields.filter(([, field]) => field.schema.default !== undefined),
    rules: schema.rules ?? [],
  };
  plans.set(schema, plan);
  return plan;
}

/** The plan of a map's entry, if the map may have it. */
export function fieldPlan({ fields, entries }: PreparedSchema, key: string): PreparedSchema | undefined {
  return fields?.get(key) ?? entries;
}
