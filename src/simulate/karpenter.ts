// Karpenter's part: which planned node takes a pod, or which pool launches one for it.

import type { TypeSet } from '../catalog/catalog.js';
import { untolerated } from '../karpenter/pods/taints.js';
import { attemptsOf, type Attempt } from './attempts.js';
import { choicesOf, settled, withGroupRoom, type Choice } from './choices.js';
import { Claim } from './claim.js';
import type { Cursor, Lane } from './lane.js';
import type { Pod } from './pod.js';
import type { Policies } from './policies.js';
import type { Pool } from './pool.js';
import { cached } from './sizes.js';
import { admits, type Gate } from './tally.js';
import type { Topology } from './topology.js';

/** A workload's pods that have no node yet: those from `next` on. */
export interface Queued {
  readonly pod: Pod;
  next: number;
}

export interface Plan {
  /** In the order that Karpenter tries them. */
  readonly pools: readonly Pool[];
  readonly topology: Topology;
  readonly policies: Policies;
  readonly claims: Claim[];
}

interface Fit {
  readonly claim: Claim;
  readonly target: Lane;
  readonly types: TypeSet;
}

/** An attempt, with what stays the same from one replica to the next. */
interface Search extends Attempt {
  readonly pod: Pod;
  readonly pools: readonly Pool[];
  readonly perNode: readonly Gate[];
  /** By a node's lane, and by the lane that it would move to. */
  readonly cursors: Map<Lane, Map<Lane, Cursor>>;
}

function fit(claim: Claim, target: Lane, { pod, perNode }: Search): Fit | undefined {
  // Karpenter can always launch another node, so it measures a node's skew from zero.
  for (const gate of perNode) if (!admits(gate, claim, 0)) return undefined;
  const types = claim.typesWith(pod, target);
  return types ? { claim, target, types } : undefined;
}

/** The node with the fewest pods that takes one more. */
function plannedNode(pools: readonly Pool[], search: Search, choices: readonly Choice[]): Fit | undefined {
  let best: Fit | undefined;
  for (const { active } of pools) {
    for (const lane of active) {
      const narrowed = lane.narrow(search.requirementsId, search.requirements);
      for (const target of narrowed ? settled(narrowed, choices) : []) {
        const cursors = cached(search.cursors, lane, () => new Map<Lane, Cursor>());
        const below = best?.claim.pods.length ?? Infinity;
        const found = lane.find(
          cached(cursors, target, () => []),
          below,
          (claim) => fit(claim, target, search),
        );
        if (!found) continue;
        best = found;
        break;
      }
    }
  }
  return best;
}

function newNode(
  pools: readonly Pool[],
  search: Search,
  choices: readonly Choice[],
  { policies }: Plan,
): Fit | undefined {
  for (const { root } of pools) {
    const narrowed = root?.narrow(search.requirementsId, search.requirements);
    if (!narrowed) continue;
    const claim = new Claim(narrowed, policies.strictMinValues);
    for (const target of settled(narrowed, withGroupRoom(narrowed, choices))) {
      const found = fit(claim, target, search);
      if (found) return found;
    }
  }
  return undefined;
}

function findNode(search: Search, plan: Plan): Fit | undefined {
  const { pod, gates, pools } = search;
  if (pools.length === 0) return undefined;
  const { topology } = plan;
  const choices = choicesOf(gates, topology.of(pod).countedIn, (key) => topology.domainsOf(key));
  const [fixed, dynamic] = [pools.filter(({ isStatic }) => isStatic), pools.filter(({ isStatic }) => !isStatic)];
  return (
    plannedNode(fixed, search, choices) ??
    plannedNode(dynamic, search, choices) ??
    newNode(dynamic, search, choices, plan)
  );
}

/** Pods that ask the same of a node share their cursors, even across workloads. */
function searchesOf(pod: Pod, plan: Plan, cursors: Map<string, Search['cursors']>): Search[] {
  const attempts = attemptsOf(pod, plan.topology.of(pod).gates, plan.policies.respectsPreferences);
  return attempts.map((attempt) => {
    const { tolerations, requirements, requirementsId, gates } = attempt;
    const perNode = gates.filter(({ tally }) => tally.isPerNode);
    const id = JSON.stringify([
      [...pod.requests],
      pod.ports,
      perNode.map(({ tally, isCounted }) => [tally.id, isCounted]),
    ]);
    const pools = plan.pools.filter(
      ({ taints, root }) => !untolerated(taints, tolerations) && root?.narrow(requirementsId, requirements),
    );
    return { ...attempt, pod, pools, perNode, cursors: cached(cursors, id, (): Search['cursors'] => new Map()) };
  });
}

/** Goes through the queue once, and returns how many pods it placed. */
export function planPass(queue: readonly Queued[], plan: Plan): number {
  const cursors = new Map<string, Search['cursors']>();
  let placed = 0;
  for (const queued of queue) {
    const { pod } = queued;
    if (queued.next === pod.workload.replicas) continue;
    // Pods that are alike come together, so the cursors of earlier ones can go.
    if (cursors.size > 256) cursors.clear();
    const searches = searchesOf(pod, plan, cursors);
    for (; queued.next < pod.workload.replicas; queued.next++, placed++) {
      const found = searches.reduce((first: Fit | undefined, search) => first ?? findNode(search, plan), undefined);
      if (!found) break;
      const { claim, target, types } = found;
      if (!claim.type) plan.claims.push(claim);
      claim.move(target, types, { pod, ordinal: queued.next });
      plan.topology.record(pod, claim);
    }
  }
  return placed;
}
