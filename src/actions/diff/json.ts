import type { Cause, FleetImpact, PoolImpact } from '../../analysis/impact/types.js';
import type { PoolRehearsal } from '../../analysis/rehearse/types.js';
import { formatPath } from '../../base/diagnostics/path.js';
import type { CauseReport, DiffReport, EditReport, PoolReport, SharedReport } from '../results.js';

function editJson({
  object,
  field,
  old,
  new: next,
  reason,
  site: { origin, path },
  side,
}: Omit<Cause, 'impact'>): EditReport {
  const place = origin?.kind === 'file' ? origin : undefined;
  return {
    object,
    field,
    old: old ?? null,
    new: next ?? null,
    reason,
    side,
    file: place?.file.path ?? null,
    line: place?.line ?? null,
    column: place?.column ?? null,
    flag: origin?.kind === 'flag' && !origin.sensitive ? origin.flag : null,
    path: path?.length ? formatPath(path) : null,
  };
}

function causeJson(cause: Cause): CauseReport {
  return { impact: cause.impact, ...editJson(cause), caution: cause.caution ?? false };
}

function sharedJson({ environments = [null] }: Pick<Cause, 'environments'>): SharedReport {
  return { environments: [...environments] };
}

function rehearsalJson(
  rehearsal: PoolRehearsal | undefined,
): Pick<PoolReport, 'pods' | 'blockers' | 'monthlyCost' | 'roll'> {
  if (!rehearsal) return { pods: null, blockers: null, monthlyCost: null, roll: null };
  const { pods, blockers, going, stuck, assumed, launched, time, cost, unknown } = rehearsal;
  const stranded = pods?.stranded.map(({ pod, reason, node, isEvicted }) => ({
    pod,
    reason,
    node,
    evicted: isEvicted,
  }));
  return {
    pods:
      pods && stranded ? { moved: pods.moves.length, stranded, lost: [...pods.lost], moves: [...pods.moves] } : null,
    blockers: blockers.map(({ kind, object, reason, fix, nodes }) => ({
      kind,
      object,
      reason,
      fix,
      nodes: [...nodes],
    })),
    monthlyCost: { before: cost.before.monthly ?? null, after: cost.after?.monthly ?? null },
    roll: {
      ...{ going: [...going], stuck: [...stuck], assumed, launched: [...launched] },
      waves: time?.waves ?? 0,
      seconds: time ? (time.seconds ?? null) : 0,
      monthlyCostAtMost: { before: cost.before.monthlyAtMost ?? null, after: cost.after?.monthlyAtMost ?? null },
      prices: [...new Set([...cost.before.sources, ...(cost.after?.sources ?? [])])],
      unknown: [...unknown],
    },
  };
}

function poolJson({
  name,
  environment = null,
  source,
  impact,
  causes,
  harmless,
  pace,
  nodes,
  advice,
  rehearsal,
}: PoolImpact): PoolReport {
  const nextWindow = pace?.now?.nextWindow;
  return {
    name,
    environment,
    source: source ?? null,
    impact,
    causes: causes.map(causeJson),
    harmless: harmless.map(causeJson),
    pace: pace
      ? {
          summary: pace.summary,
          atATime: pace.now?.atATime ?? null,
          nextWindow: nextWindow instanceof Date ? nextWindow.toISOString() : (nextWindow ?? null),
        }
      : null,
    nodes: nodes ?? null,
    advice: advice ?? null,
    ...rehearsalJson(rehearsal),
  };
}

export function impactJson({ pools, refusals, others, changed, unread = [] }: FleetImpact): DiffReport {
  return {
    changed,
    pools: pools.map(poolJson),
    refusals: refusals.map((refusal) => ({ ...editJson(refusal), ...sharedJson(refusal), fix: refusal.fix })),
    others: others.map((other) => ({ ...causeJson(other), ...sharedJson(other) })),
    unread: [...unread],
  };
}
