import { compareNumbers, numberText } from './number.js';
import { byCodePoint, childrenOf, isMapping, isSequence, type HclValue, type Type } from './value.js';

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

export function innerTypes(type: Type): readonly Type[] {
  if ('element' in type) return [type.element];
  if (type.kind === 'tuple') return type.elements;
  return type.kind === 'object' ? [...type.attributes.values()] : [];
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

/** The same text for equal values of one type. Terraform orders a set of collections by a text of this form. */
export function valueKey(value: HclValue): string {
  if (value.kind === 'string') return JSON.stringify(value.value);
  if (value.kind === 'number') return value.value.top === 0n ? '0' : numberText(value.value);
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
