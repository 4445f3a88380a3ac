import { costOf, priceOf, type Cost, type Prices } from '../../catalog/prices.js';
import { LABEL } from '../../karpenter/labels.js';
import type { Amounts } from '../../karpenter/pods/requests.js';
import type { StringMap, Taint } from '../../karpenter/types.js';
import type { SimulatedCluster } from './cluster.js';
import type { Ignored } from './ignored.js';
import type { Launch } from './launch.js';
import type { RunningNode } from './nodes.js';
import type { Pod } from './pod.js';

export interface SimulatedNode {
  readonly name: string;
  readonly instanceType: string;
  readonly zone: string;
  readonly capacityType: string;
  /** Absent where it is unknown. */
  readonly hourlyPrice: number | undefined;
  readonly nodePool: string;
  /** Without those of DaemonSets. */
  readonly pods: readonly { readonly name: string; readonly workload: string }[];
  readonly daemonSets: readonly string[];
  /** The labels that the pool and the launch decide. The type adds its own. */
  readonly labels: Readonly<StringMap>;
  readonly taints: readonly Taint[];
  /** With the DaemonSets' share. */
  readonly requested: Amounts;
  /** What is unknown is infinite. */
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
  /** The new ones. */
  readonly nodes: readonly SimulatedNode[];
  readonly cost: Cost;
  /** The pods that go to nodes which already run. Absent for an empty cluster. */
  readonly onRunningNodes?: readonly { readonly pod: string; readonly workload: string; readonly node: string }[];
  readonly unschedulable: readonly { readonly pod: string; readonly workload: string; readonly reason: string }[];
  readonly workloads: readonly WorkloadOutcome[];
  readonly ignored: readonly Ignored[];
}

function describeNode({ facts, pods }: RunningNode, launch: Launch, prices: Prices): SimulatedNode {
  const { type, zone, capacityType, pool, allocatable, launchLabels, daemons, daemonRequests } = launch;
  const requested = new Map(daemonRequests);
  for (const { pod } of pods)
    for (const [name, amount] of pod.requests) requested.set(name, (requested.get(name) ?? 0) + amount);
  const offering = { instanceType: type.name, zone, capacityType };
  return {
    name: facts.name,
    ...offering,
    hourlyPrice: priceOf(prices, offering)?.hourly,
    nodePool: pool.name,
    pods: [...pods].map(({ pod, name }) => ({ name, workload: pod.name })),
    daemonSets: daemons.map(({ name }) => name),
    labels: launchLabels,
    taints: pool.taints,
    requested,
    allocatable,
  };
}

/** The nodes that the simulation launched, and what they cost. */
export function describeNodes({ launcher, prices }: SimulatedCluster): Pick<Simulation, 'nodes' | 'cost'> {
  const nodes = [...launcher.launched].map(([node, launch]) => describeNode(node, launch, prices));
  return { nodes, cost: costOf(prices, nodes) };
}

/** One for each workload of these pods, in their order. */
export function describeOutcomes(pods: readonly Pod[], { nodes }: SimulatedCluster): WorkloadOutcome[] {
  const shares = new Map(
    pods.map(({ workload, name }) => [
      workload,
      { name, running: 0, zones: new Map<unknown, number>(), nodes: new Map<unknown, number>() },
    ]),
  );
  const raise = (counts: Map<unknown, number>, key: unknown): unknown => counts.set(key, (counts.get(key) ?? 0) + 1);
  for (const node of nodes.all.filter(({ isGone }) => !isGone)) {
    for (const { pod } of node.pods) {
      const share = shares.get(pod.workload);
      if (!share) continue;
      share.running++;
      raise(share.zones, node.traits.valueOf(LABEL.zone));
      raise(share.nodes, node);
    }
  }
  const largest = (counts: Map<unknown, number>): number => [...counts.values()].reduce((a, b) => Math.max(a, b), 0);
  return [...shares].map(([{ kind, replicas }, { name, running, ...share }]) => ({
    name,
    kind,
    replicas,
    running,
    afterZoneLoss: running - largest(share.zones),
    afterNodeLoss: running - largest(share.nodes),
  }));
}
