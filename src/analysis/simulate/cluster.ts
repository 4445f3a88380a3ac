// A cluster during a simulation: its pools, its nodes and where its pods are.

import { byText, getKey } from '../../base/tree.js';
import type { Prices } from '../../catalog/prices.js';
import { reachOf, type Reach } from '../../catalog/reach.js';
import { regionOfZone } from '../../catalog/regions.js';
import { LABEL } from '../../karpenter/labels.js';
import type { NodePool } from '../../karpenter/types.js';
import { settled, withGroupRoom } from './choices.js';
import { Domains } from './domains.js';
import type { SimulatedConfig } from './input.js';
import { Launcher } from './launch.js';
import type { NodeFilter } from './node-filter.js';
import { NodeSearch } from './node-search.js';
import { RunningNodes, type RunningNode } from './nodes.js';
import { withReservations } from './offerings.js';
import type { Pod, Replica } from './pod.js';
import { policiesOf, type Policies } from './policies.js';
import { SimulatedPool, type Selected } from './pool.js';
import { termsOf } from './terms.js';
import { Topology, type PodPopulation } from './topology.js';

export interface ClusterSetting extends PodPopulation {
  readonly zones: readonly string[];
  readonly daemons: readonly Pod[];
  /** What a running cluster tells of a pool's class. */
  readonly selectedBy?: (pool: NodePool) => Partial<Selected>;
  /** Stands in a new node's name, between its pool and its number. */
  readonly infix: string;
}

/** The labels of nodes that some pod asks about. */
function askedKeys({ moving, staying, daemons }: ClusterSetting): Set<string> {
  const keys = new Set<string>([LABEL.zone]);
  for (const { terms, preferences, volumes } of [...moving, ...daemons]) {
    for (const term of [...terms, ...preferences, ...volumes.flatMap((tie) => tie.terms)])
      for (const key of term.keys()) keys.add(key);
  }
  for (const workload of new Set([...moving, ...staying].map((pod) => pod.workload)))
    for (const { key } of termsOf(workload)) keys.add(key);
  return keys;
}

export class SimulatedCluster {
  /** Those that are ready, in Karpenter's order: the highest weight first, then the last name first. */
  readonly pools: readonly SimulatedPool[];
  readonly nodes: RunningNodes;
  readonly nodeSearch: NodeSearch;
  readonly launcher: Launcher;
  readonly topology: Topology;
  readonly filters = new Map<string, NodeFilter>();
  readonly policies: Policies;
  readonly prices: Prices;
  readonly reach: Reach;
  /** Karpenter's minor version. */
  readonly minor: number;
  private readonly byName: ReadonlyMap<string | undefined, SimulatedPool>;

  constructor(lowered: SimulatedConfig, setting: ClusterSetting) {
    const { fleet, config, launch, version } = lowered;
    const { zones, daemons, selectedBy } = setting;
    const region = config.region ?? regionOfZone(zones[0] ?? '');
    this.minor = version.minor;
    this.policies = policiesOf(lowered);
    this.prices = launch.prices(region);
    this.reach = reachOf({ ...launch, zones }, daemons);
    const shared = { catalog: launch.catalog, prices: this.prices, region };
    const groups = new Map(
      fleet.placementGroups.map((group) => [group.name, { ...group, nodes: new Map<string, number>() }]),
    );
    this.pools = launch.pools
      .filter((pool) => launch.settingsOf(pool).family !== undefined || config.form === 'manifests')
      .map((pool) => {
        const room = this.reach.roomOf(pool);
        const placementGroup = groups.get(room.settings.spec.placementGroupSelector?.name ?? '');
        const plain = { zones, zoneIds: launch.catalog.zones, placementGroup, reservations: undefined };
        return new SimulatedPool(pool, room, { ...plain, ...selectedBy?.(pool) }, shared);
      })
      .sort((a, b) => (b.value.spec.weight ?? 0) - (a.value.spec.weight ?? 0) || byText(b.name, a.name));
    this.byName = new Map(this.pools.map((pool) => [pool.name, pool]));
    this.nodes = new RunningNodes(askedKeys(setting));
    this.nodeSearch = new NodeSearch(this.nodes);
    this.launcher = new Launcher(this.nodes, daemons, setting.infix);
    this.topology = new Topology(setting, new Domains(this.pools, this.nodes), this.policies.respectsPreferences);
  }

  poolOf({ facts }: RunningNode): SimulatedPool | undefined {
    return this.byName.get(facts.pool);
  }

  /** Counts a node that comes, or with -1 one that goes, against its pool's limits. */
  charge(node: RunningNode, nodes: 1 | -1): void {
    const pool = this.poolOf(node);
    if (!pool) return;
    pool.size += nodes;
    pool.limits.charge(node.facts.capacity, nodes);
  }

  /** The same for its placement group and its reservation, which it holds until it is terminated. */
  occupy(node: RunningNode, nodes: 1 | -1): void {
    this.poolOf(node)?.occupy((key) => getKey(node.facts.labels, key), nodes);
  }

  bind(replica: Replica, node: RunningNode): void {
    node.take(replica);
    this.topology.record(replica.pod, node, 1);
  }

  unbind(replica: Replica, node: RunningNode): void {
    node.drop(replica);
    this.topology.record(replica.pod, node, -1);
    this.nodes.reliefs++;
  }

  /** Takes a node out of the cluster, or puts it back. It keeps its list of pods. */
  setGone(node: RunningNode, isGone: boolean): void {
    const change = isGone ? -1 : 1;
    this.nodes.setGone(node, isGone);
    this.charge(node, change);
    for (const { pod } of node.pods) this.topology.record(pod, node, change);
    if (!isGone) this.nodes.reliefs++;
  }

  /** Launches a static pool's missing replicas, each of the pool's cheapest type. */
  fill(pool: SimulatedPool): void {
    const { root, value, limits } = pool;
    while (root && pool.size < (value.spec.replicas ?? 0)) {
      const [placed] = settled(root, withGroupRoom(root, []));
      const [template] = placed ? withReservations(placed) : [];
      const node = template && this.launcher.launch(template, template.types & limits.allowed());
      if (!node) return;
      this.charge(node, 1);
      this.occupy(node, 1);
    }
  }
}
