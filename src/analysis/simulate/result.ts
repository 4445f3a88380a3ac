import { LABEL } from '../../karpenter/labels.js';
import { addAmounts, type Amounts } from '../../karpenter/pods/requests.js';
import type { StringMap, Taint } from '../../karpenter/types.js';
import type { Ignored } from './ignored.js';
import type { Queued } from './karpenter.js';
import type { Nodes } from './kube-scheduler.js';
import { replicaName, type Pod } from './pod.js';
import { cached } from './sizes.js';

export interface SimulatedNode {
  readonly name: string;
  readonly instanceType: string;
  readonly zone: string;
  readonly nodePool: string;
  /** Without those of DaemonSets. */
  readonly pods: readonly { readonly name: string; readonly workload: string }[];
  readonly daemonSets: readonly string[];
  /** The labels that the pool and the launch decide. The type adds its own. */
  readonly labels: Readonly<StringMap>;
  readonly taints: readonly Taint[];
  /** With the DaemonSets' share. */
  readonly requested: Amounts;
  readonly allocatable: Readonly<Record<string, number>>;
}

/** How one workload fares. The losses are the worst for that workload, before anything is replaced. */
export interface WorkloadOutcome {
  readonly name: string;
  readonly kind: string;
  readonly replicas: number;
  readonly running: number;
  readonly afterZoneLoss: number;
  readonly afterNodeLoss: number;
}

export interface Simulation {
  readonly zones: readonly string[];
  readonly nodes: readonly SimulatedNode[];
  readonly unschedulable: readonly { readonly pod: string; readonly workload: string; readonly reason: string }[];
  readonly workloads: readonly WorkloadOutcome[];
  readonly ignored: readonly Ignored[];
}

export function describeNodes(nodes: Nodes): SimulatedNode[] {
  const numbers = new Map<string, number>();
  return [...nodes].map(([{ template, pods, used }, { type, allocatable, launchLabels, daemons, daemonRequests }]) => {
    const { pool } = template;
    numbers.set(pool.name, (numbers.get(pool.name) ?? 0) + 1);
    return {
      name: `${pool.name}-${numbers.get(pool.name)}`,
      instanceType: type.name,
      zone: launchLabels[LABEL.zone] ?? '',
      nodePool: pool.name,
      pods: pods.map(({ pod, ordinal }) => ({ name: replicaName(pod, ordinal), workload: pod.name })),
      daemonSets: daemons.map(({ name }) => name),
      labels: launchLabels,
      taints: pool.taints,
      requested: addAmounts(used, daemonRequests),
      allocatable,
    };
  });
}

export function describeOutcomes(queue: readonly Queued[], nodes: Nodes): WorkloadOutcome[] {
  const shares = new Map<Pod, { zones: Map<unknown, number>; nodes: Map<unknown, number> }>();
  const raise = (counts: Map<unknown, number>, key: unknown): unknown => counts.set(key, (counts.get(key) ?? 0) + 1);
  for (const [claim, { labels }] of nodes) {
    for (const { pod } of claim.pods) {
      const share = cached(shares, pod, () => ({
        zones: new Map<unknown, number>(),
        nodes: new Map<unknown, number>(),
      }));
      raise(share.zones, labels[LABEL.zone]);
      raise(share.nodes, claim);
    }
  }
  const largest = (counts?: Map<unknown, number>): number =>
    [...(counts?.values() ?? [])].reduce((a, b) => Math.max(a, b), 0);
  return queue.map(({ pod, next: running }) => ({
    name: pod.name,
    kind: pod.workload.kind,
    replicas: pod.workload.replicas,
    running,
    afterZoneLoss: running - largest(shares.get(pod)?.zones),
    afterNodeLoss: running - largest(shares.get(pod)?.nodes),
  }));
}
