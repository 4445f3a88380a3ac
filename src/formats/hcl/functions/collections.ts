import { asBool, asInteger, asItems, asMapping, asString, commonType, convert } from '../language/convert.js';
import { invalid } from '../language/errors.js';
import { distinctValues, equalValues, typeKey, typeOf, valueKey } from '../language/types.js';
import { unify } from '../language/unify.js';
import {
  ANY,
  BOOL,
  bool,
  checkCount,
  childrenOf,
  isMapping,
  isSequence,
  mapping,
  NULL,
  number,
  sequence,
  STRING,
  string,
  stringList,
  unknown,
  type HclValue,
  type Sequence,
  type Type,
} from '../language/value.js';
import { fixed, shallow, variadic, type Definitions } from './definition.js';
import { characters } from './strings.js';

function asCollection(kind: 'list' | 'set', value: HclValue, element: Type = ANY): Sequence {
  asItems(value);
  return convert(value, { kind, element }) as Sequence;
}

/** A list or a tuple: a set has no positions. */
function asOrdered(value: HclValue): Sequence {
  if (value.kind !== 'list' && value.kind !== 'tuple') throw invalid('This must be a list or a tuple.');
  return value;
}

/** Other items, in a tuple for a tuple and in a list for a list or a set. */
function like(source: HclValue, items: readonly HclValue[]): HclValue {
  return source.kind === 'list' || source.kind === 'set'
    ? sequence('list', items, source.element)
    : sequence('tuple', items);
}

function concat(...args: HclValue[]): HclValue {
  const lists = args.map(asOrdered);
  checkCount(lists.reduce((sum, { items }) => sum + items.length, 0));
  const joined = sequence(
    'tuple',
    lists.flatMap(({ items }) => items),
  );
  const type = lists.every(({ kind }) => kind === 'list') ? unify(lists.map(typeOf)) : undefined;
  return type ? convert(joined, type) : joined;
}

function merge(...args: HclValue[]): HclValue {
  const maps = args.filter(({ kind }) => kind !== 'null').map(asMapping);
  checkCount(maps.reduce((sum, { entries }) => sum + entries.size, 0));
  const entries = maps.flatMap((map) => [...map.entries]);
  const [first] = maps;
  const staysMap = first?.kind === 'map' && args.every((each) => typeKey(typeOf(each)) === typeKey(typeOf(first)));
  return staysMap ? mapping('map', entries, first.element) : mapping('object', entries);
}

function lookup(source: HclValue, key: HclValue, fallback?: HclValue): HclValue {
  const map = asMapping(source);
  const otherwise = fallback && map.kind === 'map' ? convert(fallback, map.element) : fallback;
  const found = map.entries.get(asString(key)) ?? otherwise;
  if (!found) throw invalid('The map has no such key, and there is no default.');
  return found;
}

function flatten(list: HclValue): HclValue {
  const leaves = (value: HclValue): readonly HclValue[] =>
    isSequence(value)
      ? value.items.flatMap(leaves).map((leaf) => (value.sensitive ? { ...leaf, sensitive: true } : leaf))
      : [value];
  const items = asItems(list).flatMap(leaves);
  return items.some(({ kind }) => kind === 'unknown') ? unknown(items) : sequence('tuple', items);
}

function coalesce(...args: HclValue[]): HclValue {
  const type = unify(args.map(typeOf));
  if (!type) throw invalid('The arguments have no type in common.');
  const found = args
    .map((each) => convert(each, type))
    .find((each) => each.kind !== 'null' && !(each.kind === 'string' && each.value === ''));
  if (!found) throw invalid('Every argument is null or empty.');
  return found;
}

function coalesceList(...args: HclValue[]): HclValue {
  const found = args
    .filter(({ kind }) => kind !== 'null')
    .map(asOrdered)
    .find(({ items }) => items.length > 0);
  if (!found) throw invalid('Every argument is null or empty.');
  return found;
}

function element(list: HclValue, index: HclValue): HclValue {
  const { items } = asOrdered(list);
  const found = items.at(asInteger(index) % items.length);
  if (!found) throw invalid('The list is empty.');
  return found;
}

function contains(list: HclValue, value: HclValue): HclValue {
  if (value.kind === 'null') throw invalid('The value must not be null.');
  return bool(asItems(list).some((item) => equalValues(item, value)));
}

function indexOf(list: HclValue, value: HclValue): HclValue {
  const index = asOrdered(list).items.findIndex((item) => equalValues(item, value));
  if (index < 0) throw invalid('The list does not hold that value.');
  return number(index);
}

function slice(list: HclValue, from: HclValue, to: HclValue): HclValue {
  const { items } = asOrdered(list);
  const start = asInteger(from);
  const end = asInteger(to);
  if (start < 0 || start > end || end > items.length) throw invalid('The range is outside the list.');
  return like(list, items.slice(start, end));
}

function chunkList(source: HclValue, length: HclValue): HclValue {
  const list = asCollection('list', source);
  if (asInteger(length) < 0) throw invalid('The size must not be negative.');
  const size = asInteger(length) || list.items.length || 1;
  const chunks = Array.from({ length: Math.ceil(list.items.length / size) }, (_, index) =>
    like(list, list.items.slice(index * size, (index + 1) * size)),
  );
  return sequence('list', chunks, typeOf(list));
}

