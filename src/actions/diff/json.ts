import type { Cause, FleetImpact, PoolImpact } from '../../analysis/impact/types.js';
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
