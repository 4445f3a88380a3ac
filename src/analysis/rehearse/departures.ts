// Which of a pool's nodes are meant to go, how, and what holds each.

import type { Located } from '../../base/diagnostics/origin.js';
import { byText, getKey } from '../../base/tree.js';
import { conditionOf, isDrifted, isReschedulable, type ClusterNode } from '../../karpenter/cluster-state.js';
import type { NodePool } from '../../karpenter/types.js';
import type { PoolImpact } from '../impact/types.js';
import { unmetRequirements } from './drift.js';
import type { Drain, Holds } from './holds.js';
import type { Tenants } from './tenants.js';
import type { Hold } from './types.js';

export interface Departure {
  readonly node: ClusterNode;
  /** It is deleted, with no budget and no node launched first. Otherwise it has drifted. */
  readonly isAtOnce: boolean;
  /** Whether it goes, or is the one that goes, cannot be told. */
  readonly isAssumed: boolean;
  readonly drain: Drain;
}

/** What a change means for a pool. A pool that it leaves alone has only a name. */
export type Fate = Pick<PoolImpact, 'name'> & Partial<Pick<PoolImpact, 'impact' | 'claims' | 'causes'>>;

/** A static pool launches a drifted node's replacement first, within `limits.nodes`. */
function staticHold({ value, locate }: Located<NodePool>): Hold | undefined {
  const { replicas, limits = {} } = value.spec;
  const limit = getKey(limits, 'nodes');
  if (replicas === undefined || limit === undefined || Number(limit) > replicas) return undefined;
  return {
    kind: 'limits',
    object: `NodePool/${value.metadata.name}`,
    reason: `The pool "${value.metadata.name}" is at its limit of ${limit} nodes, which leaves no room for a replacement.`,
    fix: 'Raise limits.nodes above replicas.',
    site: locate(['spec', 'limits', 'nodes']),
  };
}

/** A node that only the old requirements excluded is no longer drifted. */
function staysDrifted(node: ClusterNode, pool: Located<NodePool>): boolean {
  if (!isDrifted(node)) return false;
  return (
    conditionOf(node.claim, 'Drifted')?.reason !== 'RequirementsDrifted' || unmetRequirements(node, pool).length > 0
  );
}

/** With fewer replicas, Karpenter deletes the nodes that are not up, then those with the fewest pods to disturb. */
function surplusOf(nodes: readonly ClusterNode[], pool: Located<NodePool>, tenants: Tenants): Set<ClusterNode> {
  const amount = nodes.length - (pool.value.spec.replicas ?? Infinity);
  if (amount <= 0) return new Set();
  const weight = (node: ClusterNode): number => {
    const pods = tenants.podsOn(node).filter(isReschedulable);
    return node.isInitialized ? pods.length + (pods.some(({ doNotDisrupt }) => doNotDisrupt) ? 1e6 : 0) : -1;
  };
  return new Set(nodes.toSorted((a, b) => weight(a) - weight(b)).slice(0, amount));
}

interface Surroundings {
  readonly tenants: Tenants;
  readonly holds: Holds;
  /** The controller may end a static pool's node before it launches the replacement. */
  readonly terminatesFirst: boolean;
}

/** `pool` is the pool after the change, and absent where that deletes it. */
export function departuresOf(fate: Fate, pool: Located<NodePool> | undefined, around: Surroundings): Departure[] {
  const { tenants, holds, terminatesFirst } = around;
  const all = tenants.nodesOf(fate.name).toSorted((a, b) => byText(a.name, b.name));
  const atOnce = (node: ClusterNode, isAssumed = false): Departure => ({
    node,
    isAtOnce: true,
    isAssumed,
    drain: holds.drainOf(node, true),
  });
  if (!pool || fate.impact === 'deleted') return all.map((node) => atOnce(node));

  const running = all.filter(({ isDeleting }) => !isDeleting);
  const surplus = surplusOf(running, pool, tenants);
  const sure = new Set(fate.claims?.affected);
  const maybe = new Set(fate.claims?.uncertain);
  // A doubt about the pool as a whole, such as a file that was not read, reaches every node.
  const isInDoubt = fate.causes?.some(({ impact, field }) => impact === 'unknown' && field === '');
  const ofPool = [holds.ofPool(pool), terminatesFirst ? undefined : staticHold(pool)].filter(
    (hold) => hold !== undefined,
  );
  return all.flatMap((node): Departure | [] => {
    if (node.isDeleting) return atOnce(node);
    if (surplus.has(node)) return atOnce(node, surplus.size < running.length);
    const name = node.claim?.name ?? node.name;
    const isSure = sure.has(name) || staysDrifted(node, pool);
    if (!isSure && !maybe.has(name) && !isInDoubt) return [];
    const drain = holds.drainOf(node, false);
    return { node, isAtOnce: false, isAssumed: !isSure, drain: { ...drain, holds: [...ofPool, ...drain.holds] } };
  });
}
