import { durationMs } from './duration.js';
import { DAY_MS, nextHit, parseSchedule, type Schedule } from './schedule.js';
import type { Budget, DisruptionReason, NodePool, NodePoolSpec } from './types.js';

/** The reasons for which a healthy node goes. */
export const USUAL_REASONS: readonly DisruptionReason[] = ['Drifted', 'Empty', 'Underutilized'];
const DISRUPTION_REASONS: readonly DisruptionReason[] = [...USUAL_REASONS, 'Unhealthy'];
const DEFAULT_NODES = '10%';

/** A budget, read. */
export interface Limit {
  /** A number of nodes, or a percentage. */
  readonly nodes: string;
  readonly reasons: readonly DisruptionReason[];
  /** Absent where it always holds. */
  readonly window?: { readonly schedule: Schedule; readonly lengthMs: number; readonly budget: Budget } | undefined;
}

/** A pool's budgets, or the CRD's default where it has none. An empty list stays empty, and limits nothing. */
export function budgetsOf(pool: NodePool): readonly Budget[] {
  return pool.spec.disruption?.budgets ?? [{ nodes: DEFAULT_NODES }];
}

/** The reasons for which Karpenter ever disrupts the pool's healthy nodes. */
export function possibleReasons({ disruption, replicas }: NodePoolSpec): readonly DisruptionReason[] {
  if (replicas !== undefined || disruption?.consolidateAfter === 'Never') return ['Drifted'];
  return disruption?.consolidationPolicy === 'WhenEmpty' ? ['Drifted', 'Empty'] : USUAL_REASONS;
}

function readBudget(budget: Budget): Limit | undefined {
  const limit = { nodes: budget.nodes ?? DEFAULT_NODES, reasons: budget.reasons ?? DISRUPTION_REASONS };
  if (budget.schedule === undefined && budget.duration === undefined) return limit;
  const schedule = parseSchedule(budget.schedule ?? '');
  if ('error' in schedule) return undefined;
  return { ...limit, window: { schedule, lengthMs: durationMs(budget.duration ?? '0') ?? 0, budget } };
}

/** The budgets that count for a reason. One schedule that Karpenter cannot read stops all disruption of the pool. */
export function limitsFor(budgets: readonly Budget[], reason: DisruptionReason): Limit[] {
  const limits = budgets.map(readBudget).filter((limit) => limit !== undefined);
  if (limits.length < budgets.length) return [{ nodes: '0', reasons: DISRUPTION_REASONS }];
  return limits.filter(({ reasons }) => reasons.includes(reason));
}

/**
 * A time up to which a limit holds without a break, or nothing if it does not hold at `time`. A schedule that never
 * fires holds for ever, because Karpenter takes "no next time" for a time in the past.
 */
export function holdsUntil({ window }: Limit, time: number): number | undefined {
  if (!window) return Infinity;
  const hit = nextHit(window.schedule, time - window.lengthMs);
  if (hit !== undefined && hit > time) return undefined;
  return hit === undefined || 'everyMs' in window.schedule ? Infinity : hit + window.lengthMs;
}

function scaled({ nodes }: Limit, total: number): number {
  return nodes.endsWith('%') ? Math.ceil((Number(nodes.slice(0, -1)) * total) / 100) : Number(nodes);
}

/** Whether a limit lets no node go, however large the pool. */
export function isZero(limit: Limit): boolean {
  return scaled(limit, 1) === 0;
}

/** How many of a pool's nodes may be disrupted at once: the strictest active budget, or `Infinity` if there is none. */
export function allowedDisruptions(
  budgets: readonly Budget[],
  reason: DisruptionReason,
  nodes: number,
  at: Date,
): number {
  const active = limitsFor(budgets, reason).filter((limit) => holdsUntil(limit, at.getTime()) !== undefined);
  return Math.min(...active.map((limit) => scaled(limit, nodes)));
}

/** The first time from `from` on at which no budget of zero holds. Nothing if over a year goes by without one. */
export function nextOpening(budgets: readonly Budget[], reason: DisruptionReason, from: Date): Date | undefined {
  const zeros = limitsFor(budgets, reason).filter(isZero);
  for (let time = from.getTime(); time < from.getTime() + 370 * DAY_MS;) {
    const ends = zeros.flatMap((limit) => holdsUntil(limit, time) ?? []);
    if (ends.length === 0) return new Date(time);
    time = Math.max(...ends);
  }
  return undefined;
}

/** The start of a leap year, and a Monday. Questions about all times are answered from here, so answers never vary. */
export const REFERENCE_MONDAY = new Date('2024-01-01T00:00:00Z');

/** Whether the budgets never let a node go for this reason. */
export function alwaysBlocked(budgets: readonly Budget[], reason: DisruptionReason): boolean {
  return nextOpening(budgets, reason, REFERENCE_MONDAY) === undefined;
}
