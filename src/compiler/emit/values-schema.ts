// The values' schema as JSON Schema: for the chart, which Helm checks, and for editors.

import { LOWERED_KEYS } from '../../karpenter/fields.js';
import { mapOf, object, text } from '../../karpenter/schema/build.js';
import type { Schema } from '../../karpenter/schema/index.js';
import { mapValues, orEmpty, valuesSchema } from '../lower/values/schema.js';
import { getPath, SENSITIVE_PLACEHOLDER, withPath, type Value, type ValueMap } from '../../base/tree.js';

const TYPES: Record<Schema['type'], string[]> = {
  object: ['object'],
  array: ['array', 'string'],
  string: ['string', 'number'],
  integer: ['integer'],
  number: ['number'],
  boolean: ['boolean'],
  'int-or-string': ['string', 'number'],
};

/** Helm prints a `const` that is not met, which makes this the message. */
const ONLY_KARPCTL = 'only karpctl can lower this key: run karpctl render, and install the chart that it writes';

function anyCase(word: string): string {
  return word.replace(/[a-z]/gi, (letter) => `[${letter.toLowerCase()}${letter.toUpperCase()}]`);
}

/** Matches a word with one letter added, lost, changed or swapped, in any letter case. */
function misspellings(word: string): string {
  const variants = [...word].flatMap((letter, at) => {
    const before = word.slice(0, at);
    const after = word.slice(at + 1);
    return [
      `${before}.?${after}`,
      `${before}${letter}.${after}`,
      `${before}${after.slice(0, 1)}${letter}${after.slice(1)}`,
    ];
  });
  return `^(${anyCase([...new Set(variants)].join('|'))})$`;
}

/** The values' schema with the older spellings that `_forms.tpl` reads. */
export function lenientSchema(minor: number): Schema {
  const strict = valuesSchema(minor);
  const at = (section: string, ...path: string[]): string[] => [
    'properties',
    section,
    'additionalProperties',
    'properties',
    ...path,
  ];
  const limits = getPath(strict, at('nodePools', 'limits')) as unknown as Schema;
  const families = getPath(strict, at('ec2NodeClasses', 'amiFamily', 'enum')) as string[];
  const changes: [string[], Schema | Record<string, Schema>][] = [
    [at('nodePools', 'providerRef'), object('Read as nodeClassRef.', { name: text('The class.') })],
    [
      at('nodePools', 'limits', 'properties'),
      { resources: mapOf('Read as limits.', limits.additionalProperties as Schema) },
    ],
    [
      at('ec2NodeClasses', 'amiFamily'),
      text(`One of ${families.filter(Boolean).join(', ')}.`, { pattern: `^(${anyCase(families.join('|'))})$` }),
    ],
  ];
  for (const key of ['taints', 'startupTaints']) {
    const path = at('nodePools', key, 'items', 'properties', 'value');
    changes.push([path, orEmpty(getPath(strict, path) as unknown as Schema)]);
  }
  return changes.reduce((schema, [path, value]) => withPath(schema, path, value as unknown as Value), strict);
}

function convert(schema: Schema, placeholders: boolean, isItem = false): ValueMap {
  const {
    type,
    properties,
    additionalProperties,
    items,
    description,
    minimum,
    maximum,
    maxItems,
    maxLength,
    maxProperties,
  } = schema;
  const keywords = {
    description,
    // In a map, a null deletes a default.
    type: isItem ? TYPES[type] : [...TYPES[type], 'null'],
    enum: schema.enum && (isItem ? [...schema.enum] : [...schema.enum, null]),
    pattern: type === 'array' ? '^\\s*\\[' : schema.pattern,
    ...{ minimum, maximum, maxItems, maxLength, maxProperties },
    items: items && convert(items, placeholders, true),
    properties: properties && mapValues(properties, (each) => convert(each, placeholders)),
    additionalProperties: additionalProperties ? convert(additionalProperties, placeholders) : properties && false,
  };
  const converted = Object.fromEntries(Object.entries(keywords).filter(([, value]) => value !== undefined)) as ValueMap;
  return placeholders && type !== 'object' && type !== 'array'
    ? { anyOf: [converted, { const: SENSITIVE_PLACEHOLDER }] }
    : converted;
}

/** What karpctl takes as values, the keys that it lowers included. */
export function valuesJsonSchema(minor: number, placeholders = false): ValueMap {
  return { $schema: 'http://json-schema.org/draft-07/schema#', ...convert(lenientSchema(minor), placeholders, true) };
}

/** What the chart takes without karpctl. With `placeholders`, any scalar may stand for a sensitive value. */
export function chartJsonSchema(minor: number, placeholders: boolean): ValueMap {
  const lowered = Object.entries(LOWERED_KEYS).flatMap(([section, keys]) =>
    keys.map((key) =>
      section === 'top' ? ['properties', key] : ['properties', section, 'additionalProperties', 'properties', key],
    ),
  );
  const schema = lowered.reduce(
    (each, path) => withPath(each, path, { const: ONLY_KARPCTL }),
    valuesJsonSchema(minor, placeholders),
  );
  // A parent chart hands its own globals down, so only a key that looks like one of ours can be refused there.
  const global = getPath(schema, ['properties', 'global']) as ValueMap;
  const ours = Object.keys(global.properties as ValueMap);
  const propertyNames: ValueMap = { anyOf: [{ enum: ours }, { not: { pattern: ours.map(misspellings).join('|') } }] };
  return withPath(schema, ['properties', 'global'], { ...global, additionalProperties: true, propertyNames });
}
