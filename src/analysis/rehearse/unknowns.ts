import { count } from '../../base/diagnostics/wording.js';
import { getPath } from '../../base/tree.js';
import type { ClusterPod, ClusterState } from '../../karpenter/cluster-state.js';
import type { Workload } from '../../karpenter/pods/workload.js';

const WITHOUT: Readonly<Record<string, string>> = {
  Node: 'The Nodes were not read, so their annotations and the room on nodes outside Karpenter are unknown.',
  NodeClaim: 'The NodeClaims were not read, so drifted nodes and their terminationGracePeriod are unknown.',
  PodDisruptionBudget: 'The PodDisruptionBudgets were not read, and one may block the roll.',
  DaemonSet: 'The DaemonSets were not read, so new nodes may have less room.',
};

function isBeyondModel({ source, specPath }: Workload): boolean {
  const field = (name: string): unknown => getPath(source.value, [...specPath, name]);
  return (
    (field('schedulerName') ?? 'default-scheduler') !== 'default-scheduler' || field('resourceClaims') !== undefined
  );
}

/** What a rehearsal of these pods' move cannot take into account, a sentence each. */
export function unknownsOf({ unread, volumes, pods: all }: ClusterState, pods: readonly ClusterPod[]): string[] {
  if (!all)
    return [
      'The pods were not read, so karpctl cannot tell where they move, which nodes they block, or the cost afterwards.',
    ];
  const untied = pods.filter(({ claims }) => claims.some((claim) => !volumes?.get(claim)?.terms)).length;
  const beyond = pods.filter(({ workload }) => isBeyondModel(workload)).length;
  return [
    ...Object.entries(WITHOUT).flatMap(([kind, text]) => (unread.includes(kind) ? text : [])),
    ...(untied > 0 ? [`The volumes of ${count(untied, 'pod')} were not read, and may tie them to a zone.`] : []),
    ...(beyond > 0
      ? [`karpctl does not model the resourceClaims or the custom scheduler of ${count(beyond, 'pod')}.`]
      : []),
  ];
}
