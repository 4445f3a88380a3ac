import type { Code } from '../../../base/diagnostics/diagnostic.js';
import { listed } from '../../../base/diagnostics/wording.js';
import { budgetGaps as gapsOf } from '../../../karpenter/budget-gaps.js';
import { possibleReasons } from '../../../karpenter/budgets.js';
import { has } from '../../../karpenter/features.js';
import { isSwitchedOn } from '../controller-switches.js';
import type { Rule, RuleContext } from '../rule.js';

export const codes = {
  budgetGap: {
    name: 'budget-gap',
    severity: 'warning',
    summary: "A pool's budgets leave some hours or reasons uncovered, and then any number of nodes may go at once.",
  },
} as const satisfies Record<string, Code>;

/** Whether the controller repairs nodes, and does so within budgets. */
function pacesRepairs({ version, controller: { value } }: RuleContext): boolean {
  return has(version, 'pacedRepair') && isSwitchedOn(value, 'nodeRepair') && !isSwitchedOn(value, 'legacyNodeRepair');
}

export const budgetGaps: Rule = {
  codes,
  pool(pool, context, report) {
    const { spec, metadata } = pool.value;
    const budgets = spec.disruption?.budgets;
    if (!budgets) return;
    const possible = possibleReasons(spec).concat(pacesRepairs(context) ? ['Unhealthy'] : []);
    const times = JSON.stringify(budgets, ['reasons', 'schedule', 'duration']);
    const gaps = context.catalog.remember(`budget gaps ${possible.join()} ${times}`, () => gapsOf(budgets, possible));
    if (gaps.length === 0) return;
    const described = gaps.map(({ reasons, hours, variesByWeek }) => {
      const zone = hours === 'at all times' ? '' : ` (UTC${variesByWeek ? ', in some weeks' : ''})`;
      return `${listed(reasons)} ${zone ? 'on ' : ''}${hours}${zone}`;
    });
    report(codes.budgetGap, {
      ...pool.locate(['spec', 'disruption', 'budgets'], 'key'),
      message: `No budget covers ${described.join(', nor ')}. Then all nodes of the pool "${metadata.name}" may go at once.`,
      fix: 'Add a budget with no schedule and no reasons, such as {nodes: 10%}. Your list replaces that default. Where you want no limit, say so with {nodes: 100%}.',
    });
  },
};
