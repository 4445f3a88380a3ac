// A change, played out on a running cluster: which nodes go, where their pods land, what blocks it, and what it costs.

import type { Located } from '../../base/diagnostics/origin.js';
import { getPath } from '../../base/tree.js';
import { costOf, offeringOf, type Offering, type Prices } from '../../catalog/prices.js';
import { budgetsOf } from '../../karpenter/budgets.js';
import {
  isLaunched,
  isReschedulable,
  type ClusterNode,
  type ClusterPod,
  type ClusterState,
} from '../../karpenter/cluster-state.js';
import { has } from '../../karpenter/features.js';
import { amountsOf } from '../../karpenter/pods/requests.js';
import type { NodePool } from '../../karpenter/types.js';
import type { SimulatedConfig } from '../simulate/input.js';
import type { Stranding } from '../simulate/running.js';
import { blockersOf, strandedPods, type PoolsByName } from './blockers.js';
import { departuresOf, type Departure, type Fate } from './departures.js';
import { Holds, mostEvictions } from './holds.js';
import { play, type Played } from './play.js';
import { grouped, Tenants } from './tenants.js';
import { launchMs, rollTime } from './timing.js';
import type { PodMove, PoolRehearsal, RollTime } from './types.js';
import { unknownsOf } from './unknowns.js';

interface Stage {
  readonly state: ClusterState;
  readonly tenants: Tenants;
  readonly pools: PoolsByName;
  readonly prices: Prices;
  readonly now: Date;
  /** The cluster's time for a launch, for a pool that tells none of its own. */
  readonly launchMs: number | undefined;
  /** Absent where the pods were not read. */
  readonly played: Played | undefined;
  readonly isCostKnown: boolean;
  readonly landings: ReadonlyMap<ClusterPod, string>;
  readonly newNodes: ReadonlyMap<string, Played['newNodes']>;
}

/** How many more nodes, of the size of these, the pool's limits allow. */
function roomUnderLimits({ value }: Located<NodePool>, nodes: readonly ClusterNode[]): number {
  const rooms = [...amountsOf(value.spec.limits)].map(([name, limit]) => {
    const used =
      name === 'nodes' ? nodes.length : nodes.reduce((sum, { capacity }) => sum + (capacity.get(name) ?? 0), 0);
    return used > 0 ? Math.floor(((limit - used) * nodes.length) / used) : Infinity;
  });
  return Math.min(...rooms);
}

function timeOf(name: string, going: readonly Departure[], pods: readonly ClusterPod[], stage: Stage): RollTime {
  const { tenants } = stage;
  const nodes = tenants.nodesOf(name);
  const pool = going.every(({ isAtOnce }) => isAtOnce) ? undefined : stage.pools.get(name);
  const covered = grouped(pods, (pod) => tenants.budgetsOf(pod)[0]);
  const turns = [...covered].reduce((most, [budget, { length }]) => {
    const atOnce = budget ? mostEvictions(budget, tenants.podsUnder(budget).length) : 0;
    return atOnce > 0 ? Math.max(most, Math.ceil(length / atOnce)) : most;
  }, 0);
  const pace = {
    budgets: pool ? budgetsOf(pool.value) : [],
    total: nodes.filter(({ isInitialized }) => isInitialized).length,
    down: nodes.filter(({ isInitialized, isReady, isDeleting }) => isInitialized && !isReady && !isDeleting).length,
    room: pool && stage.newNodes.has(name) ? roomUnderLimits(pool, nodes) : Infinity,
    turns,
    launchMs: launchMs(nodes) ?? stage.launchMs,
  };
  return rollTime(
    going.map(({ drain }) => drain),
    pace,
    stage.now,
  );
}

