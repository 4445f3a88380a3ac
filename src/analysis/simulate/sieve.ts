import type { Claim } from './claim.js';
import type { Cursor, Lane } from './lane.js';
import { cached } from './sizes.js';
import { admits, type Gate } from './tally.js';

/** Conditions on single nodes, with how far into each lane they are known to refuse every node. */
export interface Sieve {
  readonly id: string;
  readonly passes: (claim: Claim) => boolean;
  readonly cursors: Map<Lane, Cursor>;
}

/** Pods that are alike come together in the queue, so a cache of what they share can forget the earlier ones. */
export function recent<V>(cache: Map<string, V>, id: string, compute: () => V): V {
  if (cache.size > 256) cache.clear();
  return cached(cache, id, compute);
}

/** Skew is measured from zero, as Karpenter does for nodes, since it can always launch another. */
export function sieveOf(gates: readonly Gate[], known: Map<string, Sieve>): Sieve {
  const perNode = gates.filter(({ tally }) => tally.isPerNode);
  const id = perNode.map(({ tally, isCounted }) => `${tally.id}${isCounted ? '+' : ''}`).join();
  return recent(known, id, () => ({
    id,
    passes: (claim) => perNode.every((gate) => admits(gate, claim, 0)),
    cursors: new Map(),
  }));
}
