import type { Catalog, TypeSet } from '../../catalog/catalog.js';
import type { InstanceType } from '../../catalog/instance-type.js';
import { matchTypes } from '../../catalog/match.js';
import { allocatable, capacity, type Resources } from '../../catalog/resources.js';
import type { NodeSettings } from '../../catalog/settings.js';
import { has } from '../../karpenter/features.js';
import { LABEL } from '../../karpenter/labels.js';
import type { PlacementGroup } from '../../karpenter/placement.js';
import { amountsOf, type Amounts } from '../../karpenter/pods/requests.js';
import { untolerated } from '../../karpenter/pods/taints.js';
import {
  incompatibleLabels,
  intersectRequirements,
  poolRequirements,
  requirementsId,
  requirementsOf,
  type Requirements,
} from '../../karpenter/requirements.js';
import type { NodePool, Requirement, Taint } from '../../karpenter/types.js';
import { getKey } from '../../base/tree.js';
import { ClaimTemplate } from './claim-template.js';
import type { Pod } from './pod.js';
import { clash, type HostPort } from './ports.js';
import { cached, TypesByAmount } from './sizes.js';

/** What all pools share. */
export interface SimulatedCluster {
  /** With its largest type first. */
  readonly catalog: Catalog;
  readonly zones: readonly string[];
  readonly region: string | undefined;
  readonly daemons: readonly Pod[];
}

/** A placement group, with the number of its nodes in each zone. Several pools can share one. */
export interface SimulatedPlacementGroup extends PlacementGroup {
  readonly nodes: Map<string, number>;
}

const NODE_LIMIT = 'nodes';
const RACK_SPREAD_PER_ZONE = 7;

/** The labels that the cluster and the class settle, which the pool's own requirements leave open. */
function launchRequirements(
  { zones, region }: SimulatedCluster,
  settings: NodeSettings,
  group?: SimulatedPlacementGroup,
): Requirement[] {
  const list: Requirement[] = [{ key: LABEL.zone, operator: 'In', values: [...zones] }];
  if (region !== undefined) list.push({ key: LABEL.region, operator: 'In', values: [region] });
  if (group || !settings.spec.placementGroupSelector) {
    const values = Array.from({ length: group?.partitionCount ?? 0 }, (_, index) => String(index + 1));
    list.push({ key: LABEL.placementGroupPartition, operator: 'In', values });
  }
  return list;
}

/** A pool during a simulation: what its types have room for, and what is left of its limits. */
export class SimulatedPool {
  readonly name: string;
  readonly taints: readonly Taint[];
  /** A static pool has its `replicas`, and launches nothing for a pod. */
  readonly isStatic: boolean;
  readonly requirements: Requirements;
  readonly hasMinValues: boolean;
  readonly catalog: Catalog;
  /** The templates that hold a node. */
  readonly active = new Set<ClaimTemplate>();
  readonly remaining: Map<string, number>;
  /** The resources that a type must not be short of, even where no pod asks for them. */
  readonly alwaysCounted: ReadonlySet<string>;
  private readonly templates = new Map<string, ClaimTemplate | undefined>();
  private readonly room = new Map<string, TypesByAmount>();
  private readonly cost = new Map<string, TypesByAmount>();
  private readonly allocatables = new Map<InstanceType, Resources>();
  private daemonTypes: { daemon: Pod; types: TypeSet; members: ReadonlySet<InstanceType> }[] | undefined;
  private firstTemplate: ClaimTemplate | undefined;

  constructor(
    readonly value: NodePool,
    readonly settings: NodeSettings,
    readonly placementGroup: SimulatedPlacementGroup | undefined,
    private readonly cluster: SimulatedCluster,
  ) {
    this.name = value.metadata.name;
    this.catalog = cluster.catalog;
    this.taints = value.spec.template.spec.taints ?? [];
    this.alwaysCounted = new Set(['cpu', 'memory', ...cluster.daemons.flatMap(({ requests }) => [...requests.keys()])]);
    this.isStatic = value.spec.replicas !== undefined;
    this.remaining = new Map(amountsOf(value.spec.limits));
    if (!this.isStatic && !has(settings.minor, 'dynamicNodeLimit')) this.remaining.delete(NODE_LIMIT);
    this.requirements = intersectRequirements(
      poolRequirements(value),
      requirementsOf(launchRequirements(cluster, settings, placementGroup)),
    );
    this.hasMinValues = [...this.requirements.values()].some(({ minValues }) => minValues !== undefined);
  }

