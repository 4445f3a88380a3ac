// The checks of one value against its schema's bounds, without regard to what it contains.

import { count, didYouMean } from '../../base/diagnostics/wording.js';
import { getKey, isMap, type Value } from '../../base/tree.js';
import { quotedList } from './field-rules.js';
import { matches } from './patterns.js';
import type { Breach, Schema } from './schema.js';
import { isDateTime, TIME_IN_WORDS } from './times.js';
import { tooNew } from './versions.js';

/** A breach that still lacks the name of its field. */
export type Unmet = (field: string) => Breach;

/** Past 64 bits, the API server reads a number as a float. */
function isInteger(value: Value): boolean {
  if (typeof value === 'bigint') return BigInt.asIntN(64, value) === value;
  return typeof value === 'number' && Number.isInteger(value) && Math.abs(value) < 2 ** 63;
}

export function hasType(value: Value, type: Schema['type']): boolean {
  switch (type) {
    case 'object':
      return isMap(value);
    case 'array':
      return Array.isArray(value);
    case 'integer':
      return isInteger(value);
    case 'number':
      return typeof value === 'number' || typeof value === 'bigint';
    case 'int-or-string':
      return typeof value === 'string' || isInteger(value);
    default:
      return typeof value === type;
  }
}

function mustBe(wanted: string, fix?: string): Unmet {
  return (field) => ({ message: (shown) => `${field} must be ${wanted}, not ${shown}.`, fix });
}

function checkChoice(value: string, choices: readonly string[], schema: Schema): Unmet | undefined {
  if (choices.includes(value)) return undefined;
  const since = getKey(schema.laterValues ?? {}, value);
  if (since !== undefined) return (field) => tooNew(`The value "${value}" of ${field}`, since);
  return mustBe(quotedList(choices, 'or'), getKey(schema.hints ?? {}, value) ?? didYouMean(value, choices));
}

/** How other tools write durations and sizes, each turned into how Kubernetes does. */
const RESPELLINGS: readonly ((text: string) => string)[] = [
  (text) => text.replace(/^(\d+)d(ays?)?$/, (_, days: string) => `${Number(days) * 24}h`),
  (text) =>
    text.replace(/(?<=\d)([mgt])(i?)b?$/i, (_, unit: string, i: string) => unit.toUpperCase() + i.toLowerCase()),
  (text) => text.replace(/^never$/i, 'Never'),
];

function respelt(value: string, pattern: string): string | undefined {
  const spellings = RESPELLINGS.map((respell) => respell(value.replace(/(?<=^[\d.]+) /, '')));
  const fitting = spellings.find((each) => matches(pattern, each));
  return fitting && `Did you mean "${fitting}"?`;
}

function checkText(value: string, schema: Schema): Unmet | undefined {
  const { minLength = 0, maxLength = Infinity, pattern } = schema;
  if (schema.enum) return checkChoice(value, schema.enum, schema);
  // Kubernetes counts code points, of which a text has at least half as many as it has code units.
  const length = value.length > maxLength || value.length < 2 * minLength ? [...value].length : value.length;
  if (length > maxLength) {
    return (field) => ({ message: `${field} has ${length} characters, and can have at most ${maxLength}.` });
  }
  if (value === '' && (minLength > 0 || (pattern !== undefined && !matches(pattern, value)))) {
    return (field) => ({ message: `${field} cannot be an empty text.`, fix: 'Give it a value, or leave it out.' });
  }
  if (length < minLength) return mustBe(`at least ${count(minLength, 'character')} long`);
  if (pattern !== undefined && !matches(pattern, value)) {
    return mustBe(schema.expects ?? `a match of ${pattern}`, respelt(value, pattern));
  }
  return schema.format === 'date-time' && !isDateTime(value) ? mustBe(TIME_IN_WORDS) : undefined;
}

/** The API server does not hold a number to its `int32` format. */
function checkNumber(value: number | bigint, { minimum = -Infinity, maximum = Infinity }: Schema): Unmet | undefined {
  if (value >= minimum && value <= maximum) return undefined;
  if (maximum === Infinity) return mustBe(`${minimum} or more`);
  return mustBe(minimum === -Infinity ? `${maximum} or less` : `from ${minimum} to ${maximum}`);
}

function checkSize(size: number, least = 0, most = Infinity): Unmet | undefined {
  const entries = (amount: number): string => count(amount, 'entry', 'entries');
  if (size < least) return (field) => ({ part: 'key', message: `${field} needs at least ${entries(least)}.` });
  if (size <= most) return undefined;
  return (field) => ({ part: 'key', message: `${field} has ${entries(size)}, and can have at most ${most}.` });
}

function checkUnique(items: readonly Value[]): Unmet | undefined {
  const index = items.findIndex((item, position) => items.indexOf(item) < position);
  if (index < 0) return undefined;
  return (field) => ({ at: [index], message: (shown) => `${field} lists ${shown} twice.`, fix: 'Remove one.' });
}

/** The first constraint that a value of the right type does not meet. */
export function unmetConstraint(value: Value, schema: Schema): Unmet | undefined {
  if (typeof value === 'string') return checkText(value, schema);
  if (typeof value === 'number' || typeof value === 'bigint') return checkNumber(value, schema);
  if (Array.isArray(value)) {
    const wrongSize = checkSize(value.length, schema.minItems, schema.maxItems);
    return wrongSize ?? (schema.uniqueItems ? checkUnique(value) : undefined);
  }
  const { maxProperties } = schema;
  return maxProperties !== undefined && isMap(value)
    ? checkSize(Object.keys(value).length, 0, maxProperties)
    : undefined;
}
