// What a comparison could not see: a file that was not read, or an object that is not valid.

import { describeOrigin } from '../../base/diagnostics/origin.js';
import { writeJson } from '../../base/json.js';
import type { Cause, FleetImpact, PoolImpact } from './types.js';

/** An `unknown` cause that stands on no field. */
export function doubt(object: string, reason: string, site: Cause['site'] = {}, side: Cause['side'] = 'new'): Cause {
  return { object, field: '', old: undefined, new: undefined, impact: 'unknown', reason, site, side };
}

/** `deleted` and `all` are as bad as it gets, so they stand. */
export function withDoubts(impact: FleetImpact, doubtsOf: (pool: PoolImpact) => readonly Cause[]): FleetImpact {
  const pools = impact.pools.map((pool): PoolImpact => {
    const doubts = doubtsOf(pool);
    if (doubts.length === 0) return pool;
    const isWorse = pool.impact === 'deleted' || pool.impact === 'all';
    const nodes = pool.nodes && { nodes: { ...pool.nodes, uncertain: pool.nodes.total - pool.nodes.affected } };
    return { ...pool, ...nodes, impact: isWorse ? pool.impact : 'unknown', causes: [...pool.causes, ...doubts] };
  });
  return { ...impact, pools, changed: impact.changed || pools.some((pool) => pool.impact !== 'none') };
}

/** Clusters that share a file have the same change in it. */
function identityOf({ site: { origin }, ...rest }: Cause): string {
  return writeJson([origin && describeOrigin(origin), rest]);
}

/** The comparisons of several clusters as one. */
export function joinImpacts(impacts: readonly (readonly [source: string | undefined, FleetImpact])[]): FleetImpact {
  const others = impacts.flatMap(([, each]) => each.others);
  const unread = impacts.flatMap(([, each]) => each.unread ?? []);
  return {
    pools: impacts.flatMap(([source, { pools }]) => pools.map((pool) => (source ? { ...pool, source } : pool))),
    refusals: impacts.flatMap(([, { refusals }]) => refusals),
    others: [...new Map(others.map((each) => [identityOf(each), each])).values()],
    changed: impacts.some(([, { changed }]) => changed),
    unread: [...new Map(unread.map((each) => [each.file, each])).values()],
  };
}
