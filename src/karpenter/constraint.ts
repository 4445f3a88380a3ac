import { listed } from '../base/diagnostics/wording.js';
import { byText } from '../base/tree.js';
import { getKey } from '../base/tree.js';
import type { Operator } from './types.js';

/**
 * What the requirements on one label allow: the listed values, or all but the listed ones. This is Karpenter's own
 * model, with its one surprise: the empty set means "the label is absent", also where two lists have nothing in common.
 */
export interface Constraint {
  /** Whether `values` lists what is refused. */
  readonly complement: boolean;
  readonly values: ReadonlySet<string>;
  /** Inclusive bounds, which only a complement has. Where there is one, a value must be an integer. */
  readonly min?: number | undefined;
  readonly max?: number | undefined;
  readonly minValues?: number | undefined;
}

const NO_VALUES: ReadonlySet<string> = new Set();

function integer(text: string | undefined): number | undefined {
  return text !== undefined && /^[+-]?\d+$/.test(text) ? Number(text) : undefined;
}

export function constraintOf(operator: Operator, values: readonly string[] = [], minValues?: number): Constraint {
  if (operator === 'In' || operator === 'NotIn') {
    return { complement: operator === 'NotIn', values: new Set(values), minValues };
  }
  const bound = integer(values[0]) ?? 0;
  const min = getKey({ Gt: bound + 1, Gte: bound }, operator);
  const max = getKey({ Lt: bound - 1, Lte: bound }, operator);
  return { complement: operator !== 'DoesNotExist', values: NO_VALUES, min, max, minValues };
}

function isBounded({ min, max }: Pick<Constraint, 'min' | 'max'>): boolean {
  return min !== undefined || max !== undefined;
}

function withinBounds(bounds: Pick<Constraint, 'min' | 'max'>, value: string): boolean {
  if (!isBounded(bounds)) return true;
  const number = integer(value);
  return number !== undefined && number >= (bounds.min ?? -Infinity) && number <= (bounds.max ?? Infinity);
}

/** Whether a label's value passes. `undefined` is a missing label, which passes only `NotIn` and `DoesNotExist`. */
export function allows(constraint: Constraint, value: string | undefined): boolean {
  const { complement, values } = constraint;
  if (value === undefined) return complement === values.size > 0;
  return complement !== values.has(value) && withinBounds(constraint, value);
}

/** Whether no value passes, so that only a missing label does. */
export function isEmpty({ complement, values }: Constraint): boolean {
  return !complement && values.size === 0;
}

function either(pick: (a: number, b: number) => number, a?: number, b?: number): number | undefined {
  return a === undefined || b === undefined ? (a ?? b) : pick(a, b);
}

export function intersect(a: Constraint, b: Constraint): Constraint {
  const minValues = either(Math.max, a.minValues, b.minValues);
  if (!a.complement || !b.complement) {
    const [list, other] = a.complement ? [b, a] : [a, b];
    return { complement: false, values: new Set([...list.values].filter((value) => allows(other, value))), minValues };
  }
  const bounds = { min: either(Math.max, a.min, b.min), max: either(Math.min, a.max, b.max) };
  if ((bounds.min ?? -Infinity) > (bounds.max ?? Infinity)) return { complement: false, values: NO_VALUES, minValues };
  const values = new Set([...a.values, ...b.values].filter((value) => withinBounds(bounds, value)));
  return { complement: true, values, ...bounds, minValues };
}

/** Whether one node could pass both: by a common value, or by lacking the label. */
export function overlaps(a: Constraint, b: Constraint): boolean {
  if (allows(a, undefined) && allows(b, undefined)) return true;
  if (a.complement && b.complement) return !isEmpty(intersect(a, b));
  const [list, other] = a.complement ? [b, a] : [a, b];
  for (const value of list.values) if (allows(other, value)) return true;
  return false;
}

/** Whether a complement allows an integer from `from` to `to`. A run longer than its list always holds one. */
function allowsInteger(constraint: Constraint, from: number, to: number, besides = NO_VALUES): boolean {
  const low = Math.max(from, constraint.min ?? -Infinity);
  const high = Math.min(to, constraint.max ?? Infinity);
  if (high - low >= constraint.values.size + besides.size) return true;
  for (let step = 0; step <= high - low; step++) {
    if (!constraint.values.has(String(low + step)) && !besides.has(String(low + step))) return true;
  }
  return false;
}

/** Whether `outer` allows every value that `inner` does, and a missing label if `inner` does. */
export function isSubset(inner: Constraint, outer: Constraint): boolean {
  if (allows(inner, undefined) && !allows(outer, undefined)) return false;
  if (!inner.complement) return [...inner.values].every((value) => allows(outer, value));
  if (!outer.complement) return isBounded(inner) && !allowsInteger(inner, -Infinity, Infinity, outer.values);
  if ([...outer.values].some((value) => allows(inner, value))) return false;
  if (!isBounded(inner)) return !isBounded(outer);
  const below = outer.min !== undefined && allowsInteger(inner, -Infinity, outer.min - 1);
  const above = outer.max !== undefined && allowsInteger(inner, outer.max + 1, Infinity);
  return !below && !above;
}

/** The same text for constraints that are written alike up to order, for caches. It leaves out `minValues`. */
export function constraintId({ complement, values, min, max }: Constraint): string {
  return JSON.stringify([complement, min, max, ...[...values].sort(byText)]);
}

/** For a message: `c, m or r`, `at least 3, but not 5`, `any value`, `absent`. */
export function describeConstraint({ complement, values, min, max }: Constraint): string {
  const list = listed([...values], 'or', 6);
  if (!complement) return values.size > 0 ? list : 'absent';
  const bounds = [...(min === undefined ? [] : [`at least ${min}`]), ...(max === undefined ? [] : [`at most ${max}`])];
  if (values.size === 0) return listed(bounds) || 'any value';
  return bounds.length > 0 ? `${listed(bounds)}, but not ${list}` : `not ${list}`;
}
