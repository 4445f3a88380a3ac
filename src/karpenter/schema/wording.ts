// The words for a value whose shape is wrong: its type, or its set of fields.

import type { Origin } from '../../base/diagnostics/origin.js';
import { formatPath, type Path } from '../../base/diagnostics/path.js';
import { didYouMean, listed } from '../../base/diagnostics/wording.js';
import { describeValue, getKey, SENSITIVE_PLACEHOLDER, type Scalar, type Value } from '../../base/tree.js';
import { firstMinor } from '../features.js';
import { ENTRY_KINDS } from '../fields.js';
import { codes } from './codes.js';
import { hasType, unmetConstraint } from './constraints.js';
import { quotedList } from './field-rules.js';
import type { Breach, Schema } from './schema.js';
import { tooNew } from './versions.js';

const LONGEST_SHOWN = 80;
const SKIPPED_ITEM = 'Give it a value. An index past the end of a list fills the gap with nulls, so count from [0].';

const TYPE_NAMES: Record<Schema['type'], string> = {
  object: 'a map',
  array: 'a list',
  string: 'a text',
  integer: 'a whole number',
  number: 'a number',
  boolean: 'true or false',
  'int-or-string': 'a whole number or a text',
};

/** `"weight"`, or `An entry of "values"`. */
export function fieldName(path: Path): string {
  const name = path.findLast((step) => typeof step === 'string');
  if (name === undefined) return 'The value';
  return typeof path.at(-1) === 'number' ? `An entry of "${name}"` : `"${name}"`;
}

/** A value as a message quotes it. */
export function show(value: Value | undefined, origin: Origin | undefined): string {
  if (origin?.sensitive) return SENSITIVE_PLACEHOLDER;
  if (typeof value === 'number' || typeof value === 'bigint') return String(value);
  if (typeof value !== 'string') return describeValue(value);
  return JSON.stringify(value.length > LONGEST_SHOWN ? `${value.slice(0, LONGEST_SHOWN)}…` : value);
}

/** What a text field takes, where it does not take just any text. */
function formOf(schema: Schema | undefined): string | undefined {
  return schema?.enum ? quotedList(schema.enum, 'or') : schema?.expects;
}

/** For a number or a boolean where a text belongs. Quotes help only if the text would then be valid. */
function quotingFix(value: Scalar, schema: Schema, origin: Origin | undefined): string {
  const spelling = origin?.spelling ?? String(value);
  const form = formOf(schema);
  if (form !== undefined && unmetConstraint(spelling, schema)) return `Set it to ${form}.`;
  if (origin?.sensitive) return 'Set it as a string.';
  return origin?.kind === 'flag' ? 'Set it with --set-string.' : `Put it in quotes: "${spelling}".`;
}

const UNQUOTED: Partial<Record<Schema['type'], RegExp>> = {
  integer: /^-?\d+$/,
  number: /^-?\d*\.?\d+$/,
  boolean: /^(true|false)$/,
  array: /^\[.*\]$/,
  object: /^\{.*\}$/,
};

function typeFix(value: Value, schema: Schema, origin: Origin | undefined): string | undefined {
  const { type, items } = schema;
  if (value === null) return 'Give it a value, or remove it.';
  if (typeof value === 'string' && UNQUOTED[type]?.test(value)) return 'Write it without quotes.';
  if (items && hasType(value, items.type)) return 'Make it a list of one entry: put "- " before it, or [ ] around it.';
  if (Array.isArray(value) && type === 'object') return 'Write "key: value" lines without a "- " before them.';
  if (type !== 'string' && type !== 'int-or-string') return undefined;
  if (typeof value !== 'object') return quotingFix(value, schema, origin);
  const form = formOf(schema);
  return form === undefined ? 'Write one text. For several lines, start it with "|".' : `Set it to ${form}.`;
}

