import type { Code } from '../../diagnostics/diagnostic.js';
import { isZero, limitsFor } from '../../karpenter/budgets.js';
import { toSilence, type Rule } from '../rule.js';
import { isUsers } from '../sites.js';

export const codes = {
  expiryIgnoresBudget: {
    name: 'expiry-ignores-budget',
    severity: 'warning',
    summary: 'A pool has a window in which no node may be replaced, and an expireAfter of your own, which ignores it.',
  },
} as const satisfies Record<string, Code>;

export const expiryInWindow: Rule = {
  codes,
  pool(pool, _context, report) {
    const { template, disruption } = pool.value.spec;
    const { expireAfter } = template.spec;
    if (expireAfter === undefined || expireAfter === 'Never' || !disruption?.budgets) return;
    // A window that stops only consolidation lets nodes be replaced anyway.
    const budget = limitsFor(disruption.budgets, 'Drifted').find((each) => each.window && isZero(each))?.window?.budget;
    const site = budget && pool.locate(['spec', 'template', 'spec', 'expireAfter']);
    if (!site || !isUsers(site)) return;
    report(codes.expiryIgnoresBudget, {
      ...site,
      message: `Expiry ignores budgets, so nodes that reach ${expireAfter} are drained even in the window of zero nodes ("${budget.schedule}" for ${budget.duration}).`,
      fix: `Set expireAfter to Never, and let AMI updates replace nodes within the budgets. To accept it, ${toSilence(codes.expiryIgnoresBudget)}`,
    });
  },
};
