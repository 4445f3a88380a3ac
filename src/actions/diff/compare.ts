import { compareFleets, unknownImpact } from '../../analysis/impact/compare.js';
import { doubt, withDoubts } from '../../analysis/impact/doubts.js';
import { acrossEnvironments, addedEnvironment, removedEnvironment } from '../../analysis/impact/environments.js';
import type { Environment, FleetImpact, ImpactOptions, PoolImpact, Side } from '../../analysis/impact/types.js';
import { equal } from '../../base/tree.js';
import { shippedCatalog } from '../../catalog/store.js';
import type { Input } from './input.js';
import { withChartDigests } from './local-charts.js';
import type { Sides } from './sides.js';
import type { SnapshotStage } from './snapshot.js';

function compare(before: Input | string | undefined, after: Input, live: ImpactOptions | undefined): FleetImpact {
  if (before === undefined) return addedEnvironment(after.side);
  if (typeof before === 'string') return unknownImpact(after.side, before);
  const sideOf = (own: Input, other: Input): Side => {
    const side = withChartDigests(own, other);
    return own.workloads && other.workloads ? { ...side, extras: [...(side.extras ?? []), ...own.workloads] } : side;
  };
  const catalog = before.catalog ?? after.catalog ?? shippedCatalog();
  const impact = compareFleets(sideOf(before, after), sideOf(after, before), { catalog, ...live });
  const isUnseen = before.stack && after.stack && !(before.side.settings && after.side.settings);
  if (!isUnseen || equal(before.stack, after.stack)) return impact;
  const reason =
    'The Terraform files differ, and an earlier karpctl did not record the settings that they came from. Compare the configs.';
  return withDoubts(impact, (pool) => (pool.impact === 'created' ? [] : [doubt('Config', reason)]));
}

/** An invalid old side may have been applied in part, so a pool that only it declares counts as deleted. */
function withLostPools(impact: FleetImpact, declared: readonly string[]): FleetImpact {
  const reason = 'The pool is gone. The old side is not valid, but any nodes that the pool has are deleted at once.';
  const lost = declared
    .filter((name) => !impact.pools.some((pool) => pool.name === name))
    .map((name): PoolImpact => {
      const cause = { ...doubt(`NodePool/${name}`, reason, {}, 'old'), impact: 'deleted' } as const;
      return { name, impact: 'deleted', causes: [cause], harmless: [] };
    });
  return { ...impact, pools: [...impact.pools, ...lost] };
}

/** Compares each environment with itself. */
export function compareSides({ before, after, invalidPools }: Sides, stage?: SnapshotStage): FleetImpact {
  const impacts = new Map<Environment, FleetImpact>();
  for (const [name, input] of after) {
    const live = stage?.offer({ ...input, environment: name });
    impacts.set(name, withLostPools(compare(before.get(name), input, live), invalidPools?.get(name) ?? []));
  }
  for (const [name, input] of before) {
    if (after.has(name) || typeof input === 'string') continue;
    stage?.offer({ ...input, side: { ...input.side, nodePools: [] }, environment: name });
    impacts.set(name, removedEnvironment(input.side, name));
  }
  return acrossEnvironments(impacts);
}
