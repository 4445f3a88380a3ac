import { listPool, type Listing } from '../../../catalog/listing.js';
import { isRetired, ORIGIN_POOL_LABEL } from '../../../karpenter/marks.js';
import type { NodePool } from '../../../karpenter/types.js';
import type { Lowered } from '../fleet.js';
import { launchOf } from '../launch.js';

/** What each pool can launch, with each type as the variant that serves it would launch it. */
export function listPools(pools: readonly NodePool[], lowered: Lowered): Listing[] {
  const { nodePools, settingsByClass } = lowered.fleet;
  const { catalog, settingsOf } = launchOf(lowered.fleet, lowered);
  const list = (pool: NodePool): Listing => listPool(catalog, pool, settingsOf(pool));
  if (!settingsByClass) return pools.map(list);
  const order = new Map(catalog.types.map((type, index) => [type, index]));
  return pools.map((pool) => {
    const { name } = pool.metadata;
    const parts = nodePools
      .map(({ value }) => value)
      .filter(
        (part) =>
          part.metadata.name === name || (part.metadata.labels?.[ORIGIN_POOL_LABEL] === name && !isRetired(part)),
      )
      .map((part) => ({ part, listing: list(part) }));
    const instances = parts.flatMap(({ part, listing }) =>
      listing.instances.map((instance) => ({
        ...instance,
        variant: part.metadata.name,
        winners: settingsByClass.get(part.spec.template.spec.nodeClassRef.name),
      })),
    );
    return {
      ...list(pool),
      instances: instances.sort((a, b) => (order.get(a.type) ?? 0) - (order.get(b.type) ?? 0)),
      starved: parts.flatMap(({ listing }) => listing.starved),
    };
  });
}
