// Karpenter's part: which planned node takes a pod, or which pool launches one for it.

import type { TypeSet } from '../../catalog/catalog.js';
import { whyPassedOver } from '../../karpenter/pods/passed-over.js';
import { untolerated } from '../../karpenter/pods/taints.js';
import { attemptsOf, type Attempt } from './attempts.js';
import { choicesOf, settled, withGroupRoom, type Choice } from './choices.js';
import { Claim } from './claim.js';
import type { SkipCounts, ClaimTemplate } from './claim-template.js';
import type { Pod } from './pod.js';
import type { Policies } from './policies.js';
import type { SimulatedPool } from './pool.js';
import { recent, nodeFilterOf, type NodeFilter } from './node-filter.js';
import { cached } from './sizes.js';
import type { Topology } from './topology.js';

/** A workload's pods that have no node yet: those from `next` on. */
export interface Queued {
  readonly pod: Pod;
  next: number;
}

export interface Provisioning {
  /** In the order that Karpenter tries them. */
  readonly pools: readonly SimulatedPool[];
  readonly topology: Topology;
  readonly policies: Policies;
  /** Karpenter's minor version. */
  readonly minor: number;
  readonly claims: Claim[];
}

interface Fit {
  readonly claim: Claim;
  readonly target: ClaimTemplate;
  readonly types: TypeSet;
}

/** An attempt, with what stays the same from one replica to the next. */
interface Search extends Attempt {
  readonly pod: Pod;
  readonly pools: readonly SimulatedPool[];
  readonly filter: NodeFilter;
  /** By a node's template, and by the template that it would move to. */
  readonly cursors: Map<ClaimTemplate, Map<ClaimTemplate, SkipCounts>>;
}

/** What one pass through the queue remembers, so that pods that are alike share it even across workloads. */
interface Memory {
  readonly filters: Map<string, NodeFilter>;
  readonly cursors: Map<string, Search['cursors']>;
}

function fit(claim: Claim, target: ClaimTemplate, pod: Pod): Fit | undefined {
  const types = claim.typesWith(pod, target);
  return types ? { claim, target, types } : undefined;
}

function fitIn(
  template: ClaimTemplate,
  search: Search,
  choices: readonly Choice[],
  below: number | undefined,
): Fit | undefined {
  const { pod, filter, requirementsId, requirements } = search;
  const narrowed = template.narrow(requirementsId, requirements);
  if (!narrowed) return undefined;
  const cursors = cached(search.cursors, template, () => new Map<ClaimTemplate, SkipCounts>());
  for (const target of settled(narrowed, choices)) {
    const cursor = cached(cursors, target, (): SkipCounts => []);
    for (const claim of template.candidates(filter, (used) => target.mayHold(used, pod.requests), cursor, below)) {
      const found = fit(claim, target, pod);
      if (found) return found;
    }
  }
  return undefined;
}

/** The node with the fewest pods that takes one more. */
function plannedNode(pools: readonly SimulatedPool[], search: Search, choices: readonly Choice[]): Fit | undefined {
  let best: Fit | undefined;
  for (const { active } of pools) {
    for (const template of active) best = fitIn(template, search, choices, best?.claim.pods.length) ?? best;
  }
  return best;
}

function newNode(
  pools: readonly SimulatedPool[],
  search: Search,
  choices: readonly Choice[],
  { policies }: Provisioning,
): Fit | undefined {
  for (const { root } of pools) {
    const narrowed = root?.narrow(search.requirementsId, search.requirements);
    if (!narrowed) continue;
    const claim = new Claim(narrowed, policies.strictMinValues);
    if (!search.filter.passes(claim)) return undefined;
    for (const target of settled(narrowed, withGroupRoom(narrowed, choices))) {
      const found = fit(claim, target, search.pod);
      if (found) return found;
    }
  }
  return undefined;
}

function findNode(search: Search, plan: Provisioning): Fit | undefined {
  const { pod, rules, pools } = search;
  if (pools.length === 0) return undefined;
  const { topology } = plan;
  const choices = choicesOf(rules, topology.of(pod).countedIn, (key) => topology.domainsOf(key));
  const fixed = pools.filter(({ isStatic }) => isStatic);
  const dynamic = pools.filter(({ isStatic }) => !isStatic);
  return (
    plannedNode(fixed, search, choices) ??
    plannedNode(dynamic, search, choices) ??
    newNode(dynamic, search, choices, plan)
  );
}

/** The pod's attempts in order. Most pods need only the first, so each is prepared when it is first asked for. */
function searchesOf(pod: Pod, plan: Provisioning, { filters, cursors }: Memory): (() => Search)[] {
  const prepare = (attempt: Attempt): Search => {
    const { tolerations, requirements, requirementsId, rules } = attempt;
    const filter = nodeFilterOf(rules, filters);
    const id = JSON.stringify([[...pod.requests], pod.ports, filter.id]);
    const pools = plan.pools.filter(
      ({ taints, root }) => !untolerated(taints, tolerations) && root?.narrow(requirementsId, requirements),
    );
    return { ...attempt, pod, pools, filter, cursors: recent(cursors, id, (): Search['cursors'] => new Map()) };
  };
  return attemptsOf(pod, plan.topology.of(pod).rules, plan.policies.respectsPreferences).map((attempt) => {
    let search: Search | undefined;
    return () => (search ??= prepare(attempt));
  });
}

/** Goes through the queue once, and returns how many pods it placed. */
export function planPass(queue: readonly Queued[], plan: Provisioning): number {
  const memory: Memory = { filters: new Map(), cursors: new Map() };
  let placed = 0;
  for (const queued of queue) {
    const { pod } = queued;
    if (queued.next === pod.workload.replicas || whyPassedOver(pod, plan.minor)) continue;
    const searches = searchesOf(pod, plan, memory);
    for (; queued.next < pod.workload.replicas; queued.next++, placed++) {
      const found = searches.reduce((first: Fit | undefined, search) => first ?? findNode(search(), plan), undefined);
      if (!found) break;
      const { claim, target, types } = found;
      if (!claim.type) plan.claims.push(claim);
      claim.move(target, types, { pod, ordinal: queued.next });
      plan.topology.record(pod, claim);
    }
  }
  return placed;
}
