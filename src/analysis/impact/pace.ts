import type { Located } from '../../base/diagnostics/origin.js';
import { count } from '../../base/diagnostics/wording.js';
import { ifKnown, isUnknownAt } from '../../base/gaps.js';
import { getPath } from '../../base/tree.js';
import { holdsUnknown } from '../../base/unknown.js';
import { terminatesFirst } from '../../catalog/settings.js';
import {
  allowedDisruptions,
  alwaysBlocked,
  budgetsOf,
  isZero,
  limitsFor,
  nextOpening,
  type Limit,
} from '../../karpenter/budgets.js';
import { spareNodes } from '../../karpenter/static-pool.js';
import type { NodePool } from '../../karpenter/types.js';
import { holdsSecret } from './finding.js';
import { hasPlaceholder } from './spelling.js';
import type { Pace, Side } from './types.js';

function amount(limit: Limit): string {
  if (isZero(limit)) return 'none';
  return limit.nodes.endsWith('%') ? `${limit.nodes} of the nodes` : count(Number(limit.nodes), 'node');
}

function summarize(limits: readonly Limit[]): string {
  const always = [...new Set(limits.filter(({ window }) => !window).map(amount))];
  const windows = limits.flatMap((limit) => {
    const { duration, schedule } = limit.window?.budget ?? {};
    const atATime = isZero(limit) ? '' : ' at a time';
    return limit.window ? [`${amount(limit)}${atATime} for ${duration} from ${JSON.stringify(schedule)} (UTC)`] : [];
  });
  if (always.length > 0) return [`at most ${always.join(' and at most ')} at a time`, ...windows].join('; ');
  return windows.length > 0 ? [...windows, 'otherwise no limit'].join('; ') : 'no limit, since no budget covers drift';
}

/** How fast a pool's limits and budgets let its drifted nodes go. With `nodes` and `now`, also what that comes to. */
export function paceOf(pool: Located<NodePool>, side: Side, nodes: number | undefined, now: Date | undefined): Pace {
  const spare = ifKnown(() => spareNodes(pool.value.spec));
  if (spare !== undefined && spare <= 0 && !terminatesFirst(side.controller?.value)) {
    return {
      summary: 'never, since limits.nodes leaves no room to launch a replacement; nodes stay until they expire',
    };
  }
  const budgets = budgetsOf(pool.value);
  const written = getPath(pool.written, ['spec', 'disruption', 'budgets']);
  if (holdsUnknown(written) || isUnknownAt(pool.written, ['spec', 'disruption']))
    return { summary: 'set by an unknown value' };
  if (hasPlaceholder(budgets) || holdsSecret(pool, ['spec', 'disruption', 'budgets'])) {
    return { summary: 'set by a sensitive value' };
  }
  const summary = alwaysBlocked(budgets, 'Drifted')
    ? 'never, since the budgets let no drifted node go; nodes stay until they expire'
    : summarize(limitsFor(budgets, 'Drifted'));
  if (!nodes || !now) return { summary };
  const opening = nextOpening(budgets, 'Drifted', now);
  const allowed = allowedDisruptions(budgets, 'Drifted', nodes, opening ?? now);
  const nextWindow = opening?.getTime() === now.getTime() ? undefined : (opening ?? 'never');
  return { summary, now: { atATime: Number.isFinite(allowed) ? allowed : undefined, nextWindow } };
}
