// Karpenter plans a batch of pods, the nodes start, and the scheduler binds what it can. That may let Karpenter go on.

import { whyPassedOver } from '../../karpenter/pods/passed-over.js';
import type { SimulatedCluster } from './cluster.js';
import type { Provisioner, Round } from './karpenter.js';
import { bindPass } from './kube-scheduler.js';
import { queued, waiting, type Replica } from './pod.js';

function endRound(cluster: SimulatedCluster, { claims }: Round): void {
  cluster.topology.forgetPlanned();
  for (const pool of cluster.pools) pool.endRound();
  for (const { opening } of claims) opening.pool.occupy((key) => opening.valueOf(key), -1);
}

/** Returns the pods of the nodes that no zone offers. */
export function launchRound(cluster: SimulatedCluster, round: Round): Replica[] {
  endRound(cluster, round);
  return round.claims.flatMap(({ traits, types, pods }) => {
    const node = cluster.launcher.launch(traits, types);
    if (!node) return pods;
    cluster.charge(node, 1);
    cluster.occupy(node, 1);
    for (const replica of pods) cluster.bind(replica, node);
    return [];
  });
}

export function undoRound(cluster: SimulatedCluster, round: Round): void {
  endRound(cluster, round);
  for (const [replica, node] of round.nominated) cluster.unbind(replica, node);
}

/** Finds nodes for pending pods, and returns those that stay pending. */
export function schedule(replicas: Iterable<Replica>, cluster: SimulatedCluster, provisioner: Provisioner): Replica[] {
  const unlaunched: Replica[][] = [];
  let queue = queued(replicas);
  const passedOver = new Set(queue.filter(({ pod }) => whyPassedOver(pod, cluster.minor)));
  for (let isMoving = true; isMoving;) {
    const round = provisioner.plan(queue.filter((each) => !passedOver.has(each)));
    unlaunched.push(launchRound(cluster, round));
    isMoving = bindPass(queue, cluster) + round.claims.length > 0;
    queue = queue.filter(({ replicas: all, next }) => next < all.length);
  }
  return [...waiting(queue), ...unlaunched.flat()];
}
