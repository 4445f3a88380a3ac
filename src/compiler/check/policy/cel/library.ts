// The CEL library parses, and gives the operators and the standard functions. karpctl walks the tree itself, to learn
// which field decided a result and to carry unknown values.

import { Environment, type ASTNode, type ParseResult } from '@marcbachmann/cel-js';
import { Amount, fail, isCelMap, isList, Maybe, needMembers, needType, needWhole, typeName } from './values.js';

export type CelTree = ASTNode;

const environment = new Environment({ unlistedVariablesAreDyn: true, enableOptionalTypes: true });
const programs = new Map<string, ParseResult>();

export const TYPE_NAMES = ['bool', 'bytes', 'double', 'int', 'list', 'map', 'null_type', 'string', 'type', 'uint'];

function summaryOf(error: unknown): string {
  return String(error instanceof Error ? error.message : error).split('\n')[0] ?? '';
}

/** The tree, or else what is wrong with the syntax. */
export function parse(text: string): CelTree | string {
  try {
    return environment.parse(text).ast;
  } catch (error) {
    return summaryOf(error);
  }
}

/** Evaluates one operation, such as `a < b`, on the values `a`, `b` and `c`. */
export function operate(text: string, [a, b, c]: readonly unknown[]): unknown {
  const program = programs.get(text) ?? environment.parse(text);
  programs.set(text, program);
  try {
    return program({ a, b, c });
  } catch (error) {
    return fail(summaryOf(error).replace(/dyn<(.*?)>/g, '$1'));
  }
}

const isNumber = (value: unknown): value is bigint | number => typeof value === 'bigint' || typeof value === 'number';

/** Values of different types are unequal, except numbers. */
export function equals(a: unknown, b: unknown): boolean {
  needType(a);
  needType(b);
  if (isNumber(a) && isNumber(b)) return a <= b && a >= b;
  if (isList(a) && isList(b)) {
    for (const list of [a, b]) needMembers(list);
    return a.length === b.length && a.every((item, index) => equals(item, b[index]));
  }
  if (isCelMap(a) && isCelMap(b)) {
    for (const map of [a, b]) needMembers(map);
    return a.size === b.size && [...a].every(([key, item]) => b.has(key) && equals(item, b.get(key)));
  }
  if (a instanceof Maybe && b instanceof Maybe) return equals(a.value, b.value);
  if (a instanceof Amount) return b instanceof Amount ? a.nanos === b.nanos : fail('no such overload: quantity ==');
  if (typeof a === 'string' && typeof b === 'string') needWhole([a, b]);
  if (a === b || (typeName(a) !== 'object' && typeName(b) !== 'object')) return a === b;
  // A uint, bytes, a type, a duration or a timestamp. The library refuses most pairs of different types.
  try {
    return operate('a == b', [a, b]) === true;
  } catch {
    return false;
  }
}

export function compare(a: unknown, b: unknown): number {
  return operate('a < b', [a, b]) ? -1 : operate('a > b', [a, b]) ? 1 : 0;
}
