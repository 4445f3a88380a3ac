import { cached } from '../../base/cached.js';
import { getKey } from '../../base/tree.js';
import type { Catalog, TypeSet } from '../../catalog/catalog.js';
import type { Prices } from '../../catalog/prices.js';
import type { PoolRoom } from '../../catalog/room.js';
import type { NodeSettings } from '../../catalog/settings.js';
import { LABEL } from '../../karpenter/labels.js';
import type { PlacementGroup } from '../../karpenter/placement.js';
import type { HostPort } from '../../karpenter/pods/ports.js';
import type { Amounts } from '../../karpenter/pods/requests.js';
import {
  intersectRequirements,
  poolRequirements,
  requirementsId,
  requirementsOf,
  type Requirements,
} from '../../karpenter/requirements.js';
import type { NodePool, Requirement, Taint } from '../../karpenter/types.js';
import { TypesByAmount } from './amounts.js';
import { ClaimTemplate } from './claim-template.js';
import { Limits } from './limits.js';

/** A capacity reservation. Several classes can share one. */
export interface Reservation {
  readonly id: string;
  readonly instanceType: string;
  readonly zone: string;
  readonly type: string;
  /** How many more instances it holds. */
  available: number;
}

/** What all pools share. */
export interface PoolSurroundings {
  readonly catalog: Catalog;
  readonly prices: Prices;
  readonly region: string | undefined;
}

/** What a pool's class selects. */
export interface Selected {
  readonly zones: readonly string[];
  readonly zoneIds: ReadonlyMap<string, string | undefined> | undefined;
  readonly placementGroup: SimulatedPlacementGroup | undefined;
  /** Undefined where the cluster does not tell them. */
  readonly reservations: readonly Reservation[] | undefined;
}

/** A placement group, with the number of its nodes in each zone. Several pools can share one. */
export interface SimulatedPlacementGroup extends PlacementGroup {
  readonly nodes: Map<string, number>;
}

const RACK_SPREAD_PER_ZONE = 7;

/** The labels that the cluster and the class settle, which the pool's own requirements leave open. */
function launchRequirements(region: string | undefined, settings: NodeSettings, selected: Selected): Requirement[] {
  const { zones, placementGroup: group } = selected;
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
  readonly settings: NodeSettings;
  readonly placementGroup: SimulatedPlacementGroup | undefined;
  readonly limits: Limits;
  /** The types that have a price. */
  readonly priced: TypeSet;
  /** The templates that hold a planned node, and those that have held one in this round. */
  readonly active = new Set<ClaimTemplate>();
  readonly used = new Set<ClaimTemplate>();
  /** How many of its nodes run. */
  size = 0;
  private readonly templates = new Map<string, ClaimTemplate | undefined>();
  private readonly amounts = new Map<string, TypesByAmount>();
  private first: { template: ClaimTemplate | undefined } | undefined;
  private viable: TypeSet | undefined;

  constructor(
    readonly value: NodePool,
    readonly room: PoolRoom,
    readonly selected: Selected,
    readonly cluster: PoolSurroundings,
  ) {
    const { catalog, prices, region } = cluster;
    this.name = value.metadata.name;
    this.catalog = catalog;
    this.settings = room.settings;
    this.placementGroup = selected.placementGroup;
    this.taints = value.spec.template.spec.taints ?? [];
    this.isStatic = value.spec.replicas !== undefined;
    this.limits = new Limits(value, catalog, room);
    this.priced = catalog.remember(`priced ${JSON.stringify(prices.onDemand.source)}`, () =>
      catalog.where(({ name }) => getKey(prices.onDemand.hourly, name) !== undefined),
    );
    this.requirements = intersectRequirements(
      poolRequirements(value),
      requirementsOf(launchRequirements(region, room.settings, selected)),
    );
    this.hasMinValues = [...this.requirements.values()].some(({ minValues }) => minValues !== undefined);
  }

  /** Where a new node starts. Nothing where the pool can launch no type. */
  get root(): ClaimTemplate | undefined {
    return (this.first ??= { template: this.template(this.requirements) }).template;
  }

  /** The one template of this pool with these requirements, if any type meets them. */
  template(requirements: Requirements): ClaimTemplate | undefined {
    return cached(this.templates, requirementsId(requirements), () => ClaimTemplate.of(this, requirements));
  }

  /** What each type has of a resource once the DaemonSets run. */
  roomFor(resource: string): TypesByAmount {
    return (
      this.amounts.get(resource) ??
      cached(this.amounts, resource, () => new TypesByAmount(this.catalog, (type) => this.room.left(type, resource)))
    );
  }

  /** The types that hold both amounts, and whose DaemonSets leave these ports free. */
  holding(used: Amounts, more: Amounts, ports: readonly HostPort[]): TypeSet {
    this.viable ??= [...this.room.alwaysCounted()].reduce(
      (set, name) => set & this.roomFor(name).atLeast(0),
      this.catalog.all,
    );
    let types = ports.length > 0 ? this.viable & this.room.leavingFree(ports) : this.viable;
    for (const [name, amount] of more) types &= this.roomFor(name).atLeast(amount + (used.get(name) ?? 0));
    return types;
  }

  /** The zones in which the placement group takes another node. */
  openZones(): readonly string[] {
    const { placementGroup: group, zones } = this.selected;
    const held = [...(group?.nodes ?? [])].filter(([, nodes]) => nodes > 0).map(([zone]) => zone);
    if (group?.strategy === 'cluster' && held.length > 0) return held;
    if (group?.spreadLevel !== 'rack') return zones;
    return zones.filter((zone) => (group.nodes.get(zone) ?? 0) < RACK_SPREAD_PER_ZONE);
  }

  /** Counts a node that comes or goes in its placement group and its reservation. */
  occupy(labelOf: (key: string) => string | undefined, nodes: 1 | -1): void {
    const zone = labelOf(LABEL.zone) ?? '';
    this.placementGroup?.nodes.set(zone, (this.placementGroup.nodes.get(zone) ?? 0) + nodes);
    const reservation = this.selected.reservations?.find(({ id }) => id === labelOf(LABEL.reservationId));
    if (reservation) reservation.available -= nodes;
  }

  endRound(): void {
    for (const template of this.used) template.clear();
    this.used.clear();
    this.active.clear();
    this.limits.endRound();
  }
}