function rehearsalOf(name: string, departures: readonly Departure[], stage: Stage): PoolRehearsal {
  const { state, tenants, pools, prices, played, landings } = stage;
  const strandedOn = (node: string): readonly Stranding[] => played?.stranded.get(node) ?? [];
  const blockers = blockersOf(departures, strandedOn, pools);
  const stuck = new Set(blockers.flatMap(({ nodes }) => nodes));
  const going = departures.filter(({ node }) => !stuck.has(node.name));
  const gone = new Set(going.map(({ node }) => node));
  const pods = departures.flatMap(({ node }) => tenants.podsOn(node).filter(isReschedulable));
  const stranded = departures.flatMap((each) => strandedPods(each, strandedOn(each.node.name), pools));
  const evicted = new Set(stranded.flatMap(({ pod, isEvicted }) => (isEvicted ? pod : [])));
  const isLost = (pod: ClusterPod): boolean =>
    pod.workload.kind === 'Pod' && (landings.has(pod) || evicted.has(pod.id));
  const moved = pods.filter((pod) => landings.has(pod) && !isLost(pod));
  const lost = new Set(pods.filter(isLost).map(({ id }) => id));
  const moves = moved.map((pod): PodMove => ({ pod: pod.id, from: pod.node ?? '', to: landings.get(pod) ?? '' }));

  const launched = (stage.newNodes.get(name) ?? []).map(({ name, instanceType, zone, capacityType }) => ({
    name,
    instanceType,
    zone,
    capacityType,
  }));
  const running = tenants.nodesOf(name).filter(isLaunched);
  const offerings = (nodes: readonly ClusterNode[]): Offering[] => nodes.map(({ labels }) => offeringOf(labels));
  const isKnown = played !== undefined || departures.length === 0;
  return {
    going: going.map(({ node }) => node.name),
    stuck: departures.flatMap(({ node }) => (stuck.has(node.name) ? node.name : [])),
    assumed: departures.filter(({ isAssumed }) => isAssumed).length,
    launched,
    pods: isKnown ? { moves, stranded: stranded.filter(({ pod }) => !lost.has(pod)), lost: [...lost] } : undefined,
    blockers,
    time: going.length > 0 ? timeOf(name, going, moved, stage) : undefined,
    cost: {
      before: costOf(prices, offerings(running)),
      after: stage.isCostKnown
        ? costOf(prices, [...offerings(running.filter((node) => !gone.has(node))), ...launched])
        : undefined,
    },
    unknown: departures.length > 0 ? unknownsOf(state, pods) : [],
  };
}

function terminatesFirst({ controller, version }: SimulatedConfig): boolean {
  const gate = getPath(controller.value, ['settings', 'featureGates', 'terminateFirstDrift']);
  return has(version, 'terminateFirstDrift') && (gate === true || gate === 'true');
}

/**
 * `config` holds every pool that the cluster will have, and `fates` say what the change means for some. The result has
 * each pool of either, by name. Nodes that have drifted already go too, since they compete for the same room.
 */
export function rehearse(
  config: SimulatedConfig,
  state: ClusterState,
  fates: readonly Fate[],
  now: Date,
): Map<string, PoolRehearsal> {
  const pools = new Map(config.fleet.nodePools.map((pool) => [pool.value.metadata.name, pool]));
  const tenants = new Tenants(state);
  const around = {
    tenants,
    holds: new Holds(tenants, config.version.minor, now),
    terminatesFirst: terminatesFirst(config),
  };
  const untouched = [...pools.keys()].map((name): [string, Fate] => [name, { name }]);
  const all = new Map([...untouched, ...fates.map((fate) => [fate.name, fate] as const)]);
  const byPool = [...all].map(([name, fate]) => [name, departuresOf(fate, pools.get(name), around)] as const);
  const departures = byPool.flatMap(([, own]) => own);
  const played = state.pods && play(config, state, departures);
  const stage: Stage = {
    ...{ state, tenants, pools, now, played },
    prices: config.launch.prices(state.region),
    launchMs: launchMs(state.nodes ?? []),
    isCostKnown: played !== undefined || departures.length === 0,
    landings: new Map(played?.landed.map(({ pod, node }) => [pod, node])),
    newNodes: grouped(played?.newNodes ?? [], ({ nodePool }) => nodePool),
  };
  return new Map(byPool.map(([name, own]) => [name, rehearsalOf(name, own, stage)]));
}
