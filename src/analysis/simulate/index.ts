// An estimate of the nodes that Karpenter would launch for some workloads, in an empty cluster or in a running one.

import { cached } from '../../base/cached.js';
import { failure, type Report } from '../../base/diagnostics/diagnostic.js';
import type { Located } from '../../base/diagnostics/origin.js';
import { count } from '../../base/diagnostics/wording.js';
import type { ValueMap } from '../../base/tree.js';
import { allAsWritten } from '../../base/unknown.js';
import type { PoolRefusal } from '../../catalog/refusals.js';
import type { ClusterState } from '../../karpenter/cluster-state.js';
import { MOST_PODS, type Workload } from '../../karpenter/pods/workload.js';
import { SimulatedCluster } from './cluster.js';
import { codes } from './codes.js';
import { concealer } from './conceal.js';
import { findIgnored } from './ignored.js';
import type { SimulatedConfig } from './input.js';
import { queueOf, type Queued } from './pod.js';
import { reasonOf } from './reasons.js';
import { describeNodes, describeOutcomes, type Simulation } from './result.js';
import { play } from './roll.js';
import { startFrom, type Start } from './start.js';
import { zonesOf } from './zones.js';

export type { WorkloadOutcome, SimulatedNode, Simulation } from './result.js';

function refuseTooMany(workloads: readonly Workload[], { fleet }: SimulatedConfig): void {
  const amounts = [...workloads, ...fleet.nodePools.map(({ value }) => value.spec)].map(({ replicas = 0 }) => replicas);
  const total = amounts.reduce((a, b) => a + b, 0);
  if (total <= MOST_PODS) return;
  throw failure(codes.tooManyPods, {
    message: `The input has ${count(total, 'replica')}, and a cluster holds at most ${count(MOST_PODS, 'pod')}.`,
    fix: 'Lower the replicas.',
  });
}

const isDaemon = ({ pod }: Queued): boolean => pod.workload.kind === 'DaemonSet';

function startEmpty(lowered: SimulatedConfig, queue: readonly Queued[], zones: readonly string[]): Start {
  const daemons = queue.filter(isDaemon).map(({ pod }) => pod);
  const others = queue.filter((each) => !isDaemon(each));
  const moving = new Set(others.map(({ pod }) => pod));
  const cluster = new SimulatedCluster(lowered, {
    zones,
    daemons,
    moving,
    staying: [],
    namespaces: undefined,
    infix: '-',
  });
  const pending = others.flatMap(({ replicas }) => replicas);
  return { cluster, zones, pending, byName: new Map(), deleting: [], movable: new Map() };
}

/** A workload takes the place of the cluster's own of that name, as it would once applied. */
function without(state: ClusterState, workloads: readonly Workload[]): ClusterState {
  const idOf = ({ namespace, kind, name }: Workload): string => `${namespace}/${kind}/${name}`;
  const given = new Set(workloads.map(idOf));
  return {
    ...state,
    pods: state.pods?.filter(({ workload }) => !given.has(idOf(workload))),
    daemonSets: state.daemonSets?.filter((workload) => !given.has(idOf(workload))),
  };
}

/**
 * `workloads` are as the cluster admits them, with the spread policy applied. `documents` are those that they were read
 * from, so that the kinds among them that matter can be named. A running cluster's pending pods are placed with them.
 */
export function simulate(
  workloads: readonly Workload[],
  documents: readonly Located<ValueMap>[],
  lowered: SimulatedConfig,
  report: Report,
  state?: ClusterState,
): Simulation {
  refuseTooMany(workloads, lowered);
  const queue = queueOf(workloads);
  const start = state
    ? startFrom(lowered, without(state, workloads), new Set(), queue)
    : startEmpty(lowered, queue, zonesOf(lowered, workloads, report));
  const { cluster, zones, movable, byName } = start;
  const conceal = concealer(lowered);
  const reasons = new Map<readonly PoolRefusal[], string>();
  const refused = new Map(play(start, {}).map(([replica, refusals]) => [replica, refusals]));
  const unschedulable = [...new Set([...start.pending, ...refused.keys()])].flatMap((replica) => {
    const refusals = refused.get(replica);
    const reason = refusals && cached(reasons, refusals, () => conceal.text(reasonOf(refusals)));
    return reason ? { pod: replica.name, workload: replica.pod.name, reason } : [];
  });
  const onRunningNodes = [...byName].flatMap(([node, { pods, isGone }]) =>
    [...pods].flatMap((each) =>
      movable.has(each) && !isGone ? { pod: each.name, workload: each.pod.name, node } : [],
    ),
  );
  const { nodes, cost } = describeNodes(cluster);
  const pods = [...queue.filter((each) => !isDaemon(each)), ...movable.keys()].map(({ pod }) => pod);
  return {
    zones,
    nodes: nodes.map(conceal.node),
    cost,
    ...(state && { onRunningNodes: allAsWritten(onRunningNodes) }),
    unschedulable: allAsWritten(unschedulable),
    workloads: allAsWritten(describeOutcomes(pods, cluster)),
    ignored: allAsWritten(findIgnored(workloads, documents, lowered, report, state !== undefined)),
  };
}
