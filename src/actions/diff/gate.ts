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

function nameOf({ name, environment, source }: PoolImpact): string {
  return [`"${name}"`, environment, source].filter(Boolean).join(' in ');
}

export function gateErrors({ pools, unread = [] }: FleetImpact, failOn: readonly Impact[] = []): Diagnostic[] {
  return IMPACTS.filter((impact) => failOn.includes(impact)).flatMap((impact) => {
    const names = pools.filter((pool) => hasImpact(pool, impact)).map(nameOf);
    const error = (subject: string): Diagnostic =>
      diagnostic(codes.failOn, { message: `${subject} the impact "${impact}", which --fail-on names.` });
    if (names.length === 1) return error(`The pool ${names[0]} has`);
    if (names.length > 1) return error(`The pools ${listed(names, 'and', 6)} have`);
    // A file that was not read may hold pools that are in no list.
    return impact === 'unknown' && unread[0] ? error(`The change to ${unread[0].file} has`) : [];
  });
}
