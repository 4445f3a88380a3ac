// A seeded generator of edited manifests. It follows the CRDs' own schema, and knows nothing of ours.

import { celRules, quotedIn, type Crd } from '../../../scripts/karpenter/crds.js';
import { setKey } from '../../../src/base/tree.js';
import type { Json } from '../rig/index.js';
import { CHARACTERS, KEYS, METADATA, ODD_VALUES, SPECS, TEXTS } from './samples.js';

const isMap = (value: Json) => typeof value === 'object' && value !== null && !Array.isArray(value);

function sizeOf(schema: Json): number {
  const children = [...Object.values(schema.properties ?? {}), schema.items, schema.additionalProperties];
  return children.reduce((sum: number, child) => sum + (child ? sizeOf(child) : 0), 1 + celRules(schema).length);
}

/** Returns a function that gives the next manifest of a kind. */
export function manifestGenerator(seed: number) {
  let state = seed;
  const random = () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
  const chance = (probability: number) => random() < probability;
  const pick = <T>(items: readonly T[]) => items[Math.floor(random() * items.length)]!;
  const times = <T>(amount: number, make: (index: number) => T) => Array.from({ length: amount }, (_, i) => make(i));
  const around = (bounds: (number | undefined)[]) =>
    bounds.flatMap((bound) => (bound === undefined ? [] : [bound - 1, bound, bound + 1]));

  function misspell(text: string) {
    const at = Math.floor(random() * (text.length + 1));
    const characters = [...text];
    characters.splice(at, pick([0, 1]), pick(['', ...CHARACTERS]));
    return characters.join('');
  }

  function text(schema: Json, name: string, ordinary: boolean): string {
    const id = /(\w+)-\[0-9a-z]/.exec(schema.pattern ?? '')?.[1];
    const byName = TEXTS.filter(([names]) => names.test(name)).flatMap(([, texts]) => texts);
    const known = schema.enum ?? (id ? [`${id}-0123`, `x${id}-0!`, `${id}-`] : byName.length > 0 ? byName : ['x', '']);
    if (ordinary) return schema.enum ? pick(known) : known[0];
    if (schema.maxLength && chance(0.15)) return 'a'.repeat(pick(around([schema.maxLength])));
    const quoted = quotedIn(celRules(schema));
    const chosen: string = pick(quoted.length > 0 && chance(0.5) ? quoted : known);
    return chance(0.15) ? misspell(chosen) : chosen;
  }

  function key(schema: Json) {
    const quoted = quotedIn(celRules(schema));
    const chosen = pick(quoted.length > 0 && chance(0.7) ? quoted : chance(0.5) ? KEYS : ['team', 'cpu', 'nodes']);
    return chance(0.05) ? misspell(chosen) : chosen;
  }

  /** A value of the right type. An `ordinary` one keeps clear of the edges. */
  function value(schema: Json, name: string, ordinary: boolean): Json {
    if (schema.type === 'boolean') return chance(0.5);
    if (schema.type === 'integer' || (schema.anyOf && chance(0.3))) {
      return ordinary ? (schema.minimum ?? 1) : pick([0, 1, 2, 3, ...around([schema.minimum, schema.maximum])]);
    }
    const bound = schema.maxItems ?? schema.maxProperties;
    const size = bound && !ordinary && chance(0.15) ? pick(around([bound])) : pick(ordinary ? [1] : [0, 1, 1, 2, 2, 3]);
    if (schema.type === 'array')
      return times(size, () => value(schema.items, name, size > 3 || ordinary || chance(0.7)));
    if (schema.type !== 'object') return text(schema, name, ordinary);
    if (schema.additionalProperties) {
      const entry = (i: number) => [size > 3 ? `k${i}` : key(schema), value(schema.additionalProperties, name, true)];
      return Object.fromEntries(times(size, entry));
    }
    const fields = Object.entries(schema.properties ?? {}).filter(
      ([each]) => schema.required?.includes(each) || chance(0.35),
    );
    return Object.fromEntries(fields.map(([each, field]) => [each, value(field, each, ordinary || chance(0.8))]));
  }

  /** A field of a map, chosen in proportion to how much there is to get wrong in it. */
  function field(schema: Json): string {
    const weighted = Object.entries(schema.properties).flatMap(([name, child]) => times(sizeOf(child), () => name));
    return pick(weighted);
  }

  /** A copy with one edit at some depth. `undefined` removes the value. */
  function edit(current: Json, schema: Json, name: string): Json {
    const stop = chance(Math.min(0.35, 2 / sizeOf(schema)));
    if (!stop && schema.items) {
      const items = Array.isArray(current) && current.length > 0 ? [...current] : value(schema, name, true);
      const index = Math.floor(random() * items.length);
      if (chance(0.2)) items.push(items[index]);
      if (chance(0.9)) items[index] = edit(items[index], schema.items, name);
      return items.filter((item: Json) => item !== undefined);
    }
    if (!stop && (schema.properties || schema.additionalProperties)) {
      const map = isMap(current) ? { ...current } : value(schema, name, true);
      const step = schema.properties ? field(schema) : key(schema);
      const child = schema.properties?.[step] ?? schema.additionalProperties;
      const old = Object.hasOwn(map, step) ? map[step] : undefined;
      setKey(map, chance(0.01) ? misspell(step) : step, edit(old, child, schema.properties ? step : name));
      return map;
    }
    if (chance(0.08)) return undefined;
    if (chance(0.05)) return null;
    return chance(0.12) ? pick(ODD_VALUES) : value(schema, name, chance(0.15));
  }

  return ({ kind, apiVersion, schema }: Crd): Json => {
    const manifest: Json = { apiVersion, kind, metadata: { name: 'example' }, spec: pick(SPECS[kind]!) };
    for (let edits = pick([1, 1, 1, 2, 2, 3]); edits > 0; edits--) {
      const part = chance(0.82) ? 'spec' : chance(0.75) ? 'metadata' : 'status';
      manifest[part] = edit(manifest[part], part === 'metadata' ? METADATA : schema.properties[part], part);
    }
    return JSON.parse(JSON.stringify(manifest));
  };
}
