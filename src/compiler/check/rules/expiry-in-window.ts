import type { Code } from '../../../base/diagnostics/diagnostic.js';
import { isZero, limitsFor } from '../../../karpenter/budgets.js';
import { toSilence, type Rule } from '../rule.js';
import { isUsers } from '../sites.js';

export const codes = {
  expiryIgnoresBudget: {
    name: 'expiry-ignores-budget',
    severity: 'warning',
    summary:
      'A pool has a window in which no node may be replaced, and an expireAfter of your own, which ignores it. It is a note for a budget of zero at all times, where expiry may be the plan.',
  },
} as const satisfies Record<string, Code>;

export const expiryInWindow: Rule = {
  codes,
  pool(pool, _context, report) {
    const { template, disruption } = pool.value.spec;
    const { expireAfter } = template.spec;
    if (expireAfter === undefined || expireAfter === 'Never' || !disruption?.budgets) return;
    // A window that stops only consolidation lets nodes be replaced anyway.
    const zeros = limitsFor(disruption.budgets, 'Drifted').filter(isZero);
    const budget = zeros.find(({ window }) => window)?.window?.budget;
    const site = zeros[0] && pool.locate(['spec', 'template', 'spec', 'expireAfter']);
    if (!site || !isUsers(site)) return;
    const despite = budget
      ? `in the window of zero nodes ("${budget.schedule}" for ${budget.duration})`
      : 'under a budget of zero';
    report(codes.expiryIgnoresBudget, {
      ...site,
      severity: budget ? 'warning' : 'note',
      message: `Expiry ignores budgets, so nodes that reach ${expireAfter} are drained even ${despite}.`,
      fix: `Set expireAfter to Never, and let AMI updates replace nodes within the budgets. To accept it, ${toSilence(codes.expiryIgnoresBudget)}`,
    });
  },
};
