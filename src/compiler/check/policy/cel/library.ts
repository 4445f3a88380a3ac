// The CEL library parses, and gives the operators and the standard functions. karpctl walks the tree itself, to learn
// which field decided a result and to carry unknown values.

import { Environment, type ASTNode, type ParseResult } from '@marcbachmann/cel-js';
import { Amount, fail, Span, isCelMap, isList, Maybe, needMembers, needType, needWhole, typeName } from './values.js';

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

/** The value of an int, a uint or a double. */
function numberOf(value: unknown): bigint | number | undefined {
  return /^(int|uint|double)$/.test(typeName(value)) ? (value as bigint | number).valueOf() : undefined;
}

/** Values of different types are unequal, except numbers. */
export function equals(a: unknown, b: unknown): boolean {
  needType(a);
  needType(b);
  const [x, y] = [numberOf(a), numberOf(b)];
  if (x !== undefined && y !== undefined) return x <= y && x >= y;
  if (isList(a) && isList(b)) {
    for (const list of [a, b]) needMembers(list);
    return a.length === b.length && a.every((item, index) => equals(item, b[index]));
  }
  if (isCelMap(a) && isCelMap(b)) {
    for (const map of [a, b]) needMembers(map);
    return a.size === b.size && [...a].every(([key, item]) => b.has(key) && equals(item, b.get(key)));
  }
  if (a instanceof Maybe && b instanceof Maybe) return equals(a.value, b.value);
  if (typeName(a) !== typeName(b)) return false;
  if (a instanceof Amount || a instanceof Span) return a.nanos === (b as Span).nanos;
  if (typeof a === 'string') needWhole([a, b]);
  return a === b || (/^(bytes|type)$/.test(typeName(a)) && operate('a == b', [a, b]) === true);
}

/** The sign of `a - b`, and NaN where one is that. Go orders texts by their bytes. */
export function compare(a: unknown, b: unknown): number {
  const [x, y] = [numberOf(a), numberOf(b)];
  if (x !== undefined && y !== undefined) return x < y ? -1 : x > y ? 1 : x >= y ? 0 : NaN;
  const type = typeName(a) === typeName(b) ? typeName(a) : undefined;
  if (type === 'string' || type === 'bytes') return Buffer.compare(Buffer.from(a as string), Buffer.from(b as string));
  if (type === 'duration') return compare((a as Span).nanos, (b as Span).nanos);
  if (type === 'bool') return Number(a) - Number(b);
  return fail(`no such overload: ${typeName(a)} cannot be compared with ${typeName(b)}`);
}
