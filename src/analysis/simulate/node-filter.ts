import type { Claim } from './claim.js';
import type { SkipCounts, ClaimTemplate } from './claim-template.js';
import { cached } from './sizes.js';
import { admits, type TopologyRule } from './topology-group.js';

/** Conditions on single nodes, with how far into each template they are known to refuse every node. */
export interface NodeFilter {
  readonly id: string;
  readonly passes: (claim: Claim) => boolean;
  readonly cursors: Map<ClaimTemplate, SkipCounts>;
}

/** Pods that are alike come together in the queue, so a cache of what they share can forget the earlier ones. */
export function recent<V>(cache: Map<string, V>, id: string, compute: () => V): V {
  if (cache.size > 256) cache.clear();
  return cached(cache, id, compute);
}

/** Skew is measured from zero, as Karpenter does for nodes, since it can always launch another. */
export function nodeFilterOf(rules: readonly TopologyRule[], known: Map<string, NodeFilter>): NodeFilter {
  const perNode = rules.filter(({ group }) => group.isPerNode);
  const id = perNode.map(({ group, isCounted }) => `${group.id}${isCounted ? '+' : ''}`).join();
  return recent(known, id, () => ({
    id,
    passes: (claim) => perNode.every((rule) => admits(rule, claim, 0)),
    cursors: new Map(),
  }));
}
