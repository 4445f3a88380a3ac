// Karpenter's part: which running or planned node takes a pod, or which pool launches one for it.

import { cached } from '../../base/cached.js';
import type { TypeSet } from '../../catalog/catalog.js';
import { untolerated } from '../../karpenter/pods/taints.js';
import { attemptsOf, type Attempt } from './attempts.js';
import { choicesOf, settled, withGroupRoom, type Choice } from './choices.js';
import { Claim } from './claim.js';
import type { ClaimTemplate, SkipCounts } from './claim-template.js';
import type { SimulatedCluster } from './cluster.js';
import { nodeFilterOf, type NodeFilter } from './node-filter.js';
import { RunningNode, type NodeShape } from './nodes.js';
import { withReservations } from './offerings.js';
import type { Pod, Queued, Replica } from './pod.js';
import type { SimulatedPool } from './pool.js';
import type { TopologyRule } from './topology-group.js';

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
  /** The rules over zones and other domains of several nodes. */
  readonly wide: readonly TopologyRule[];
  /** The same for pods that any planned node refuses alike. */
  readonly likeness: string;
}

/** By a node's template, and by the template that it would move to. */
type Cursors = Map<ClaimTemplate, Map<ClaimTemplate, SkipCounts>>;

/** What one round of scheduling has decided. */
export interface Round {
  readonly claims: Claim[];
  readonly nominated: (readonly [Replica, RunningNode])[];
}

function fit(claim: Claim, target: ClaimTemplate, pod: Pod): Fit | undefined {
  const types = claim.typesWith(pod, target);
  return types ? { claim, target, types } : undefined;
}

function fitIn(
  template: ClaimTemplate,
  { pod, filter, requirementsId, requirements }: Search,
  choices: readonly Choice[],
  all: Cursors,
  below: number | undefined,
): Fit | undefined {
  const narrowed = template.narrow(requirementsId, requirements);
  if (!narrowed) return undefined;
  const cursors = cached(all, template, () => new Map<ClaimTemplate, SkipCounts>());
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
function plannedNode(search: Search, choices: readonly Choice[], cursors: Cursors): Fit | undefined {
  let best: Fit | undefined;
  for (const { active } of search.pools) {
    for (const template of active) best = fitIn(template, search, choices, cursors, best?.claim.pods.length) ?? best;
  }
  return best;
}

function newNode(search: Search, choices: readonly Choice[], strictMinValues: boolean): Fit | undefined {
  for (const { root } of search.pools) {
    const narrowed = root?.narrow(search.requirementsId, search.requirements);
    if (!narrowed) continue;
    const claim = new Claim(narrowed, strictMinValues);
    if (!search.filter.passes(claim)) return undefined;
    if (!claim.types) continue;
    for (const placed of settled(narrowed, withGroupRoom(narrowed, choices))) {
      for (const target of withReservations(placed)) {
        const found = fit(claim, target, search.pod);
        if (found) return found;
      }
    }
  }
  return undefined;
}

export class Provisioner {
  private readonly searches = new Map<Pod, (() => Search)[]>();
  private readonly pools = new Map<string, SimulatedPool[]>();

  constructor(private readonly cluster: SimulatedCluster) {}

  /** Goes through the queue until a pass places nothing. */
  plan(queue: readonly Queued[]): Round {
    const round: Round = { claims: [], nominated: [] };
    for (let left = queue, isMoving = true; isMoving;) {
      const cursors = new Map<string, Cursors>();
      isMoving = false;
      for (const queued of left) {
        for (let replica: Replica | undefined; (replica = queued.replicas[queued.next]); queued.next++) {
          if (!this.place(replica, round, cursors)) break;
          isMoving = true;
        }
      }
      left = left.filter(({ replicas, next }) => next < replicas.length);
    }
    return round;
  }

  private place(replica: Replica, round: Round, cursors: Map<string, Cursors>): boolean {
    const { cluster } = this;
    for (const search of this.searchesOf(replica.pod)) {
      const found = this.find(search(), cursors);
      if (!found) continue;
      if (found instanceof RunningNode) {
        cluster.bind(replica, found);
        round.nominated.push([replica, found]);
        return true;
      }
      const { claim, target, types } = found;
      if (claim.pods.length === 0) {
        round.claims.push(claim);
        target.pool.limits.pledge(types);
        target.pool.occupy((key) => target.valueOf(key), 1);
      }
      claim.take(replica, target, types);
      cluster.topology.recordPlanned(replica.pod, claim);
      return true;
    }
    return false;
  }

  private find(search: Search, cursors: Map<string, Cursors>): RunningNode | Fit | undefined {
    const { topology, nodeSearch, policies } = this.cluster;
    const choices = choicesOf(search.wide, (key) => topology.domains.of(key));
    const suits = (shape: NodeShape): boolean =>
      choices.every(({ key, values }) => values.includes(shape.valueOf(key) ?? ''));
    // Pods that are alike come together in the queue, so the cursors of earlier ones can be forgotten.
    if (cursors.size > 256) cursors.clear();
    return (
      nodeSearch.first(search.pod, search, search.filter, suits) ??
      plannedNode(
        search,
        choices,
        cached(cursors, search.likeness, (): Cursors => new Map()),
      ) ??
      newNode(search, choices, policies.strictMinValues)
    );
  }

  /** The pod's attempts in order. Most pods need only the first, so each is prepared when it is first asked for. */
  private searchesOf(pod: Pod): (() => Search)[] {
    const { topology, policies } = this.cluster;
    return cached(this.searches, pod, () =>
      attemptsOf(pod, topology.of(pod).rules, policies.respectsPreferences).map((attempt) => {
        let search: Search | undefined;
        return () => (search ??= this.prepare(pod, attempt));
      }),
    );
  }

  private prepare(pod: Pod, attempt: Attempt): Search {
    const { id, tolerations, requirements, requirementsId, rules } = attempt;
    const filter = nodeFilterOf(rules, this.cluster.filters);
    const pools = cached(this.pools, id, () =>
      this.cluster.pools.filter(
        (pool) =>
          !pool.isStatic && !untolerated(pool.taints, tolerations) && pool.root?.narrow(requirementsId, requirements),
      ),
    );
    const likeness = JSON.stringify([[...pod.requests], pod.ports, filter.id]);
    return { ...attempt, pod, pools, filter, likeness, wide: rules.filter(({ group }) => !group.isPerNode) };
  }
}
