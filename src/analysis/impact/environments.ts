// The comparisons of several environments, as one.

import { describeOrigin } from '../../base/diagnostics/origin.js';
import { inlineJson } from '../../base/json.js';
import { byText } from '../../base/tree.js';
import { objectId } from '../../karpenter/types.js';
import { wholeObject } from './finding.js';
import type { Cause, Environment, FleetImpact, PoolImpact, Side } from './types.js';

/** Two edits with one key read alike in every view. */
export function editKey({ site: { origin, path }, ...rest }: Omit<Cause, 'impact'>): string {
  return inlineJson([rest, path, origin && describeOrigin(origin)]);
}

function ofOneSide({ nodePools }: Side, impactOf: (pool: Side['nodePools'][number]) => PoolImpact): FleetImpact {
  const pools = nodePools.map(impactOf).sort((a, b) => byText(a.name, b.name));
  return { pools, refusals: [], others: [], changed: true };
}

export function addedEnvironment(side: Side): FleetImpact {
  return ofOneSide(side, ({ value }) => ({ name: value.metadata.name, impact: 'created', causes: [], harmless: [] }));
}

export function removedEnvironment(side: Side, name: Environment): FleetImpact {
  const what = name === null ? 'The base config no longer names a cluster' : 'The environment is gone';
  const reason = `${what}, so nothing declares this pool any more. Its nodes are all deleted at once when you destroy the resources in its Terraform state.`;
  const advice =
    'To remove Karpenter from the cluster, run `karpctl destroy` on it before this change. If you only renamed the environment, keep its Terraform state, and check it with `karpctl plan`.';
  return ofOneSide(side, (pool) => {
    const cause = wholeObject(objectId(pool.value), pool, 'old', { impact: 'deleted', reason });
    return { name: pool.value.metadata.name, impact: 'deleted', causes: [cause], harmless: [], advice };
  });
}

/** Keeps the first of the items that have one key, with the environments of them all. */
export function sharing<T>(
  items: readonly (readonly [Environment, T])[],
  keyOf: (item: T) => string,
): (T & { environments: Environment[] })[] {
  const groups = new Map<string, T & { environments: Environment[] }>();
  for (const [name, item] of items) {
    const key = keyOf(item);
    const group = groups.get(key) ?? { ...item, environments: [] };
    if (!group.environments.includes(name)) group.environments.push(name);
    groups.set(key, group);
  }
  return [...groups.values()];
}

export function acrossEnvironments(impacts: ReadonlyMap<Environment, FleetImpact>): FleetImpact {
  const shared = <T extends Omit<Cause, 'impact'>>(editsOf: (impact: FleetImpact) => readonly T[]): T[] =>
    sharing(
      [...impacts].flatMap(([name, impact]) => editsOf(impact).map((edit) => [name, edit] as const)),
      editKey,
    );
  return {
    environments: [...impacts.keys()],
    pools: [...impacts].flatMap(([environment, { pools }]) => pools.map((pool) => ({ ...pool, environment }))),
    refusals: shared(({ refusals }) => refusals),
    others: shared(({ others }) => others),
    changed: [...impacts.values()].some(({ changed }) => changed),
  };
}
