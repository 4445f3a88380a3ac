// The functions that Kubernetes adds to CEL, and the choice between them and the library's own.

import { compare, equals, operate } from './library.js';
import { outcome } from './logic.js';
import { MEASURES } from './measures.js';
import { TEXT_FUNCTIONS } from './text.js';
import { fail, isCelMap, isList, Maybe, needMembers, needWhole, NoValue, Span, typeName } from './values.js';
import type { CelMap, Overloads } from './values.js';

type List = readonly unknown[];

/** Kubernetes' limit on the cost of one expression. */
export const MOST_STEPS = 1_000_000;

/** Thrown past that limit. No operand outweighs it. */
export class TooCostly extends Error {}

const holds = (list: List, item: unknown): boolean => list.some((each) => equals(item, each));
const holdsAll = (list: List, items: List): boolean => items.every((item) => holds(list, item));

/** The API server picks the overload by the first item. */
function ofItems(name: string, types: RegExp, run: (list: List) => unknown) {
  return (list: List): unknown =>
    list.length === 0 || types.test(typeName(list[0])) ? run(list) : fail(`no such overload: ${name}(list)`);
}

const ORDERED = /^(int|uint|double|duration|bool|string|bytes)$/;

/** In a list, a pair that has no order counts as equal. */
function order(a: unknown, b: unknown): number {
  const result = outcome(() => ({ value: compare(a, b) }));
  return result instanceof NoValue ? 0 : (result.value as number);
}

function extreme(name: string, sign: number): (list: List) => unknown {
  return ofItems(name, ORDERED, (list) =>
    list.length > 0 ? list.reduce((a, b) => (order(b, a) === sign ? b : a)) : fail(`${name} called on empty list`),
  );
}

function size(value: List | CelMap): bigint {
  needMembers(value);
  return BigInt(isList(value) ? value.length : value.size);
}

function isZero(value: unknown): boolean {
  if (isList(value) || isCelMap(value)) return size(value) === 0n;
  if (value instanceof Uint8Array) return value.length === 0;
  return !(value instanceof Span ? value.nanos : value?.valueOf());
}

/** `type()` of a value that only Kubernetes adds. */
function foreignType(value: unknown): never {
  throw new NoValue('offline', `type() of this ${typeName(value)}`);
}

/** These look at no more of their arguments than they must, so an unknown value elsewhere does not stop them. */
const SPARING: Overloads = {
  '==(quantity,any)': (a: unknown, b: unknown) =>
    typeName(b) === 'quantity' ? equals(a, b) : fail('no such overload: quantity =='),
  '==(any,any)': equals,
  '!=(any,any)': (a: unknown, b: unknown) => !equals(a, b),
  'in(any,list)': (item: unknown, list: List) => holds(list, item),
  'in(any,map)': (key: unknown, map: CelMap) => holds(map.has(key) ? [key] : [...map.keys()], key),
  '+(list,list)': (a: List, b: List) => [...a, ...b],
  '+(string,string)': (a: string, b: string) => a + b,
  'size(list)': size,
  'size(map)': size,
  'list.size()': size,
  'map.size()': size,
  'dyn(any)': (value: unknown) => value,
  'optional.none()': () => new Maybe(),
  'optional.of(any)': (value: unknown) => new Maybe(value),
  'optional.hasValue()': ({ value }: Maybe) => value !== undefined,
  'optional.value()': ({ value }: Maybe) => (value === undefined ? fail('optional.none() dereference') : value),
  'list.first()': (list: List) => new Maybe(list[0]),
  'list.last()': (list: List) => new Maybe(list.at(-1)),
};

const OTHERS: Overloads = {
  ...TEXT_FUNCTIONS,
  ...MEASURES,
  '<(any,any)': (a: unknown, b: unknown) => compare(a, b) < 0,
  '<=(any,any)': (a: unknown, b: unknown) => compare(a, b) <= 0,
  '>(any,any)': (a: unknown, b: unknown) => compare(a, b) > 0,
  '>=(any,any)': (a: unknown, b: unknown) => compare(a, b) >= 0,
  'int(uint)': (value: bigint) => operate('int(a)', [`${value}`]),
  'int(double)': (value: number) => (Math.abs(value) < 2 ** 63 ? BigInt(Math.trunc(value)) : fail('integer overflow')),
  'type(optional)': foreignType,
  'type(quantity)': foreignType,
  'type(duration)': foreignType,
  'optional.ofNonZeroValue(any)': (value: unknown) => new Maybe(isZero(value) ? undefined : value),

  'list.isSorted()': ofItems('isSorted', ORDERED, (list) =>
    list.every((item, index) => index === 0 || order(list[index - 1], item) <= 0),
  ),
  'list.sum()': ofItems('sum', /^(int|uint|double|duration)$/, (list) =>
    list.length > 0 ? list.reduce((a, b) => call('+', [a, b])) : 0n,
  ),
  'list.min()': extreme('min', -1),
  'list.max()': extreme('max', 1),
  'list.indexOf(any)': (list: List, item: unknown) => BigInt(list.findIndex((each) => equals(each, item))),
  'list.lastIndexOf(any)': (list: List, item: unknown) => BigInt(list.findLastIndex((each) => equals(each, item))),

  'sets.contains(list,list)': holdsAll,
  'sets.equivalent(list,list)': (a: List, b: List) => holdsAll(a, b) && holdsAll(b, a),
  'sets.intersects(list,list)': (a: List, b: List) => a.some((item) => holds(b, item)),
};

/** The library's own, as `name/arguments`. A method's name starts with a dot, and its receiver counts. */
const STANDARD = new Set([
  ...['bool', 'bytes', 'double', 'int', 'size', 'string', 'type', 'uint'].map((name) => `${name}/1`),
  ...['.size/1', '.contains/2', '.startsWith/2', '.endsWith/2'],
]);

interface Overload {
  readonly types: readonly string[];
  readonly run: (...values: never[]) => unknown;
  readonly isSparing: boolean;
}

const overloads = new Map<string, Overload[]>();
for (const [signature, run] of Object.entries({ ...SPARING, ...OTHERS })) {
  const [head = '', parameters = ''] = signature.split(/[()]/);
  const [, receiver, method] = /^(string|list|map|quantity|duration|optional(?!\.(?:of|none)))(\..*)/.exec(head) ?? [];
  const types = [receiver ?? '', ...parameters.split(',')].filter(Boolean);
  const key = `${method ?? head}/${types.length}`;
  overloads.set(key, [...(overloads.get(key) ?? []), { types, run, isSparing: signature in SPARING }]);
}

export function hasFunction(name: string, count: number): boolean {
  return overloads.has(`${name}/${count}`) || STANDARD.has(`${name}/${count}`);
}

/** Applies an operator, a function or a `.method` to values. */
export function call(name: string, values: List): unknown {
  const key = `${name}/${values.length}`;
  const given = values.map(typeName);
  const own = overloads.get(key)?.find(({ types }) => types.every((type, at) => type === 'any' || type === given[at]));
  const [first, second] = values;
  if (name.startsWith('sets.') && isList(first) && isList(second) && first.length * second.length > MOST_STEPS)
    throw new TooCostly();
  if (!own?.isSparing) needWhole(values);
  if (own) return own.run(...(values as never[]));
  if (!/\w/.test(name)) return operate(values.length === 1 ? `${name}a` : `a ${name} b`, values);
  if (!STANDARD.has(key)) fail(`no such overload: ${name.replace(/^\./, '')}(${given.join(', ')})`);
  return operate(name.startsWith('.') ? `a${name}(${values.length > 1 ? 'b' : ''})` : `${name}(a)`, values);
}
