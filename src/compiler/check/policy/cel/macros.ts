// CEL's macros, which bind a variable to each member of a list or a map.

import { logical, truth } from './logic.js';
import { fail, isCelMap, isList, listOf, Maybe, placeOf, typeName, type Traced } from './values.js';

/** One member, with the macro's variables bound to it. */
interface Turn {
  readonly key: unknown;
  /** What a single variable stands for: a list's item or a map's key. */
  readonly item: Traced;
  /** Evaluates one of the macro's expressions. -1 is the last. */
  readonly run: (index: number) => Traced;
}

export interface Macro {
  /** How many of its first arguments name variables. */
  readonly variables: 1 | 2;
  readonly result: (turns: readonly Turn[], range: Traced) => Traced;
}

function quantifier(decisive: boolean): Macro['result'] {
  return (turns, range) => {
    const { value, at } = logical(
      decisive,
      turns.map((turn) => () => turn.run(0)),
    );
    return { value, at: value === decisive ? (at ?? range.at) : range.at };
  };
}

const kept = (turns: readonly Turn[]): Turn[] => turns.filter((turn) => truth(turn.run(0)));
const derived =
  (derive: (turns: readonly Turn[]) => unknown): Macro['result'] =>
  (turns, { at }) => ({ value: derive(turns), at });
const filtered =
  (result: Macro['result']): Macro['result'] =>
  (turns, range) =>
    result(kept(turns), range);

function mergedEntries(turns: readonly Turn[]): unknown {
  const entries = turns.flatMap(({ run }) => {
    const { value } = run(-1);
    return isCelMap(value) ? [...value] : fail('no such overload: transformMapEntry needs a map');
  });
  const map = new Map(entries);
  return map.size === entries.length ? map : fail('insert failed: a key already exists');
}

const existsOne = derived((turns) => kept(turns).length === 1);
const toList = derived((turns) => listOf(turns.map(({ run }) => run(-1))));
const toMap = derived((turns) => new Map(turns.map(({ key, run }) => [key, run(-1).value])));

const one = (result: Macro['result']): Macro => ({ variables: 1, result });
const two = (result: Macro['result']): Macro => ({ variables: 2, result });

/** By `name/arguments`. */
export const MACROS: ReadonlyMap<string, Macro> = new Map([
  ['all/2', one(quantifier(false))],
  ['all/3', two(quantifier(false))],
  ['exists/2', one(quantifier(true))],
  ['exists/3', two(quantifier(true))],
  ['exists_one/2', one(existsOne)],
  ['exists_one/3', two(existsOne)],
  ['existsOne/3', two(existsOne)],
  ['filter/2', one(derived((turns) => listOf(kept(turns).map(({ item }) => item))))],
  ['map/2', one(toList)],
  ['map/3', one(filtered(toList))],
  ['transformList/3', two(toList)],
  ['transformList/4', two(filtered(toList))],
  ['transformMap/3', two(toMap)],
  ['transformMap/4', two(filtered(toMap))],
  ['transformMapEntry/3', two(derived(mergedEntries))],
  ['transformMapEntry/4', two(filtered(derived(mergedEntries)))],
  ['optMap/2', one(derived(([turn]) => new Maybe(turn?.run(0).value)))],
  ['optFlatMap/2', one(derived(([turn]) => (turn ? turn.run(0).value : new Maybe())))],
]);

/** The key and the value of each member. An optional has one member or none. */
export function membersOf({ value, at }: Traced, ofOptional: boolean): [key: Traced, value: Traced][] {
  if (ofOptional && value instanceof Maybe)
    return value.value === undefined ? [] : [[{ value: 0n }, { value: value.value, at }]];
  if (ofOptional || (!isList(value) && !isCelMap(value))) fail(`no such overload: a range of ${typeName(value)}`, at);
  const entries = isList(value) ? value.map((item, index) => [BigInt(index), item]) : [...value];
  return entries.map(([key, item]) => {
    const place = placeOf(value, key) ?? at;
    return [
      { value: key, at: place },
      { value: item, at: place },
    ];
  });
}
