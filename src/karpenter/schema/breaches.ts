import type { Path } from '../../base/diagnostics/path.js';
import { isUnknownAt, watchingGaps } from '../../base/gaps.js';
import { getPath, isMap, type Value } from '../../base/tree.js';
import { holdsUnknown } from '../../base/unknown.js';
import { knownPart, unknownKey } from './known-part.js';
import type { PreparedSchema } from './plan.js';
import type { Breach, RuleResult } from './schema.js';

function isList(verdict: RuleResult): verdict is readonly RuleResult[] {
  return Array.isArray(verdict);
}

export function breachesOf(verdict: RuleResult): Breach[] {
  if (isList(verdict)) return verdict.flatMap(breachesOf);
  return verdict ? [verdict] : [];
}

/** Whether two paths lead to different items of one list. */
function areApart(a: Path, b: Path): boolean {
  const fork = a.findIndex((step, index) => step !== b[index]);
  return typeof a[fork] === 'number' && typeof b[fork] === 'number';
}

/** The breaches of a rule that stand whatever the unknown values are: it read none, except in a list's other items. */
export function certainBreaches(value: Value, plan: PreparedSchema, check: (value: Value) => RuleResult): Breach[] {
  if (plan.fields && isMap(value) && unknownKey(value)) return [];
  const known = knownPart(value, plan);
  const isAboutUnknown = ({ at = [], part }: Breach): boolean => {
    const item = getPath(value, at.slice(0, 1));
    if (plan.items?.fields && isMap(item) && unknownKey(item)) return true;
    return part === 'key' && getPath(value, at) !== undefined ? holdsUnknown(at) : isUnknownAt(value, at);
  };
  return watchingGaps((read) =>
    breachesOf(check(known)).filter(
      (breach) => !isAboutUnknown(breach) && read.every((path) => areApart(path, breach.at ?? [])),
    ),
  );
}
