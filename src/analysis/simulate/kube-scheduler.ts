// The scheduler's part. It knows only the nodes that exist, so it can bind a pod that Karpenter launched nothing for.

import { lastResorts, type Attempt } from './attempts.js';
import type { SimulatedCluster } from './cluster.js';
import { nodeFilterOf } from './node-filter.js';
import type { RunningNode, NodeShape } from './nodes.js';
import type { Queued } from './pod.js';
import { admits, type TopologyRule } from './topology-group.js';

/** A spread's domains are those of the nodes that it covers, and that have the keys of all the pod's spreads. */
function floorOf({ group }: TopologyRule, rules: readonly TopologyRule[], all: readonly NodeShape[]): number {
  const { key, spread } = group.term;
  if (!spread) return 0;
  const keys = rules
    .filter((rule) => rule.group.term.spread && !rule.group.isPerNode)
    .map((rule) => rule.group.term.key);
  const shapes = all.filter(
    (shape) => shape.size > 0 && group.covers(shape) && keys.every((each) => shape.valueOf(each) !== undefined),
  );
  if (!group.isPerNode) return group.floor([...new Set(shapes.flatMap((shape) => shape.valueOf(key) ?? []))]);
  if (shapes.reduce((sum, { size }) => sum + size, 0) > group.counts.size) return 0;
  return group.floor(shapes.flatMap(({ nodes }) => nodes.filter(({ isGone }) => !isGone)));
}

/** A node without the key is in no domain, which only an anti-affinity accepts. */
function passes(rule: TopologyRule, shape: NodeShape, node: RunningNode | undefined, floor: number): boolean {
  if (rule.group.isPerNode) return !node || admits(rule, node, floor);
  const domain = shape.valueOf(rule.group.term.key);
  return domain === undefined ? rule.group.term.kind === 'anti-affinity' : admits(rule, domain, floor);
}

/** Gives each node at most one pod. A floor only rises, so one from the start is safe, and the next sweep takes up the slack. */
function sweep(queued: Queued, attempt: Attempt, cluster: SimulatedCluster): void {
  const { nodeSearch, nodes, filters } = cluster;
  const isFiltered = ({ group }: TopologyRule): boolean => group.isPerNode && !group.term.spread;
  const shapes = nodeSearch.shapesFor(attempt).filter(({ room }) => room.next(queued.pod.requests, 0) >= 0);
  if (shapes.length === 0) return;
  const filter = nodeFilterOf(attempt.rules.filter(isFiltered), filters);
  const rules = attempt.rules.filter((rule) => !isFiltered(rule));
  const floors = rules.map((rule) => floorOf(rule, rules, nodes.shapes));
  const suits = (shape: NodeShape, node?: RunningNode): boolean =>
    rules.every((rule, index) => passes(rule, shape, node, floors[index] ?? 0));
  for (const shape of shapes.filter((each) => suits(each))) {
    for (const node of nodeSearch.takers(shape, queued.pod, attempt, filter)) {
      const replica = queued.replicas[queued.next];
      if (!replica) return;
      if (!suits(shape)) break;
      if (!suits(shape, node)) continue;
      cluster.bind(replica, node);
      queued.next++;
    }
  }
}

/** Binds what it can of the queue to running nodes, and returns how many pods that was. */
export function bindPass(queue: readonly Queued[], cluster: SimulatedCluster): number {
  let bound = 0;
  for (const queued of queue) {
    const { pod, replicas, next: first } = queued;
    if (first === replicas.length) continue;
    const attempts = lastResorts(pod, cluster.topology.of(pod).rules);
    for (let before = -1; before < queued.next && queued.next < replicas.length;) {
      before = queued.next;
      for (const attempt of attempts) sweep(queued, attempt, cluster);
    }
    bound += queued.next - first;
  }
  return bound;
}
