// The functions that Kubernetes adds to CEL, and the choice between them and the library's own.

import { parseDuration } from '../../../../karpenter/duration.js';
import { parseQuantity } from '../../../../karpenter/quantity.js';
import { compare, equals, operate } from './library.js';
import { TEXT_FUNCTIONS, type Overloads } from './text.js';
import { Amount, fail, isCelMap, isList, Maybe, needMembers, needWhole, typeName, type CelMap } from './values.js';

type List = readonly unknown[];

const UNIT = 1_000_000_000n;
/** Kubernetes' limit on the cost of one expression. */
export const MOST_STEPS = 1_000_000;

/** Thrown past that limit. No operand outweighs it. */
export class TooCostly extends Error {}

/** Whether Go's parser keeps a quantity in an int64 with no fraction. */
function isSpeltAsInteger(text: string): boolean {
  const [, whole = '', fraction = '', suffix = ''] = /^[+-]?0*(\d*)\.?(\d*)(.*)$/.exec(text) ?? [];
  const digits = Math.max(whole.length, 1) + fraction.length;
  if (suffix.endsWith('i')) return fraction === '' && digits + 3 * 'KMGTPE'.indexOf(suffix.charAt(0)) <= 11;
  const scale = /^[eE]./.test(suffix) ? Number(suffix.slice(1)) : 3 * 'num kMGTPE'.indexOf(suffix || ' ') - 9;
  return digits <= 18 && scale >= fraction.length;
}

function quantity(text: string): Amount {
  const { nanos } = parseQuantity(text) ?? fail('the text is not a quantity');
  return new Amount(nanos, isSpeltAsInteger(text) && BigInt.asIntN(64, nanos / UNIT) === nanos / UNIT);
}

function plus(sign: bigint) {
  return (a: Amount, b: Amount | bigint): Amount => {
    const other = typeof b === 'bigint' ? new Amount(b * UNIT, true) : b;
    return new Amount(a.nanos + sign * other.nanos, a.isInteger && other.isInteger);
  };
}

const signOf = (amount: bigint): bigint => BigInt(Math.sign(Number(amount)));
const holds = (list: List, item: unknown): boolean => list.some((each) => equals(item, each));
const holdsAll = (list: List, items: List): boolean => items.every((item) => holds(list, item));

function extreme(name: string, sign: number) {
  return (list: List): unknown =>
    list.length > 0 ? list.reduce((a, b) => (compare(b, a) === sign ? b : a)) : fail(`${name} called on empty list`);
}

function size(value: List | CelMap): bigint {
  needMembers(value);
  return BigInt(isList(value) ? value.length : value.size);
}

function isZero(value: unknown): boolean {
  return isList(value) || isCelMap(value) ? size(value) === 0n : !value;
}

function slice(list: List, start: bigint, end: bigint): List {
  if (start < 0 || start > end || end > list.length) fail(`cannot slice(${start}, ${end})`);
  return list.slice(Number(start), Number(end));
}

