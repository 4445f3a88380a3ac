// Short constructors, so that a schema reads as a table of fields.

import type { Value } from '../../base/tree.js';
import type { SchemaRule, Schema, RuleResult } from './schema.js';

type More = Partial<Schema>;

export function text(description: string, more?: More): Schema {
  return { type: 'string', description, ...more };
}

export function choice(description: string, values: readonly string[], more?: More): Schema {
  return { type: 'string', description, enum: values, ...more };
}

export function integer(description: string, more?: More): Schema {
  return { type: 'integer', description, ...more };
}

export function int32(description: string, more?: More): Schema {
  return integer(description, { format: 'int32', ...more });
}

export function int64(description: string, more?: More): Schema {
  return integer(description, { format: 'int64', ...more });
}

export function flag(description: string, more?: More): Schema {
  return { type: 'boolean', description, ...more };
}

export function list(description: string, items: Schema, more?: More): Schema {
  return { type: 'array', description, items, ...more };
}

/** A map whose keys the user chooses. */
export function mapOf(description: string, values: Schema, more?: More): Schema {
  return { type: 'object', description, additionalProperties: values, ...more };
}

/** A schema for each field of `T`, or of its items where it is a list. */
export type FieldSchemas<T> = T extends readonly (infer Item)[] ? FieldSchemas<Item> : Record<keyof T, Schema>;

/** Give `T` for a part of Karpenter's objects: a field that the type or the schema lacks then fails to compile. */
export function object<T = Record<string, Value>>(
  description: string,
  properties: NoInfer<FieldSchemas<NonNullable<T>>>,
  more?: More,
): Schema {
  return { type: 'object', description, properties, ...more };
}

export const anyText: Schema = { type: 'string' };

/** A rule for values of the type `T`, which must be the type that its schema describes. */
export function rule<T extends Value>(
  id: string,
  check: (value: T, minor: number) => RuleResult,
  more?: Pick<SchemaRule, 'since' | 'until' | 'reads'>,
): SchemaRule {
  return { id, check: check as SchemaRule['check'], ...more };
}

export const notEmpty = rule<string>(
  'not-empty',
  (value) => value === '' && { message: 'This field cannot be an empty text.', fix: 'Give it a value.' },
);
