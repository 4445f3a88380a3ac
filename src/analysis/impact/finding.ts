import type { Located } from '../../base/diagnostics/origin.js';
import { formatPath, type Path } from '../../base/diagnostics/path.js';
import { getPath, SENSITIVE_PLACEHOLDER, type Value, type ValueMap } from '../../base/tree.js';
import type { Difference, Spot } from './differences.js';
import type { Cause, Impact, NodeClaim } from './types.js';

/** What a rule says of one difference. */
export interface Verdict {
  readonly impact: Impact;
  /** Never quotes a value unless `plainReason` is there too. */
  readonly reason: string;
  /** Takes the place of `reason` where the values are sensitive. */
  readonly plainReason?: string | undefined;
  readonly caution?: boolean | undefined;
  /** Whether it drifts one live node. Nothing where that cannot be told. */
  readonly hits?: ((claim: NodeClaim) => boolean | undefined) | undefined;
  /** Where it removes nodes down to a number, with no budget: that number. */
  readonly keeps?: number | undefined;
}

/** A cause that can still be held against live nodes. */
export type Finding = Cause & Pick<Verdict, 'hits' | 'keeps'>;

/** One object before and after a change. */
export interface Pair<T> {
  readonly id: string;
  readonly before: Located<T>;
  readonly after: Located<T>;
}

export const harmless = (reason: string): Verdict => ({ impact: 'none', reason });
export const cautious = (reason: string): Verdict => ({ impact: 'none', reason, caution: true });
export const unknown = (reason: string): Verdict => ({ impact: 'unknown', reason });

export const BEHIND_PLACEHOLDER: Verdict = {
  impact: 'unknown',
  reason: 'A rendered file holds only a placeholder for this value. Compare the configs to learn whether it changed.',
};

export function differenceAt({ before, after }: Pair<ValueMap>, path: Path): Difference {
  return { before: { value: getPath(before.value, path), path }, after: { value: getPath(after.value, path), path } };
}

/** Whether anything at or below a path came from `set_sensitive`. */
export function holdsSecret(object: Located<ValueMap>, path: Path): boolean {
  const value = getPath(object.value, path);
  if (typeof value !== 'object' || value === null) {
    return value !== undefined && object.locate(path).origin?.sensitive === true;
  }
  const steps = Array.isArray(value) ? [...value.keys()] : Object.keys(value);
  return steps.some((step) => holdsSecret(object, [...path, step]));
}

/**
 * The other side of a secret is a secret too, though nothing may mark it: a live object holds the one before. Items
 * move within a list, so one secret hides all of its list.
 */
function isSecret(pair: Pair<ValueMap>, path: Path): boolean {
  const index = path.findIndex((step) => typeof step === 'number');
  const scope = index < 0 ? path : path.slice(0, index);
  return holdsSecret(pair.before, scope) || holdsSecret(pair.after, scope);
}

/** `precise` is the part of a larger difference whose line the user wants to see. */
export function finding(pair: Pair<ValueMap>, difference: Difference, verdict: Verdict, precise = difference): Finding {
  const { plainReason, ...rest } = verdict;
  const shownSpot = ({ before, after }: Difference): Spot => (after.value === undefined ? before : after);
  const { path } = shownSpot(difference);
  const secret = isSecret(pair, path);
  const shown = ({ value }: Spot): Value | undefined => (secret && value !== undefined ? SENSITIVE_PLACEHOLDER : value);
  const side = precise.after.value === undefined ? 'old' : 'new';
  return {
    ...rest,
    object: pair.id,
    field: formatPath(path),
    old: shown(difference.before),
    new: shown(difference.after),
    reason: (secret ? plainReason : undefined) ?? verdict.reason,
    site: (side === 'old' ? pair.before : pair.after).locate(shownSpot(precise).path),
    side,
  };
}

/** A finding about an object as a whole, which only one side has. */
export function wholeObject(id: string, object: Located<unknown>, side: Cause['side'], verdict: Verdict): Finding {
  const site = object.locate(['metadata', 'name'], 'key');
  return { ...verdict, object: id, field: '', old: undefined, new: undefined, site, side };
}
