import { labelRequirements, requirementsOf } from '../karpenter/requirements.js';
import type { NodePool } from '../karpenter/types.js';
import type { Catalog } from './catalog.js';
import { classFilters } from './class-filters.js';
import type { InstanceType } from './instance-type.js';
import { allowedZones, unmetMinValues, type Shortfall } from './match.js';
import { newerThanTable } from './names.js';
import { priceOf, type Prices } from './prices.js';
import { removals, requirementFilters, type Removal } from './removals.js';
import { starvedTypes } from './resources.js';
import type { NodeSettings } from './settings.js';

/** A type as one pool would launch it. */
export interface ListedInstance {
  readonly type: InstanceType;
  readonly settings: NodeSettings;
  /** The zones that offer it and that the pool allows. Only a refreshed table knows them. */
  readonly zones: readonly string[] | undefined;
  /** The pool that serves it, where instance type settings have split the listed one. */
  readonly variant?: string;
  /** The instance type setting that won each field of its class. */
  readonly winners?: Readonly<Record<string, string>>;
}

/** What a pool can launch, and why not more. */
export interface Listing {
  /** Absent in the list of every type. */
  readonly pool: string | undefined;
  readonly instances: readonly ListedInstance[];
  readonly removals: readonly Removal[];
  /** The types that the pool allows, but whose reservations leave no room for a pod. */
  readonly starved: readonly InstanceType[];
  readonly shortfalls: readonly Shortfall[];
  /** What the pool asks for that may be newer than the table. */
  readonly newer: readonly string[];
}

export function listEveryType(catalog: Catalog, settings: NodeSettings): Listing {
  const instances = catalog.types.map((type) => ({ type, settings, zones: type.zones && [...type.zones] }));
  return { pool: undefined, instances, removals: [], starved: [], shortfalls: [], newer: [] };
}

export function listPool(catalog: Catalog, pool: NodePool, settings: NodeSettings): Listing {
  const { spec, metadata } = pool.spec.template;
  // A label on the template is a requirement too.
  const written = [...spec.requirements, ...labelRequirements(metadata?.labels)];
  const requirements = requirementsOf(written);
  const filters = [...requirementFilters(catalog, written, settings), ...classFilters(catalog, settings)];
  const allowed = filters.reduce((set, { types }) => set & types, catalog.all);
  const starved = starvedTypes(catalog, settings);
  const room = { description: 'room for a pod after reservations', types: catalog.all & ~starved };
  const types = allowed & room.types;
  return {
    pool: pool.metadata.name,
    instances: catalog
      .list(types)
      .map((type) => ({ type, settings, zones: allowedZones(catalog, requirements, type) })),
    removals: removals(catalog, [...filters, room]),
    starved: catalog.list(allowed & starved),
    shortfalls: unmetMinValues(catalog, types, requirements, settings),
    newer: newerThanTable(catalog, requirements, settings),
  };
}

/** An hour on demand, and on Spot in the cheapest of the instance's zones. */
export function hourlyPrices(
  { type, zones = [] }: ListedInstance,
  prices: Prices,
): { onDemand: number | undefined; spot: number | undefined } {
  const hourly = (capacityType: string, zone?: string): number | undefined =>
    priceOf(prices, { instanceType: type.name, capacityType, zone })?.hourly;
  const spot = zones.flatMap((zone) => hourly('spot', zone) ?? []);
  return { onDemand: hourly('on-demand'), spot: spot.length > 0 ? Math.min(...spot) : undefined };
}

/** By the on-demand price, with the types that have none last. */
export function cheapestFirst(listing: Listing, prices: Prices): Listing {
  const ranked = listing.instances.map(
    (each) => [hourlyPrices(each, prices).onDemand ?? Number.MAX_VALUE, each] as const,
  );
  return { ...listing, instances: ranked.sort(([a], [b]) => a - b).map(([, each]) => each) };
}
