import type { HclHost } from '../language/scope.js';
import type { HclValue } from '../language/value.js';

export interface Definition {
  /** The fewest and the most arguments. */
  readonly arity: readonly [number, number];
  /** It only moves the elements of its arguments around, so they may be unknown, and they keep their own secrecy. */
  readonly shallow?: boolean;
  readonly run: (host: HclHost, ...args: HclValue[]) => HclValue;
}

export type Definitions = Readonly<Record<string, Definition>>;

/** A function that takes as many arguments as `run` declares. */
export function fixed(run: (...args: HclValue[]) => HclValue): Definition {
  return { arity: [run.length, run.length], run: (_, ...args) => run(...args) };
}

export function variadic(fewest: number, run: (...args: HclValue[]) => HclValue, most = Infinity): Definition {
  return { arity: [fewest, most], run: (_, ...args) => run(...args) };
}

export function shallow(definition: Definition): Definition {
  return { ...definition, shallow: true };
}
