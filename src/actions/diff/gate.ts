// `--fail-on`: the impacts that fail a comparison.

import type { FleetImpact, Impact, PoolImpact } from '../../analysis/impact/types.js';
import { diagnostic, type Diagnostic } from '../../base/diagnostics/diagnostic.js';
import { didYouMean, listed } from '../../base/diagnostics/wording.js';
import { codes, misuse } from '../codes.js';

export const IMPACTS: readonly Impact[] = ['deleted', 'all', 'unknown', 'some', 'created', 'none'];

/** A misspelt impact would be a gate that never closes. */
export function checkImpacts(names: readonly string[] = []): void {
  const wrong = names.find((name) => !IMPACTS.some((impact) => impact === name));
  if (wrong === undefined) return;
  throw misuse(
    `--fail-on takes impacts, and "${wrong}" is not one.`,
    didYouMean(wrong, IMPACTS) ?? `Choose from ${listed(IMPACTS)}.`,
  );
}

/** What is unknown may be worse than a replacement, so a pool's `all` does not hide it. */
function hasImpact({ impact, causes }: PoolImpact, wanted: Impact): boolean {
  if (impact === wanted) return true;
  return wanted === 'unknown' && impact === 'all' && causes.some((cause) => cause.impact === 'unknown');
}

export function gateErrors({ pools }: FleetImpact, failOn: readonly Impact[] = []): Diagnostic[] {
  return IMPACTS.filter((impact) => failOn.includes(impact)).flatMap((impact) => {
    const names = pools
      .filter((pool) => hasImpact(pool, impact))
      .map(({ name, environment }) => (environment ? `"${name}" in ${environment}` : `"${name}"`));
    if (names.length === 0) return [];
    const subject = names.length === 1 ? `The pool ${names[0]} has` : `The pools ${listed(names, 'and', 6)} have`;
    return [diagnostic(codes.failOn, { message: `${subject} the impact "${impact}", which --fail-on names.` })];
  });
}
