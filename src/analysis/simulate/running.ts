// Where the pods of a running cluster go when some of its nodes do, and where its pending pods would.

import { cached } from '../../base/cached.js';
import type { Site } from '../../base/diagnostics/origin.js';
import { allAsWritten } from '../../base/unknown.js';
import type { Cost, Prices } from '../../catalog/prices.js';
import type { PoolRefusal } from '../../catalog/refusals.js';
import type { ClusterPod, ClusterState } from '../../karpenter/cluster-state.js';
import { concealer } from './conceal.js';
import type { SimulatedConfig } from './input.js';
import { reasonOf } from './reasons.js';
import { describeNodes, type SimulatedNode } from './result.js';
import { play, type Departures } from './roll.js';
import { startFrom } from './start.js';

export type { Departures } from './roll.js';

export interface PlacedRefusal extends Omit<PoolRefusal, 'path'> {
  /** The requirement, taint or limit that refuses the pod, or else the pool's name. */
  readonly site: () => Site;
  /** Only its limits keep it from launching a node for the pod. */
  readonly isLimit: boolean;
}

interface Displaced {
  readonly pod: ClusterPod;
}

export interface Landing extends Displaced {
  /** The name of a node that runs, or of a new one. */
  readonly node: string;
  readonly newNode: SimulatedNode | undefined;
}

export interface Stranding extends Displaced {
  /** The drifted node that stays because of this pod. Absent where the pod ends up pending. */
  readonly keeps: string | undefined;
  /** The most telling refusals, in whole sentences. */
  readonly reason: string;
  /** One for each pool, in the order that Karpenter tries them. */
  readonly refusals: readonly PlacedRefusal[];
}

export interface Rescheduling {
  /** The pods that end on another node than `pod.node`: pending ones, and those of nodes that go or were already going. */
  readonly landed: readonly Landing[];
  readonly stranded: readonly Stranding[];
  /** The drifted nodes that stay. */
  readonly stuck: readonly string[];
  readonly newNodes: readonly SimulatedNode[];
  /** Of the new nodes. */
  readonly cost: Cost;
  /** For `costOf`, to price other nodes alike. */
  readonly prices: Prices;
}

/**
 * `lowered` gives the pools as they will be, and Karpenter's version and settings. Their limits count the nodes that run.
 * A part of the state that was not read counts as empty, so the caller must say what that leaves unknown.
 */
export function reschedule(lowered: SimulatedConfig, state: ClusterState, departures: Departures = {}): Rescheduling {
  const start = startFrom(lowered, state, new Set([...(departures.deleted ?? []), ...(departures.drifted ?? [])]));
  const { cluster, movable } = start;
  const refused = play(start, departures);
  const conceal = concealer(lowered);
  const { nodes, cost } = describeNodes(cluster);
  const newNodes = new Map(nodes.map((node) => [node.name, conceal.node(node)]));
  const pools = new Map(lowered.fleet.nodePools.map((pool) => [pool.value.metadata.name, pool]));
  const placed = ({ path, ...refusal }: PoolRefusal): PlacedRefusal => ({
    ...allAsWritten(refusal),
    reason: conceal.text(refusal.reason),
    isLimit: path?.()[1] === 'limits',
    site: () => pools.get(refusal.pool)?.locate(path?.() ?? ['metadata', 'name']) ?? {},
  });
  const told = new Map<readonly PoolRefusal[], Pick<Stranding, 'reason' | 'refusals'>>();
  const stranded = refused.flatMap(([replica, refusals, node]) => {
    const pod = movable.get(replica);
    const why = cached(told, refusals, () => ({
      reason: conceal.text(reasonOf(refusals)),
      refusals: refusals.map(placed),
    }));
    return pod ? { pod, keeps: node?.facts.name, ...why } : [];
  });
  const landed = cluster.nodes.all.flatMap(({ facts: { name }, pods, isGone }) =>
    (isGone ? [] : [...pods]).flatMap((replica) => {
      const pod = movable.get(replica);
      return pod && pod.node !== name ? { pod, node: name, newNode: newNodes.get(name) } : [];
    }),
  );
  const stuck = [...new Set(stranded.flatMap(({ keeps }) => keeps ?? []))];
  return { landed, stranded, stuck, newNodes: [...newNodes.values()], cost, prices: cluster.prices };
}
