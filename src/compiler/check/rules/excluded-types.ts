import { labelIndex } from '../../../catalog/match.js';
import type { Code } from '../../../base/diagnostics/diagnostic.js';
import { listed } from '../../../base/diagnostics/wording.js';
import { allows } from '../../../karpenter/constraint.js';
import { LABEL } from '../../../karpenter/labels.js';
import { conditionsOf, listedValues, type PoolCondition, type ListedValue } from '../conditions.js';
import type { Rule } from '../rule.js';

export const codes = {
  excludedInstanceType: {
    name: 'excluded-instance-type',
    severity: 'warning',
    summary: 'A pool lists an instance type or family that another of its requirements, or its class, excludes.',
  },
} as const satisfies Record<string, Code>;

/** The first condition that leaves none of some types, or else those that do so together. */
function causeOf(types: bigint, conditions: readonly PoolCondition[]): string {
  const alone = conditions.find((each) => (each.types & types) === 0n);
  const causes = alone ? [alone] : conditions.filter((each) => (each.types & types) !== types);
  return listed(causes.map(({ description }) => description));
}

export const excludedTypes: Rule = {
  codes,
  pool(pool, context, report) {
    const { requirements, settings, types } = context.launchOf(pool.value);
    if (types === 0n) return;
    let conditions: PoolCondition[] | undefined;
    const byCause = new Map<string, ListedValue[]>();
    for (const each of listedValues(pool, (key) => key === LABEL.instanceType || key === LABEL.family)) {
      const own = requirements.get(each.label);
      // To take a name out again with NotIn is no accident.
      if (each.operator !== 'In' || !own || !allows(own, each.value)) continue;
      const named = labelIndex(context.catalog, each.label, settings)?.get(each.value);
      if (named === undefined || (named & types) !== 0n) continue;
      const cause = causeOf(named, (conditions ??= conditionsOf(pool, context)));
      if (!byCause.get(cause)?.push(each)) byCause.set(cause, [each]);
    }
    for (const [cause, values] of byCause) {
      const names = values.map(({ value }) => value);
      const it = names.length === 1 ? 'it' : 'them';
      report(codes.excludedInstanceType, {
        ...values[0]?.site(),
        message: `The pool "${pool.value.metadata.name}" lists ${listed(names, 'and', 6)} but never launches ${it}, because of ${cause}.`,
        fix: `Remove ${it} from the list, or loosen that condition.`,
      });
    }
  },
};
