// How a running fleet is doing, in Karpenter's own words.

import { cached } from '../../base/cached.js';
import { conditionOf, isDrifted } from '../../karpenter/cluster-state.js';
import type { ClusterEvent, ClusterNode, ClusterState } from '../../karpenter/cluster-state.js';
import { meaningOfDrift } from './drift.js';

/** Something that Karpenter wrote of some of a pool's nodes. */
export interface NodeRemark {
  /** A NodeClaim's condition, such as `Drifted` or `Launched`. For an event, `Event`. */
  readonly condition: string;
  readonly reason: string;
  readonly message: string;
  readonly nodes: readonly string[];
}

type Said = Omit<NodeRemark, 'nodes'>;

const STEPS = ['Launched', 'Registered', 'Initialized'];
/** Karpenter deletes a NodeClaim that fails for one of these, so only the event is left. */
const LAUNCH_EVENTS = ['InsufficientCapacityError', 'NodeClassNotReady'];

/** The newest event of one reason, by its object. */
export function latestEvents({ events = [] }: ClusterState, reason: string): Map<string, ClusterEvent> {
  return new Map(
    events.flatMap((event) => (event.reason === reason ? [[event.object, event] as const] : [])).reverse(),
  );
}

/** Why a node is not up: the first of its steps that is not done. */
export function startingProblem({ claim }: ClusterNode): Said | undefined {
  const step = STEPS.map((type) => conditionOf(claim, type)).find((each) => each && each.status !== 'True');
  if (!step?.reason || step.reason === 'AwaitingReconciliation') return undefined;
  return { condition: step.type, reason: step.reason, message: step.message ?? '' };
}

export function driftOf(node: ClusterNode): Said | undefined {
  if (!isDrifted(node)) return undefined;
  const { reason = 'Drifted', message = reason } = conditionOf(node.claim, 'Drifted') ?? {};
  return {
    condition: 'Drifted',
    reason,
    message: message && message !== reason ? message : (meaningOfDrift(reason) ?? ''),
  };
}

/** By pool: why nodes have drifted or do not come up, and what Karpenter says blocks the drifted ones. */
export function remarksOf(state: ClusterState): Map<string, NodeRemark[]> {
  const byPool = new Map<string, Map<string, Said & { nodes: string[] }>>();
  function add(pool: string, node: string, said: Said | undefined): void {
    if (!said) return;
    // EC2's errors differ in their request's ID.
    const key = `${said.condition} ${said.reason} ${said.reason === 'DisruptionBlocked' ? said.message : ''}`;
    const remarks = cached(byPool, pool, () => new Map<string, Said & { nodes: string[] }>());
    cached(remarks, key, () => ({ ...said, nodes: [] })).nodes.push(node);
  }
  const ofEvent = (event: ClusterEvent | undefined): Said | undefined =>
    event && { condition: 'Event', reason: event.reason, message: event.message };
  const blocked = latestEvents(state, 'DisruptionBlocked');
  for (const node of state.nodes ?? []) {
    if (node.pool === undefined) continue;
    add(node.pool, node.name, startingProblem(node));
    add(node.pool, node.name, driftOf(node));
    if (isDrifted(node) && !node.isDeleting)
      add(node.pool, node.name, ofEvent(blocked.get(`NodeClaim/${node.claim?.name}`)));
  }
  for (const [object, event] of LAUNCH_EVENTS.flatMap((reason) => [...latestEvents(state, reason)])) {
    const [, claim, pool] = /^NodeClaim\/((.+)-[^-]+)$/.exec(object) ?? [];
    if (claim && pool) add(pool, claim, ofEvent(event));
  }
  return new Map([...byPool].map(([pool, remarks]) => [pool, [...remarks.values()]]));
}

/** The pods that the scheduler has found no node for, with Karpenter's reason where it has given one. */
export function pendingPods(state: ClusterState): { pod: string; reason: string | undefined }[] | undefined {
  const refusals = latestEvents(state, 'FailedScheduling');
  return state.pods
    ?.filter(
      ({ isUnschedulable, isDeleting, workload }) => isUnschedulable && !isDeleting && workload.kind !== 'DaemonSet',
    )
    .map(({ id }) => ({ pod: id, reason: refusals.get(`Pod/${id}`)?.message }));
}
