import type { PodHost } from './host.js';
import type { NodeShape } from './nodes.js';
import { admits, type TopologyGroup, type TopologyRule } from './topology-group.js';

/** A pod's conditions on single nodes. Pods with the same conditions share one. */
export interface NodeFilter {
  readonly id: number;
  readonly passes: (host: PodHost) => boolean;
  /** A pod affinity: the one condition under which a node that refused a pod can come to take it. */
  readonly attraction: TopologyGroup | undefined;
  /** How many of each shape's first nodes it refuses, since the cluster's `reliefs` were these. */
  refused: { readonly reliefs: number; readonly counts: Map<NodeShape, number> };
}

/** Skew is measured from zero, as Karpenter does for nodes, since it can always launch another. */
export function nodeFilterOf(rules: readonly TopologyRule[], known: Map<string, NodeFilter>): NodeFilter {
  const perNode = rules.filter(({ group }) => group.isPerNode);
  const key = perNode.map(({ group, isCounted }) => `${group.id}${isCounted ? '+' : ''}`).join();
  let filter = known.get(key);
  if (filter) return filter;
  const own = perNode.filter(({ isInverse }) => !isInverse);
  // Thousands of workloads may avoid a pod, and only a few of them run on any one node.
  const avoiding = new Set(perNode.filter(({ isInverse }) => isInverse).map(({ group }) => group));
  const passes = (host: PodHost): boolean => {
    for (const rule of own) if (!admits(rule, host, 0)) return false;
    if (avoiding.size > 0) for (const group of host.repelling) if (avoiding.has(group)) return false;
    return true;
  };
  const attraction = own.find(({ group }) => group.term.kind === 'affinity')?.group;
  filter = { id: known.size, passes, attraction, refused: { reliefs: 0, counts: new Map() } };
  known.set(key, filter);
  return filter;
}
