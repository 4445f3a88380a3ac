import { compareNumbers, numberText } from './number.js';
import { ANY, byCodePoint, childrenOf, isMapping, isSequence, STRING, type HclValue, type Type } from './value.js';

export function typeOf(value: HclValue): Type {
  switch (value.kind) {
    case 'null':
      return value.type;
    case 'unknown':
      return { kind: 'unknown', value };
    case 'tuple':
      return { kind: 'tuple', elements: value.items.map(typeOf) };
    case 'object':
      return { kind: 'object', attributes: new Map([...value.entries].map(([key, each]) => [key, typeOf(each)])) };
    case 'list':
    case 'set':
    case 'map':
      return { kind: value.kind, element: value.element };
    default:
      return { kind: value.kind };
  }
}

function innerTypes(type: Type): readonly Type[] {
  if ('element' in type) return [type.element];
  return type.kind === 'tuple' ? type.elements : type.kind === 'object' ? [...type.attributes.values()] : [];
}

export function holdsAny(type: Type): boolean {
  return type.kind === 'any' || innerTypes(type).some(holdsAny);
}

/** The same text for equal types. */
export function typeKey(type: Type): string {
  if (type.kind !== 'object') return `${type.kind}(${innerTypes(type).map(typeKey).join()})`;
  const attributes = [...type.attributes].map(([name, each]) => JSON.stringify(name) + typeKey(each));
  return `{${attributes.sort().join()}}`;
}

function unifyAs(kind: 'list' | 'set' | 'map', types: readonly Type[]): Type | undefined {
  const element = unify(types.flatMap(innerTypes));
  return element && { kind, element };
}

function unifyObjects(types: readonly Extract<Type, { kind: 'object' }>[]): Type | undefined {
  const names = [...(types[0]?.attributes.keys() ?? [])];
  const alike = types.every(
    ({ attributes }) => attributes.size === names.length && names.every((name) => attributes.has(name)),
  );
  if (!alike) return unifyAs('map', types);
  const attributes = new Map<string, Type>();
  for (const name of names) {
    const type = unify(types.map((each) => each.attributes.get(name) ?? ANY));
    if (!type) return undefined;
    attributes.set(name, type);
  }
  return { kind: 'object', attributes };
}

function unifyTuples(types: readonly Extract<Type, { kind: 'tuple' }>[]): Type | undefined {
  const first = types[0]?.elements ?? [];
  if (types.some(({ elements }) => elements.length !== first.length)) return unifyAs('list', types);
  const elements = first.map((_, index) => unify(types.map((each) => each.elements[index] ?? ANY)));
  return elements.every((type) => type !== undefined) ? { kind: 'tuple', elements } : undefined;
}

/** The one type that all of these convert to, as for the results of a conditional or the elements of a list. */
export function unify(all: readonly Type[]): Type | undefined {
  const types = all.filter(({ kind }) => kind !== 'any');
  const kinds = new Set(types.map(({ kind }) => kind));
  const only = (...allowed: Type['kind'][]): boolean => [...kinds].every((kind) => allowed.includes(kind));
  if (types.length === 0) return ANY;
  if (kinds.has('string') && only('string', 'number', 'bool', 'unknown')) return STRING;
  if (kinds.has('unknown')) return types.find(({ kind }) => kind === 'unknown');
  if (only('number') || only('bool')) return types[0];
  if (types.every((type) => type.kind === 'object')) return unifyObjects(types);
  if (types.every((type) => type.kind === 'tuple')) return unifyTuples(types);
  if (only('object', 'map')) return unifyAs('map', types);
  if (only('tuple', 'list', 'set')) return unifyAs(kinds.has('list') ? 'list' : 'set', types);
  return undefined;
}

/** The same text for equal values of one type. Terraform orders a set of collections by a text of this form. */
export function valueKey(value: HclValue): string {
  if (value.kind === 'string') return JSON.stringify(value.value);
  if (value.kind === 'number') return numberText(value.value);
  if (value.kind === 'bool') return value.value ? 'T' : 'F';
  if (!isSequence(value) && !isMapping(value)) return '~';
  if (value.kind === 'map')
    return `{${[...value.entries].map(([key, each]) => `${JSON.stringify(key)}:${valueKey(each)};`).join('')}}`;
  const inner = childrenOf(value)
    .map((each) => `${valueKey(each)};`)
    .join('');
  return value.kind === 'list' || value.kind === 'set' ? `[${inner}]` : `<${inner}>`;
}

/** `==` converts nothing: a tuple never equals a list, nor `1` the string `"1"`. */
export function equalValues(a: HclValue, b: HclValue): boolean {
  if (a.kind !== b.kind) return false;
  return a.kind === 'null' || (valueKey(a) === valueKey(b) && typeKey(typeOf(a)) === typeKey(typeOf(b)));
}

export function distinctValues(items: readonly HclValue[]): HclValue[] {
  const seen = new Set<string>();
  return items.filter((item) => seen.size < seen.add(valueKey(item)).size);
}

export function inSetOrder(items: readonly HclValue[]): HclValue[] {
  return distinctValues(items)
    .map((item) => ({ item, key: valueKey(item) }))
    .sort(({ item: a, key: aKey }, { item: b, key: bKey }) => {
      if (a.kind === 'string' && b.kind === 'string') return byCodePoint(a.value, b.value);
      if (a.kind === 'number' && b.kind === 'number') return compareNumbers(a.value, b.value);
      return byCodePoint(aKey, bKey);
    })
    .map(({ item }) => item);
}