function zipMap(keys: HclValue, values: HclValue): HclValue {
  const names = asItems(keys);
  const list = asOrdered(values);
  if (names.some(({ kind }) => kind === 'unknown')) return unknown([keys, values]);
  if (names.length !== list.items.length) throw invalid('The two lists differ in length.');
  const entries = names.map((name, index) => [asString(name), list.items[index] ?? NULL] as const);
  return mapping(list.kind === 'list' ? 'map' : 'object', entries, list.element);
}

function one(list: HclValue): HclValue {
  const [first = NULL, second] = asItems(list);
  if (second) throw invalid('The list has more than one element.');
  return first;
}

/** A function of sets, after their elements are given one type. */
function onSets(combine: (sets: (readonly HclValue[])[]) => readonly HclValue[]): (...args: HclValue[]) => HclValue {
  return (...args) => {
    const sets = args.map((each) => asCollection('set', each));
    const type = commonType(sets);
    return convert(sequence('tuple', combine(sets.map((set) => asItems(convert(set, type))))), type);
  };
}

function filterBy(keep: (found: boolean) => boolean): (sets: (readonly HclValue[])[]) => HclValue[] {
  return ([first = [], ...others]) => {
    const keys = others.map((set) => new Set(set.map(valueKey)));
    return first.filter((item) => keys.every((set) => keep(set.has(valueKey(item)))));
  };
}

function setProduct(...args: HclValue[]): HclValue {
  const lists = args.map((each) => asCollection('list', each));
  checkCount(lists.reduce((product, { items }) => product * Math.max(1, items.length), lists.length));
  const rows = lists.reduce<HclValue[][]>(
    (made, { items }) => made.flatMap((row) => items.map((item) => [...row, item])),
    [[]],
  );
  const product = sequence(
    'list',
    rows.map((row) => sequence('tuple', row)),
    { kind: 'tuple', elements: lists.map((list) => list.element) },
  );
  return args.some(({ kind }) => kind === 'set') ? asCollection('set', product) : product;
}

function transpose(source: HclValue): HclValue {
  const groups = new Map<string, string[]>();
  for (const [key, list] of asMapping(source).entries) {
    for (const name of asItems(list).map(asString)) groups.set(name, [...(groups.get(name) ?? []), key]);
  }
  return mapping(
    'map',
    [...groups].map(([name, keys]) => [name, stringList(keys)]),
    { kind: 'list', element: STRING },
  );
}

function length(value: HclValue): HclValue {
  if (value.kind === 'string') return number(characters(value.value).length);
  return number(isMapping(value) ? value.entries.size : asItems(value).length);
}

const truths = (list: HclValue): boolean[] =>
  asCollection('list', list, BOOL).items.map((item) => item.kind !== 'null' && asBool(item));

export const collectionFunctions: Definitions = {
  alltrue: fixed((list) => bool(truths(list).every(Boolean))),
  anytrue: fixed((list) => bool(truths(list).some(Boolean))),
  chunklist: fixed(chunkList),
  coalesce: shallow(variadic(1, coalesce)),
  coalescelist: shallow(variadic(1, coalesceList)),
  compact: fixed((list) =>
    sequence(
      'list',
      asCollection('list', list, STRING).items.filter((item) => item.kind === 'string' && item.value !== ''),
      STRING,
    ),
  ),
  concat: shallow(variadic(1, concat)),
  contains: fixed(contains),
  distinct: fixed((source) => {
    const list = asCollection('list', source);
    return like(list, distinctValues(list.items));
  }),
  element: shallow(fixed(element)),
  flatten: shallow(fixed(flatten)),
  index: fixed(indexOf),
  keys: shallow(
    fixed((map) => {
      const names = [...asMapping(map).entries.keys()];
      return map.kind === 'map'
        ? stringList(names)
        : sequence(
            'tuple',
            names.map((name) => string(name)),
          );
    }),
  ),
  length: shallow(fixed(length)),
  lookup: shallow(variadic(2, lookup, 3)),
  merge: shallow(variadic(0, merge)),
  one: shallow(fixed(one)),
  reverse: shallow(fixed((list) => like(list, asItems(list).toReversed()))),
  setintersection: variadic(1, onSets(filterBy((found) => found))),
  setproduct: variadic(2, setProduct),
  setsubtract: variadic(2, onSets(filterBy((found) => !found)), 2),
  setunion: variadic(
    1,
    onSets((sets) => sets.flat()),
  ),
  slice: shallow(fixed(slice)),
  tolist: shallow(fixed((value) => convert(value, { kind: 'list', element: ANY }))),
  tomap: shallow(fixed((value) => convert(value, { kind: 'map', element: ANY }))),
  toset: fixed((value) => convert(value, { kind: 'set', element: ANY })),
  transpose: fixed(transpose),
  values: shallow(
    fixed((map) => sequence(map.kind === 'map' ? 'list' : 'tuple', childrenOf(map), asMapping(map).element)),
  ),
  zipmap: shallow(fixed(zipMap)),
};
