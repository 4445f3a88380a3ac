// Joins a comparison of pools with its rehearsal.

import type { ClusterState } from '../../karpenter/cluster-state.js';
import type { FleetImpact, NodeClaim, PoolImpact } from '../impact/types.js';
import type { SimulatedConfig } from '../simulate/input.js';
import { rehearse } from './index.js';
import type { PoolRehearsal } from './types.js';

/** The nodes as a comparison takes them. A Node stands in for a NodeClaim that was not read. */
export function claimsOf({ nodes = [] }: ClusterState): NodeClaim[] {
  return nodes.map(({ name, claim, labels, isDeleting }) => ({
    metadata: {
      name: claim?.name ?? name,
      labels: claim?.labels ?? labels,
      ...(isDeleting && { deletionTimestamp: 'set' }),
    },
    status: claim?.imageID === undefined ? {} : { imageID: claim.imageID },
  }));
}

/** A pool that was judged without its nodes, as where a side is not valid, is taken at its word. */
function counted(pool: PoolImpact, { nodes = [] }: ClusterState): PoolImpact {
  if (pool.claims) return pool;
  const names = nodes.flatMap(({ name, pool: own, claim, isDeleting }) =>
    own === pool.name && !isDeleting ? (claim?.name ?? name) : [],
  );
  const affected = pool.impact === 'all' || pool.impact === 'deleted' ? names : [];
  const uncertain = pool.impact === 'some' || pool.impact === 'unknown' ? names : [];
  return {
    ...pool,
    claims: { affected, uncertain },
    nodes: { total: names.length, affected: affected.length, uncertain: uncertain.length },
  };
}

function concealed(rehearsal: PoolRehearsal, hide: (text: string) => string): PoolRehearsal {
  const { pods, blockers } = rehearsal;
  const hidden = <T extends { reason: string }>(each: T): T => ({ ...each, reason: hide(each.reason) });
  return {
    ...rehearsal,
    pods: pods && { ...pods, stranded: pods.stranded.map(hidden) },
    blockers: blockers.map(hidden),
  };
}

/** With a rehearsal for each pool. `config` holds every pool that the cluster will have. */
export function withRehearsal(
  impact: FleetImpact,
  config: SimulatedConfig,
  state: ClusterState,
  { now, hide = (text) => text }: { readonly now: Date; readonly hide?: (text: string) => string },
): FleetImpact {
  const pools = impact.pools.map((pool) => counted(pool, state));
  const rehearsals = rehearse(config, state, pools, now);
  // A pool that the config does not have is listed where it takes over pods, or the bill would seem to fall.
  const hosts = [...rehearsals]
    .filter(([name, { launched }]) => launched.length > 0 && !pools.some((pool) => pool.name === name))
    .map(([name]) =>
      counted({ name, environment: pools[0]?.environment, impact: 'none', causes: [], harmless: [] }, state),
    );
  return {
    ...impact,
    pools: [...pools, ...hosts].map((pool) => {
      const rehearsal = rehearsals.get(pool.name);
      return { ...pool, rehearsal: rehearsal && concealed(rehearsal, hide) };
    }),
  };
}
