import type { Rule, Schema } from './schema.js';

/** A schema, prepared for walking thousands of objects. Every plan has the same fields, which keeps the walk fast. */
export interface Plan {
  readonly schema: Schema;
  readonly type: Schema['type'];
  readonly discarded: boolean;
  /** Whether the value has bounds of its own to meet. */
  readonly constrained: boolean;
  readonly fields: ReadonlyMap<string, Plan> | undefined;
  /** For the entries of a map whose keys the user chooses. */
  readonly entries: Plan | undefined;
  readonly items: Plan | undefined;
  readonly required: readonly string[];
  readonly defaulted: readonly (readonly [key: string, field: Plan])[];
  readonly rules: readonly Rule[];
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

const plans = new WeakMap<Schema, Plan>();

export function planOf(schema: Schema): Plan {
  const known = plans.get(schema);
  if (known) return known;
  const fields = Object.entries(schema.properties ?? {}).map(([key, field]) => [key, planOf(field)] as const);
  const plan: Plan = {
    schema,
    type: schema.type,
    discarded: schema.discarded ?? false,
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
export function fieldPlan({ fields, entries }: Plan, key: string): Plan | undefined {
  return fields?.get(key) ?? entries;
}