  /** Where a new node starts. Nothing where the pool can launch no type. */
  get root(): ClaimTemplate | undefined {
    return (this.firstTemplate ??= this.template(this.requirements));
  }

  /** The one template of this pool with these requirements, if any type meets them. */
  template(requirements: Requirements): ClaimTemplate | undefined {
    return cached(this.templates, requirementsId(requirements), () => ClaimTemplate.of(this, requirements));
  }

  allocatable(type: InstanceType): Resources {
    return cached(this.allocatables, type, () => allocatable(type, this.settings));
  }

  /** As in Karpenter, a DaemonSet counts on every type that it could run on, whatever the node's zone. */
  private daemons(): NonNullable<SimulatedPool['daemonTypes']> {
    return (this.daemonTypes ??= this.cluster.daemons
      .filter(({ tolerations }) => !untolerated(this.taints, tolerations))
      .map((daemon) => {
        const types = daemon.terms
          .filter((term) => incompatibleLabels(this.requirements, term, this.settings.minor).length === 0)
          .reduce((set, term) => set | matchTypes(this.catalog, term, this.settings), 0n);
        return { daemon, types, members: new Set(this.catalog.list(types)) };
      }));
  }

  /** What each type has of a resource once the DaemonSets run. */
  roomFor(resource: string): TypesByAmount {
    const left = (type: InstanceType): number =>
      this.daemons().reduce(
        (room, { daemon, members }) => room - (members.has(type) ? (daemon.requests.get(resource) ?? 0) : 0),
        getKey(this.allocatable(type), resource) ?? 0,
      );
    return cached(this.room, resource, () => new TypesByAmount(this.catalog, left));
  }

  /** The types that hold both amounts, and whose DaemonSets leave these ports free. */
  holding(used: Amounts, more: Amounts, ports: readonly HostPort[]): TypeSet {
    let types = this.catalog.all;
    for (const [name, amount] of more) types &= this.roomFor(name).atLeast(amount + (used.get(name) ?? 0));
    for (const name of this.alwaysCounted) if (!more.has(name)) types &= this.roomFor(name).atLeast(0);
    for (const each of ports.length > 0 ? this.daemons() : [])
      if (clash(ports, each.daemon.ports)) types &= ~each.types;
    return types;
  }

  private costOf(type: InstanceType | undefined, resource: string): number {
    if (!type) return 0;
    return resource === NODE_LIMIT ? 1 : (getKey(capacity(type, this.settings), resource) ?? 0);
  }

  /** The types that one limit still allows for a new node, or in place of a node's `current` type. */
  withinLimit(resource: string, current?: InstanceType): TypeSet {
    const byCost = cached(
      this.cost,
      resource,
      () => new TypesByAmount(this.catalog, (type) => -this.costOf(type, resource)),
    );
    return byCost.atLeast(-(this.remaining.get(resource) ?? Infinity) - this.costOf(current, resource));
  }

  withinLimits(current?: InstanceType): TypeSet {
    let types = this.catalog.all;
    for (const resource of this.remaining.keys()) types &= this.withinLimit(resource, current);
    return types;
  }

  /** Counts a node's type against the limits, in place of the one that it had. */
  charge(type: InstanceType, before?: InstanceType): void {
    for (const [resource, left] of this.remaining) {
      this.remaining.set(resource, left - this.costOf(type, resource) + this.costOf(before, resource));
    }
  }

  /** The zones in which the placement group takes another node. */
  openZones(): readonly string[] {
    const group = this.placementGroup;
    if (group?.strategy === 'cluster' && group.nodes.size > 0) return [...group.nodes.keys()];
    if (group?.spreadLevel !== 'rack') return this.cluster.zones;
    return this.cluster.zones.filter((zone) => (group.nodes.get(zone) ?? 0) < RACK_SPREAD_PER_ZONE);
  }
}
