import type { Code } from '../../../base/diagnostics/diagnostic.js';
import { REFERENCE_MONDAY } from '../../../karpenter/budgets.js';
import { nextHit, parseSchedule } from '../../../karpenter/schedule.js';
import type { Rule } from '../rule.js';

export const codes = {
  invalidSchedule: {
    name: 'invalid-schedule',
    severity: 'error',
    summary:
      "Karpenter cannot read a budget's schedule, and so disrupts no node of the pool. It is a warning for a date that never comes.",
  },
} as const satisfies Record<string, Code>;

export const budgetSchedule: Rule = {
  codes,
  isLocal: true,
  pool(pool, _context, report) {
    pool.value.spec.disruption?.budgets?.forEach(({ schedule: text }, index) => {
      if (text === undefined) return;
      const schedule = parseSchedule(text);
      const path = ['spec', 'disruption', 'budgets', index, 'schedule'];
      if ('error' in schedule) {
        report(codes.invalidSchedule, {
          ...pool.locate(path),
          message: `Karpenter refuses the schedule "${text}": ${schedule.error}. The pool's budget then becomes 0 at all times.`,
          fix: 'Write the minute, hour, day, month and weekday, in UTC. A week runs from sun (0) to sat (6), so a weekend is "sat,sun".',
        });
      } else if (nextHit(schedule, REFERENCE_MONDAY.getTime()) === undefined) {
        report(codes.invalidSchedule, {
          ...pool.locate(path),
          severity: 'warning',
          message: `The date of the schedule "${text}" never comes. Karpenter then applies this budget at all times.`,
          fix: 'Correct the day or the month.',
        });
      }
    });
  },
};
