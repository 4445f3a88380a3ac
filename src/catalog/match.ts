import { AMI_TRAITS } from '../karpenter/ami.js';
import { stockLabel } from '../karpenter/auto-mode.js';
import { allows, isEmpty, type Constraint } from '../karpenter/constraint.js';
import { isWellKnownLabel, LABEL } from '../karpenter/labels.js';
import type { Requirements } from '../karpenter/requirements.js';
import type { Catalog, TypeSet } from './catalog.js';
import { classFilters } from './class-filters.js';
import type { InstanceFeature, InstanceType } from './instance-type.js';
import type { NodeSettings } from './settings.js';
import { TYPE_LABELS } from './type-labels.js';

/** The types that can have each value of a label. `undefined` holds those that lack it. */
export type LabelIndex = ReadonlyMap<string | undefined, TypeSet>;

/** Every node has these, even where the table cannot tell their values. */
const ALWAYS_SET: readonly string[] = [LABEL.zone, LABEL.zoneId, LABEL.region, LABEL.os];

function withFeature(catalog: Catalog, feature: InstanceFeature): TypeSet {
  return catalog.remember(`feature ${feature}`, () => catalog.where((type) => type.features.has(feature)));
}

function inZone(catalog: Catalog, zone: string): TypeSet {
  return catalog.remember(`zone ${zone}`, () => catalog.where((type) => type.zones?.has(zone) === true));
}

/** The index of a label that the class, the account or the launch decides. */
function launchIndex(catalog: Catalog, key: string, { family, spec }: NodeSettings): LabelIndex | undefined {
  const always = (...values: (string | undefined)[]): LabelIndex => new Map(values.map((each) => [each, catalog.all]));
  const zones = catalog.zones && [...catalog.zones];
  // Only the account knows which types are reserved, so any may be.
  const reserves = Boolean(spec.capacityReservationSelectorTerms?.length);
  switch (key) {
    case LABEL.os:
      return family && always(AMI_TRAITS[family].os);
    case LABEL.windowsBuild:
      return family && always(AMI_TRAITS[family].windowsBuild);
    case LABEL.tenancy:
      return always('default', 'dedicated');
    case LABEL.region:
      return catalog.region === undefined ? undefined : always(catalog.region);
    case LABEL.zone:
      return zones && new Map(zones.map(([zone]) => [zone, inZone(catalog, zone)]));
    case LABEL.zoneId:
      return zones?.every(([, id]) => id) ? new Map(zones.map(([zone, id]) => [id, inZone(catalog, zone)])) : undefined;
    case LABEL.capacityType:
      return new Map([
        ['on-demand', withFeature(catalog, 'on-demand')],
        ['spot', withFeature(catalog, 'spot')],
        ['reserved', reserves || !family ? catalog.all : 0n],
      ]);
    case LABEL.reservationId:
    case LABEL.reservationType:
    case LABEL.reservationInterruptible:
      return reserves || !family ? undefined : always(undefined);
    default:
      return undefined;
  }
}

/** Nothing where the table cannot tell: for a user's own label, or for zones before a refresh. */
export function labelIndex(catalog: Catalog, label: string, settings: NodeSettings): LabelIndex | undefined {
  const key = stockLabel(label, settings);
  const { minor } = settings;
  if (!isWellKnownLabel(key, minor)) return undefined;
  const valueOf = TYPE_LABELS.get(key);
  if (!valueOf) return launchIndex(catalog, key, settings);
  const byMinor = catalog.remember(key, (): LabelIndex[] => []);
  return (byMinor[minor] ??= catalog.groupBy((type) => valueOf(type, minor)));
}

/** The types that pass a constraint on one label. What the table cannot tell removes none. */
export function typesAllowed(catalog: Catalog, key: string, constraint: Constraint, settings: NodeSettings): TypeSet {
  const index = labelIndex(catalog, key, settings);
  if (!index) return isEmpty(constraint) && ALWAYS_SET.includes(key) ? 0n : catalog.all;
  let types = 0n;
  if (!constraint.complement && !isEmpty(constraint)) {
    for (const value of constraint.values) types |= index.get(value) ?? 0n;
  } else if (key === LABEL.instanceType && constraint.complement && (constraint.min ?? constraint.max) === undefined) {
    // Each type is a value of its own here, so it is much quicker to take away the few that are refused.
    for (const value of constraint.values) types |= index.get(value) ?? 0n;
    types = catalog.all & ~types;
  } else {
    for (const [value, set] of index) if (allows(constraint, value)) types |= set;
  }
  return types;
}

/** The zones of the table that pass the requirements on both names and ids. Nothing before a refresh. */
export function allowedZones(catalog: Catalog, requirements: Requirements, type?: InstanceType): string[] | undefined {
  if (!catalog.zones) return undefined;
  const names = requirements.get(LABEL.zone);
  const ids = requirements.get(LABEL.zoneId);
  return [...catalog.zones]
    .filter(([zone, id]) => (!names || allows(names, zone)) && (!ids || id === undefined || allows(ids, id)))
    .map(([zone]) => zone)
    .filter((zone) => !type || type.zones?.has(zone));
}

/** The types that pass the requirements on one label. A zone's id is judged with its name, as one zone must pass both. */
export function typesForLabel(
  catalog: Catalog,
  requirements: Requirements,
  key: string,
  settings: NodeSettings,
): TypeSet {
  const constraint = requirements.get(key);
  if (!constraint) return catalog.all;
  const types = typesAllowed(catalog, key, constraint, settings);
  const zones = key === LABEL.zoneId ? allowedZones(catalog, requirements) : undefined;
  return zones ? types & zones.reduce((set, zone) => set | inZone(catalog, zone), 0n) : types;
}

/** The types that requirements and a class allow. Resources play no part: see `starvedTypes`. */
export function matchTypes(catalog: Catalog, requirements: Requirements, settings: NodeSettings): TypeSet {
  let types = catalog.all;
  for (const key of requirements.keys()) types &= typesForLabel(catalog, requirements, key, settings);
  for (const filter of classFilters(catalog, settings)) types &= filter.types;
  return types;
}

/** A label with fewer values among a pool's types than its `minValues` asks for. */
export interface Shortfall {
  readonly key: string;
  readonly wanted: number;
  readonly found: number;
}

/** Karpenter counts the values that the types have, so a user's own label, which no type has, never reaches any. */
export function unmetMinValues(
  catalog: Catalog,
  types: TypeSet,
  requirements: Requirements,
  settings: NodeSettings,
): Shortfall[] {
  const shortfalls: Shortfall[] = [];
  for (const [key, { minValues: wanted }] of requirements) {
    if (wanted === undefined) continue;
    const index = labelIndex(catalog, key, settings);
    if (!index && isWellKnownLabel(stockLabel(key, settings), settings.minor)) continue;
    let found = 0;
    for (const [value, set] of index ?? []) if (value !== undefined && set & types && ++found >= wanted) break;
    if (found < wanted) shortfalls.push({ key, wanted, found });
  }
  return shortfalls;
}