export function wrongType(value: Value, schema: Schema, path: Path, origin: Origin | undefined): Breach {
  const { spelling } = origin ?? {};
  const isSkipped = value === null && spelling === undefined && typeof path.at(-1) === 'number';
  const reread = typeof value !== 'object' && typeof value !== 'string' && spelling && spelling !== String(value);
  const found = origin?.sensitive
    ? `what it is set to ${SENSITIVE_PLACEHOLDER}`
    : `${describeValue(value)}${reread ? `, as which YAML reads ${spelling}` : ''}`;
  return {
    code: codes.wrongType,
    message: `${fieldName(path)} must be ${TYPE_NAMES[schema.type]}, not ${found}.`,
    fix: isSkipped ? SKIPPED_ITEM : typeFix(value, schema, origin),
  };
}

/** The places at which a schema has a field of this name, for a field that is indented wrongly. */
function placesOf(name: string, schema: Schema, path: Path = []): Path[] {
  if (schema.discarded) return [];
  if (schema.items) return placesOf(name, schema.items, [...path, 0]);
  return Object.entries(schema.properties ?? {}).flatMap(([key, field]) =>
    key === name ? [path] : placesOf(name, field, [...path, key]),
  );
}

/** Of several places, those that share the most of their path with where the field stands. */
function nearest(places: readonly Path[], path: Path): Path[] {
  const shared = places.map((place) => {
    const differs = place.findIndex((step, at) => typeof step === 'string' && step !== path[at]);
    return differs < 0 ? place.length : differs;
  });
  return places.filter((_, at) => shared[at] === Math.max(...shared));
}

/** For a field of a pool that stands in a class, and the reverse. */
function otherKindFix(key: string): string | undefined {
  const owner = ENTRY_KINDS.find(({ fields }) => fields.has(key));
  return owner && `It is a field of the ${owner.kind}. Move it there.`;
}

function unknownFieldFix(key: string, schema: Schema, root: Schema, path: Path): string {
  const known = Object.keys(schema.properties ?? {});
  const advice = getKey(schema.hints ?? {}, key) ?? didYouMean(key, known);
  if (advice !== undefined) return advice;
  const all = placesOf(key, root);
  // A NodePool has labels and annotations of its own, but those that matter are the nodes'.
  const ofNodes = all.filter((place) => place.join('.') === 'spec.template.metadata');
  const places = ofNodes.length > 0 ? ofNodes : nearest(all, path);
  // A place from the root would name a list's first item, whichever this is.
  const [below] = places.length === 1 && places[0]?.includes(0) ? placesOf(key, schema) : [];
  if (below && !below.includes(0)) return `Indent it under ${formatPath(below)}.`;
  if (places.length > 0 && places.length <= 2) {
    const shown = places.map((place) => (place.length > 0 ? `under ${formatPath(place)}` : 'at the top level'));
    return `In a manifest it belongs ${listed(shown, 'or')}.`;
  }
  const elsewhere = all.length === 0 && path.at(-1) === 'spec' ? otherKindFix(key) : undefined;
  return elsewhere ?? (known.length > 0 ? `Remove it. The fields here are ${listed(known, 'and', 12)}.` : 'Remove it.');
}

export function unknownField(key: string, schema: Schema, root: Schema, path: Path): Breach {
  const since = getKey(schema.laterFields ?? {}, key);
  const breach =
    since === undefined
      ? {
          code: codes.unknownField,
          message: `There is no field "${key}" here.`,
          fix: unknownFieldFix(key, schema, root, path),
        }
      : tooNew(`The field "${key}"`, since);
  return { ...breach, at: [key], part: 'key' };
}

export function missingField(key: string, field: Schema | undefined): Breach {
  const form = formOf(field);
  const optional = field?.laterOptional ? ` It is optional from Karpenter 1.${firstMinor(field.laterOptional)}.` : '';
  return {
    code: codes.missingField,
    at: [key],
    part: 'key',
    message: `The required field "${key}" is missing.${optional}`,
    fix: form === undefined ? `Add "${key}". ${field?.description ?? ''}`.trimEnd() : `Set it to ${form}.`,
  };
}

/** For a refused text that holds a placeholder. In a config, which is deployed, nothing takes it for an unknown value. */
export function fillAdvice(value: Value | undefined): string | undefined {
  if (typeof value !== 'string' || !/\$\{\w+\}/.test(value)) return undefined;
  return 'A config needs the real value. Write it here, or fill the placeholder with: karpctl import FILE --var NAME=VALUE';
}