/** These look at no more of their arguments than they must, so an unknown value elsewhere does not stop them. */
const SPARING: Overloads = {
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
  'optional.ofNonZeroValue(any)': (value: unknown) => new Maybe(isZero(value) ? undefined : value),
  'duration(string)': (text: string) =>
    operate('duration(a)', [`${parseDuration(text) ?? fail("type conversion error from 'string' to a duration")}ns`]),
  'string(object)': (value: object) =>
    value instanceof Date
      ? value.toISOString().replace(/\.?0*Z$/, 'Z')
      : 'nanos' in value
        ? (value as { toString(): string }).toString()
        : operate('string(a)', [value]),

  'quantity(string)': quantity,
  'isQuantity(string)': (text: string) => parseQuantity(text) !== undefined,
  'sign(quantity)': ({ nanos }: Amount) => signOf(nanos),
  'quantity.isGreaterThan(quantity)': (a: Amount, b: Amount) => a.nanos > b.nanos,
  'quantity.isLessThan(quantity)': (a: Amount, b: Amount) => a.nanos < b.nanos,
  'quantity.compareTo(quantity)': (a: Amount, b: Amount) => signOf(a.nanos - b.nanos),
  'quantity.isInteger()': ({ isInteger }: Amount) => isInteger,
  'quantity.asInteger()': (a: Amount) => (a.isInteger ? a.nanos / UNIT : fail('cannot convert value to integer')),
  'quantity.asApproximateFloat()': ({ nanos }: Amount) => Number(`${nanos}e-9`),
  'quantity.add(quantity)': plus(1n),
  'quantity.add(int)': plus(1n),
  'quantity.sub(quantity)': plus(-1n),
  'quantity.sub(int)': plus(-1n),

  'list.isSorted()': (list: List) => list.every((item, index) => index === 0 || compare(list[index - 1], item) <= 0),
  'list.sum()': (list: List) => (list.length > 0 ? list.reduce((a, b) => operate('a + b', [a, b])) : 0n),
  'list.min()': extreme('min', -1),
  'list.max()': extreme('max', 1),
  'list.indexOf(any)': (list: List, item: unknown) => BigInt(list.findIndex((each) => equals(each, item))),
  'list.lastIndexOf(any)': (list: List, item: unknown) => BigInt(list.findLastIndex((each) => equals(each, item))),
  'list.slice(int,int)': slice,
  'list.flatten()': (list: List) => list.flat(),
  'list.flatten(int)': (list: List, depth: bigint) =>
    depth < 0 ? fail('level must be non-negative') : list.flat(Number(depth)),
  'list.distinct()': (list: List) => list.filter((item, at) => list.findIndex((each) => equals(each, item)) === at),
  'list.reverse()': (list: List) => list.toReversed(),
  'list.sort()': (list: List) => list.toSorted(compare),
  'lists.range(int)': (length: bigint) =>
    Array.from({ length: Math.min(Number(length), MOST_STEPS) }, (_, index) => BigInt(index)),

  'sets.contains(list,list)': holdsAll,
  'sets.equivalent(list,list)': (a: List, b: List) => holdsAll(a, b) && holdsAll(b, a),
  'sets.intersects(list,list)': (a: List, b: List) => a.some((item) => holds(b, item)),
};

/** The library's own, as `name/arguments`. A method's name starts with a dot, and its receiver counts. */
const STANDARD = new Set([
  ...['bool', 'bytes', 'double', 'duration', 'int', 'size', 'string', 'timestamp', 'type', 'uint'].map((f) => `${f}/1`),
  ...['.size/1', '.trim/1', '.contains/2', '.startsWith/2', '.endsWith/2'],
  ...'Date DayOfMonth DayOfWeek DayOfYear FullYear Hours Milliseconds Minutes Month Seconds'
    .split(' ')
    .flatMap((part) => [`.get${part}/1`, `.get${part}/2`]),
]);

interface Overload {
  readonly types: readonly string[];
  readonly run: (...values: never[]) => unknown;
  readonly isSparing: boolean;
}

const overloads = new Map<string, Overload[]>();
for (const [signature, run] of Object.entries({ ...SPARING, ...OTHERS })) {
  const [head = '', parameters = ''] = signature.split(/[()]/);
  const [, receiver, method] = /^(string|list|map|quantity|optional(?!\.(?:of|none)))(\..*)/.exec(head) ?? [];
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
  const [first, second = first] = values;
  const comparesPairs = name.startsWith('sets.') || name === '.distinct';
  if (comparesPairs && isList(first) && isList(second) && first.length * second.length > MOST_STEPS)
    throw new TooCostly();
  if (!own?.isSparing) needWhole(values);
  if (own) return own.run(...(values as never[]));
  if (!/\w/.test(name)) return operate(values.length === 1 ? `${name}a` : `a ${name} b`, values);
  if (!STANDARD.has(key)) fail(`no such overload: ${name.replace(/^\./, '')}(${given.join(', ')})`);
  return operate(name.startsWith('.') ? `a${name}(${values.length > 1 ? 'b' : ''})` : `${name}(a)`, values);
}
