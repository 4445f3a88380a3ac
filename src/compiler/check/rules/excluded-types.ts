import type { TypeSet } from '../../../catalog/catalog.js';
import type { InstanceType } from '../../../catalog/instance-type.js';
import { labelIndex } from '../../../catalog/match.js';
import { capacity } from '../../../catalog/resources.js';
import type { Code } from '../../../base/diagnostics/diagnostic.js';
import { listed } from '../../../base/diagnostics/wording.js';
import { ifKnown } from '../../../base/gaps.js';
import { getKey } from '../../../base/tree.js';
import { allows } from '../../../karpenter/constraint.js';
import { LABEL } from '../../../karpenter/labels.js';
import { amountsOf, describeAmounts } from '../../../karpenter/pods/requests.js';
import type { NodePool } from '../../../karpenter/types.js';
import { conditionsOf, listedValues, type PoolCondition, type ListedValue } from '../conditions.js';
import type { Rule, RuleContext } from '../rule.js';
import { isUsers } from '../sites.js';

export const codes = {
  excludedInstanceType: {
    name: 'excluded-instance-type',
    severity: 'warning',
    summary: 'A pool lists a type, family or category that another requirement, its class or its limits exclude.',
  },
} as const satisfies Record<string, Code>;

/** The first condition that leaves none of some types, or else those that do so together. */
function causeOf(types: bigint, conditions: readonly PoolCondition[]): string {
  const alone = conditions.find((each) => (each.types & types) === 0n);
  const causes = alone ? [alone] : conditions.filter((each) => (each.types & types) !== types);
  return listed(causes.map(({ description }) => description));
}

/** The limits that even one node of each of some types exceeds. Nothing where one of the types is within all. */
function exceededLimits(types: TypeSet, pool: NodePool, { catalog, launchOf }: RuleContext): string | undefined {
  const limits = [...amountsOf(pool.spec.limits)];
  const { settings } = launchOf(pool);
  const exceededBy = (type: InstanceType): typeof limits =>
    limits.filter(([resource, limit]) => (getKey(capacity(type, settings), resource) ?? 0) > limit);
  const sample = catalog.first(types);
  if (!sample || exceededBy(sample).length === 0) return undefined;
  const exceeded = catalog.list(types).map(exceededBy);
  if (exceeded.some((each) => each.length === 0)) return undefined;
  const causes = limits.filter((limit) => exceeded.some((each) => each.includes(limit)));
  // A limit that leaves no type at all is a pause, or has a diagnostic of its own.
  const all = catalog.list(launchOf(pool).types).map(exceededBy);
  if (causes.some((limit) => all.every((each) => each.includes(limit)))) return undefined;
  return `its ${causes.length > 1 ? 'limits' : 'limit'} of ${describeAmounts(causes)}, which one such node exceeds`;
}

const NAMES: readonly string[] = [LABEL.instanceType, LABEL.family];

export const excludedTypes: Rule = {
  codes,
  pool(pool, context, report) {
    const { requirements, settings, types } = context.launchOf(pool.value);
    if (types === 0n) return;
    let conditions: PoolCondition[] | undefined;
    const byCause = new Map<string, ListedValue[]>();
    const values = listedValues(pool, (key) => NAMES.includes(key) || key === LABEL.category);
    // Beside a list of types or families, a wider list of categories only repeats it.
    // What a placement group does to a category has a diagnostic of its own.
    const skipsCategories =
      settings.placementStrategy !== undefined ||
      values.some(({ key, operator }) => operator === 'In' && NAMES.includes(key));
    for (const each of values) {
      const own = requirements.get(each.label);
      // To take a name out again with NotIn is no accident.
      if (each.operator !== 'In' || !own || !allows(own, each.value)) continue;
      const named = labelIndex(context.catalog, each.label, settings)?.get(each.value);
      if (named === undefined || (skipsCategories && each.key === LABEL.category)) continue;
      const cause =
        (named & types) === 0n
          ? causeOf(named, (conditions ??= conditionsOf(pool, context)))
          : ifKnown(() => exceededLimits(named & types, pool.value, context));
      if (cause === undefined || (each.key === LABEL.category && !isUsers(each.site()))) continue;
      if (!byCause.get(cause)?.push(each)) byCause.set(cause, [each]);
    }
    for (const [cause, lost] of byCause) {
      const names = lost.map(({ key, value }) => (key === LABEL.category ? `the category ${value}` : value));
      const it = names.length === 1 ? 'it' : 'them';
      report(codes.excludedInstanceType, {
        ...lost[0]?.site(),
        message: `The pool "${pool.value.metadata.name}" lists ${listed(names, 'and', 6)} but never launches ${it}, because of ${cause}.`,
        fix: `Remove ${it} from the list, or loosen that condition.`,
      });
    }
  },
};
