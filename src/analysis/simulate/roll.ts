// Nodes go, and Karpenter finds room for their pods.

import { cached } from '../../base/cached.js';
import type { PoolRefusal } from '../../catalog/refusals.js';
import { HOSTNAME_LABEL } from '../../karpenter/labels.js';
import type { SimulatedCluster } from './cluster.js';
import { Provisioner } from './karpenter.js';
import { bindPass } from './kube-scheduler.js';
import type { RunningNode } from './nodes.js';
import { queued, waiting, type Pod, type Replica } from './pod.js';
import { refuserOf } from './reasons.js';
import { launchRound, schedule, undoRound } from './rounds.js';
import type { Start } from './start.js';

export interface Departures {
  /** The nodes that go at once, whether or not their pods fit elsewhere, as a deleted pool's do. */
  readonly deleted?: readonly string[] | undefined;
  /**
   * The nodes that go one after another, as drifted ones do. Karpenter keeps one whose pods would not all fit elsewhere.
   * Leave out those that something else keeps, such as a PodDisruptionBudget.
   */
  readonly drifted?: readonly string[] | undefined;
}

type Refused = readonly [Replica, readonly PoolRefusal[]];

/** A node that is stuck may be freed by those that go after it. Few need more tries than this. */
const MOST_TRIES = 4;

/** Karpenter does not look at the hostname of a local volume, so it drains the node, and the pod then waits for good. */
function isTiedToNode({ volumes }: Pod): boolean {
  return volumes.some(({ terms }) => terms.every((term) => term.has(HOSTNAME_LABEL)));
}

class Roll {
  readonly stuck = new Map<RunningNode, Refused[]>();
  private readonly provisioner: Provisioner;
  private readonly refusalsOf: (pod: Pod) => PoolRefusal[];
  private readonly cluster: SimulatedCluster;
  private pending: Replica[];

  constructor(private readonly start: Start) {
    this.cluster = start.cluster;
    this.pending = [...start.pending];
    this.provisioner = new Provisioner(this.cluster);
    this.refusalsOf = refuserOf(this.cluster);
  }

  /** Returns the pods that stay pending. */
  run(deleted: readonly RunningNode[], drifted: readonly RunningNode[]): Refused[] {
    const { cluster } = this;
    for (const node of deleted) {
      cluster.setGone(node, true);
      cluster.occupy(node, -1);
      this.pending.push(...this.podsOf(node));
    }
    this.settle();
    let left = drifted.toSorted((a, b) => Number(this.podsOf(a).length > 0) - Number(this.podsOf(b).length > 0));
    for (let tries = 0, before = Infinity; tries < MOST_TRIES && left.length < before; tries++) {
      before = left.length;
      left = left.filter((node) => !this.replace(node));
    }
    if (drifted.length > 0) this.settle();
    return this.refused(this.pending);
  }

  private podsOf({ pods }: RunningNode): Replica[] {
    return [...pods].filter((replica) => this.start.movable.has(replica));
  }

  private refused(replicas: readonly Replica[]): Refused[] {
    const byPod = new Map<Pod, PoolRefusal[]>();
    return replicas.map((replica) => [replica, cached(byPod, replica.pod, () => this.refusalsOf(replica.pod))]);
  }

  private settle(): void {
    for (const pool of this.cluster.pools) this.cluster.fill(pool);
    this.pending = schedule(this.pending, this.cluster, this.provisioner);
  }

  /** Whether the node goes. A static pool's is replaced without a look at its pods. */
  private replace(node: RunningNode): boolean {
    const { cluster } = this;
    const pool = cluster.poolOf(node);
    for (const { limits, isStatic } of cluster.pools) if (!isStatic) limits.shutIfExceeded();
    cluster.setGone(node, true);
    const queue = queued(this.podsOf(node));
    if (pool?.isStatic) {
      cluster.fill(pool);
      bindPass(queue, cluster);
    }
    const round = this.provisioner.plan(queue);
    const blocking = pool?.isStatic ? [] : waiting(queue).filter(({ pod }) => !isTiedToNode(pod));
    if (blocking.length > 0) {
      this.stuck.set(node, this.refused(blocking));
      undoRound(cluster, round);
      cluster.setGone(node, false);
      return false;
    }
    this.stuck.delete(node);
    this.pending.push(...launchRound(cluster, round), ...waiting(queue));
    cluster.occupy(node, -1);
    return true;
  }
}

/** Plays the departures out on a cluster, and returns the pods that are refused, each with the node that it keeps. */
export function play(
  start: Start,
  { deleted = [], drifted = [] }: Departures,
): (readonly [...Refused, RunningNode?])[] {
  const { byName, deleting } = start;
  const named = (names: readonly string[]): RunningNode[] => names.flatMap((name) => byName.get(name) ?? []);
  const atOnce = new Set([...deleting, ...named(deleted)]);
  const roll = new Roll(start);
  const pending = roll.run(
    [...atOnce],
    [...new Set(named(drifted))].filter((node) => !atOnce.has(node)),
  );
  return [...pending, ...[...roll.stuck].flatMap(([node, all]) => all.map((each) => [...each, node] as const))];
}
