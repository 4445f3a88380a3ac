import { cached } from '../../base/cached.js';
import type { Located } from '../../base/diagnostics/origin.js';
import { amountsOf } from '../../karpenter/pods/requests.js';
import type { NodePool } from '../../karpenter/types.js';
import type { PlacedRefusal, Stranding } from '../simulate/running.js';
import type { Departure } from './departures.js';
import type { Blocker, Hold, StrandedPod } from './types.js';

export type PoolsByName = ReadonlyMap<string, Located<NodePool>>;

/** A pool that would take the pod but for its limits. One with a limit of zero is meant to launch nothing. */
function refusalByLimit({ refusals }: Stranding, pools: PoolsByName): PlacedRefusal | undefined {
  const isOpen = (name: string): boolean => [...amountsOf(pools.get(name)?.value.spec.limits).values()].every(Boolean);
  return refusals.find(({ pool, isLimit }) => isLimit && isOpen(pool));
}

function holdOf(stranding: Stranding, pools: PoolsByName): Hold {
  const limit = refusalByLimit(stranding, pools);
  if (limit) {
    return {
      kind: 'limits',
      object: `NodePool/${limit.pool}`,
      reason: `The pool "${limit.pool}" has no room for a replacement, which Karpenter launches first: ${limit.reason}.`,
      fix: 'Raise the limit by at least one node.',
      site: limit.site(),
    };
  }
  const { kind, namespace, name } = stranding.pod.workload;
  return {
    kind: 'pod-fits-nowhere',
    object: `${kind}/${namespace}/${name}`,
    reason: `${kind === 'Pod' ? 'The pod' : `A pod of the ${kind}`} ${namespace}/${name} would fit nowhere else. ${stranding.reason}`,
    fix: "Let a pool launch a node that the pod fits on, or change the pod's requests or scheduling constraints.",
    site: tellingSite(stranding),
  };
}

/** The line of the pool that the pod runs in, where that still exists, or else of the one that came nearest. */
function tellingSite({ refusals }: Stranding, pool?: string): Hold['site'] {
  const nearest = refusals.reduce<PlacedRefusal | undefined>(
    (best, each) => (best && best.step >= each.step ? best : each),
    undefined,
  );
  return (refusals.find((each) => each.pool === pool && !each.isLimit) ?? nearest)?.site();
}

/** A pod that only lacks room under a limit is not stranded while it keeps its node: the limit is the blocker. */
export function strandedPods({ node }: Departure, strandings: readonly Stranding[], pools: PoolsByName): StrandedPod[] {
  return strandings
    .filter((each) => each.keeps === undefined || !refusalByLimit(each, pools))
    .map((each) => ({
      ...{ pod: each.pod.id, node: node.name, reason: each.reason },
      isEvicted: each.keeps === undefined,
      site: tellingSite(each, node.pool),
    }));
}

/** Each hold once, with the nodes that it keeps. The one that keeps the most comes first. */
export function blockersOf(
  departures: readonly Departure[],
  stranded: (node: string) => readonly Stranding[],
  pools: PoolsByName,
): Blocker[] {
  const found = new Map<string, { hold: Hold; nodes: Set<string> }>();
  for (const { node, drain, isAtOnce } of departures) {
    const keepers = isAtOnce ? [] : stranded(node.name).filter(({ keeps }) => keeps !== undefined);
    for (const hold of [...drain.holds, ...keepers.map((each) => holdOf(each, pools))]) {
      const key = hold.kind === 'pod-fits-nowhere' ? hold.object : hold.reason;
      cached(found, key, () => ({ hold, nodes: new Set<string>() })).nodes.add(node.name);
    }
  }
  return [...found.values()]
    .map(({ hold, nodes }) => ({ ...hold, nodes: [...nodes] }))
    .sort((a, b) => b.nodes.length - a.nodes.length);
}
