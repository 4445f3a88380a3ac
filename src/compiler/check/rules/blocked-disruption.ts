import type { Code, Report } from '../../../base/diagnostics/diagnostic.js';
import type { Located } from '../../../base/diagnostics/origin.js';
import { listed } from '../../../base/diagnostics/wording.js';
import { alwaysBlocked, isZero, limitsFor, possibleReasons, USUAL_REASONS } from '../../../karpenter/budgets.js';
import { durationMs } from '../../../karpenter/duration.js';
import { parseSchedule } from '../../../karpenter/schedule.js';
import type { Budget, DisruptionReason, NodePool } from '../../../karpenter/types.js';
import type { Rule, RuleContext } from '../rule.js';
import { firstUsers, isUsers } from '../sites.js';

export const codes = {
  blockedDisruption: {
    name: 'disruption-never-happens',
    severity: 'warning',
    summary:
      'A pool sets up a disruption that another of its settings rules out. It is a note where that may be meant.',
  },
} as const satisfies Record<string, Code>;

const BUDGETS = ['spec', 'disruption', 'budgets'] as const;
const EXPIRE_AFTER = ['spec', 'template', 'spec', 'expireAfter'] as const;
const DO_NOT_DISRUPT = 'karpenter.sh/do-not-disrupt';

/** The strictest budget wins, so one that allows nodes does nothing where budgets of zero hold at all times. */
function checkBudgets(pool: Located<NodePool>, budgets: Budget[], { catalog }: RuleContext, report: Report): void {
  const { spec, metadata } = pool.value;
  const zerosFor = (reason: DisruptionReason): boolean[] =>
    limitsFor(budgets, reason)
      .filter(isZero)
      .map(({ window }) => window !== undefined);
  const blocked = catalog.remember(`blocked ${JSON.stringify(budgets)}`, () =>
    // A schedule that Karpenter cannot read has a diagnostic of its own.
    budgets.some(({ schedule }) => schedule !== undefined && 'error' in parseSchedule(schedule))
      ? []
      : USUAL_REASONS.filter((reason) => zerosFor(reason).length > 0 && alwaysBlocked(budgets, reason)),
  );
  const possible = possibleReasons(spec);
  const stuck = possible.filter((reason) => blocked.includes(reason));
  const endless = stuck.filter((reason) => zerosFor(reason).every(Boolean));
  if (endless.length > 0) {
    return report(codes.blockedDisruption, {
      ...pool.locate(BUDGETS, 'key'),
      // With no budget that lets a node go, the pool may be frozen on purpose.
      severity: budgets.some(({ nodes = '10%' }) => Number.parseInt(nodes) > 0) ? 'warning' : 'note',
      message: `The windows of zero nodes leave no time between them, so the pool "${metadata.name}" never disrupts a node for ${listed(endless, 'or')}.`,
      fix: 'Shorten a duration, so that a window ends before the next begins.',
    });
  }
  const masked = budgets.findIndex(({ nodes = '10%', reasons, schedule }) => {
    const own = possible.filter((reason) => reasons?.some((each) => each === reason) ?? true);
    return (
      schedule !== undefined && Number.parseInt(nodes) > 0 && own.length > 0 && own.every((r) => stuck.includes(r))
    );
  });
  if (masked >= 0) {
    report(codes.blockedDisruption, {
      ...pool.locate([...BUDGETS, masked]),
      message: `This window of the pool "${metadata.name}" never opens: the strictest budget wins, and a budget of zero nodes holds at all times.`,
      fix: 'Give the budget of zero a schedule and a duration that cover only the hours outside this window.',
    });
  } else if (stuck.includes('Drifted') && spec.template.spec.expireAfter === 'Never') {
    report(codes.blockedDisruption, {
      ...pool.locate(BUDGETS, 'key'),
      severity: 'note',
      message: `No drifted node of the pool "${metadata.name}" may go and none expires, so a new AMI or an edit never reaches a running node.`,
      fix: 'Unless you replace nodes yourself, give the budget of zero a schedule and a duration.',
    });
  }
}

function checkConsolidation(pool: Located<NodePool>, report: Report): void {
  const { disruption, template, replicas } = pool.value.spec;
  const { consolidateAfter } = disruption ?? {};
  if (consolidateAfter === undefined || replicas !== undefined) return;
  const { expireAfter = '720h' } = template.spec;
  const lifetime = durationMs(expireAfter);
  if (!lifetime || (durationMs(consolidateAfter) ?? 0) < lifetime) return;
  const site = pool.locate(['spec', 'disruption', 'consolidateAfter']);
  report(codes.blockedDisruption, {
    ...firstUsers(site, pool.locate(EXPIRE_AFTER)),
    severity: isUsers(site) ? 'warning' : 'note',
    message: `Nodes of the pool "${pool.value.metadata.name}" expire after ${expireAfter}, before a consolidateAfter of ${consolidateAfter} is over. So none is consolidated, not even an empty one.`,
    fix: 'Make consolidateAfter shorter than expireAfter, or set it to Never to say so.',
  });
}

export const blockedDisruption: Rule = {
  codes,
  pool(pool, context, report) {
    const { spec, metadata } = pool.value;
    if (spec.template.metadata?.annotations?.[DO_NOT_DISRUPT] === 'true') {
      report(codes.blockedDisruption, {
        ...pool.locate(['spec', 'template', 'metadata', 'annotations', DO_NOT_DISRUPT], 'key'),
        severity: 'note',
        message: `Every node of the pool "${metadata.name}" gets this annotation, so none is consolidated, even when empty, or replaced when it drifts.`,
        fix: 'To hold a node only while a pod runs, put the annotation on the pod.',
      });
    }
    const budgets = spec.disruption?.budgets;
    if (budgets) checkBudgets(pool, budgets, context, report);
    checkConsolidation(pool, report);
  },
};
