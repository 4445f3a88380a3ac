// An estimate of the nodes that Karpenter would launch into an empty cluster.

import { allAsWritten } from '../../base/unknown.js';
import { regionOfZone } from '../../catalog/regions.js';
import { failure, type Report } from '../../base/diagnostics/diagnostic.js';
import type { Located } from '../../base/diagnostics/origin.js';
import { count } from '../../base/diagnostics/wording.js';
import type { Workload } from '../../karpenter/pods/workload.js';
import { reachOf } from '../../catalog/reach.js';
import { byText, type ValueMap } from '../../base/tree.js';
import { codes } from './codes.js';
import { conceal } from './conceal.js';
import { findIgnored } from './ignored.js';
import type { SimulatedConfig } from './input.js';
import { planPass, type Provisioning, type Queued } from './karpenter.js';
import { bindPass, type Nodes } from './kube-scheduler.js';
import { Launcher, staticNodes } from './launch.js';
import { bySize, podsOf, replicaName, type Pod } from './pod.js';
import { policiesOf } from './policies.js';
import { SimulatedPool, type SimulatedPlacementGroup } from './pool.js';
import { reasonFor } from './reasons.js';
import { describeNodes, describeOutcomes, type Simulation, type SimulatedNode } from './result.js';
import { largestFirst } from './sizes.js';
import { Topology } from './topology.js';
import { zonesOf } from './zones.js';

export type { WorkloadOutcome, SimulatedNode, Simulation } from './result.js';

/** The most that Kubernetes supports in one cluster. */
const MOST_PODS = 150_000;

/** The pools that are ready, in Karpenter's order: the highest weight first, then the last name first. */
function poolsOf(lowered: SimulatedConfig, zones: readonly string[], daemons: readonly Pod[]): SimulatedPool[] {
  const { fleet, config } = lowered;
  const { catalog, settingsOf } = lowered.launch;
  const region = config.region ?? regionOfZone(zones[0] ?? '');
  const cluster = { catalog: largestFirst(catalog), zones, region, daemons };
  const groups = new Map(
    fleet.placementGroups.map((group): [string, SimulatedPlacementGroup] => [
      group.name,
      { ...group, nodes: new Map() },
    ]),
  );
  return fleet.nodePools
    .map(({ value }) => ({ value, settings: settingsOf(value) }))
    .filter(({ settings }) => settings.family !== undefined || config.form === 'manifests')
    .map(
      ({ value, settings }) =>
        new SimulatedPool(value, settings, groups.get(settings.spec.placementGroupSelector?.name ?? ''), cluster),
    )
    .sort((a, b) => (b.value.spec.weight ?? 0) - (a.value.spec.weight ?? 0) || byText(b.name, a.name));
}

function refuseTooMany(workloads: readonly Workload[], { fleet }: SimulatedConfig): void {
  const amounts = [...workloads, ...fleet.nodePools.map(({ value }) => value.spec)].map(({ replicas = 0 }) => replicas);
  const total = amounts.reduce((a, b) => a + b, 0);
  if (total <= MOST_PODS) return;
  throw failure(codes.tooManyPods, {
    message: `The input has ${count(total, 'replica')}, and a cluster holds at most ${count(MOST_PODS, 'pod')}.`,
    fix: 'Lower the replicas.',
  });
}

function nodeAsWritten({ requested, ...node }: SimulatedNode): SimulatedNode {
  return { ...allAsWritten(node), requested };
}

/** Karpenter plans until it is stuck, the nodes start, and the scheduler binds what it can. That may let Karpenter go on. */
function run(queue: readonly Queued[], plan: Provisioning, launcher: Launcher): Nodes {
  for (;;) {
    while (planPass(queue, plan) > 0);
    const nodes = new Map(plan.claims.map((claim) => [claim, launcher.launch(claim)]));
    if (bindPass(queue, nodes, plan) === 0) return nodes;
  }
}

/**
 * `workloads` are as the cluster admits them, with the spread policy applied. `documents` are those that they were read
 * from, so that the kinds among them that matter can be named.
 */
export function simulate(
  workloads: readonly Workload[],
  documents: readonly Located<ValueMap>[],
  lowered: SimulatedConfig,
  report: Report,
): Simulation {
  refuseTooMany(workloads, lowered);
  const zones = zonesOf(lowered, workloads, report);
  const all = podsOf(workloads, lowered.fleet);
  const daemons = all.filter(({ workload }) => workload.kind === 'DaemonSet');
  const pods = all.filter(({ workload }) => workload.kind !== 'DaemonSet');

  const pools = poolsOf(lowered, zones, daemons);
  const launcher = new Launcher(daemons);
  const claims = pools.flatMap((pool) => (pool.isStatic ? staticNodes(pool, launcher) : []));
  const policies = policiesOf(lowered);
  const topology = new Topology(pods, pools, policies.respectsPreferences);
  const plan = { pools, policies, claims, topology, minor: lowered.version.minor };
  const queue = pods.map((pod) => ({ pod, next: 0 }));
  const nodes = run(
    queue.toSorted((a, b) => bySize(a.pod, b.pod)),
    plan,
    launcher,
  );

  const reach = reachOf({ ...lowered.launch, zones });
  const unschedulable = queue.flatMap(({ pod, next }) => {
    const length = pod.workload.replicas - next;
    const reason = length > 0 ? reasonFor(pod, plan, reach) : '';
    return Array.from({ length }, (_, index) => ({ pod: replicaName(pod, next + index), workload: pod.name, reason }));
  });
  return conceal(lowered, {
    zones,
    nodes: describeNodes(nodes).map(nodeAsWritten),
    unschedulable: allAsWritten(unschedulable),
    workloads: allAsWritten(describeOutcomes(queue, nodes)),
    ignored: allAsWritten(findIgnored(workloads, documents, lowered, report)),
  });
}
