// NodeOverlays: the resources that they add to instance types, and the prices by which they steer Karpenter's choice.

import { byText } from '../base/tree.js';
import { holdsUnknown } from '../base/unknown.js';
import { allows } from '../karpenter/constraint.js';
import { isWellKnownLabel, LABEL } from '../karpenter/labels.js';
import { amountsOf } from '../karpenter/pods/requests.js';
import { labelRequirements, requirementsOf, unmetLabels, type Requirements } from '../karpenter/requirements.js';
import type { NodePool, Requirement } from '../karpenter/types.js';
import type { Catalog } from './catalog.js';
import type { InstanceType } from './instance-type.js';
import { typesForLabel } from './match.js';
import type { Offering } from './prices.js';
import type { NodeSettings } from './settings.js';

interface OverlaySpec {
  readonly requirements?: readonly Requirement[];
  readonly capacity?: Readonly<Record<string, string | number | bigint>>;
  readonly price?: string;
  readonly priceAdjustment?: string;
  readonly weight?: number;
}

/** A NodeOverlay that the API server accepts. */
export interface OverlayObject {
  readonly metadata: { readonly name: string };
  readonly spec?: unknown;
}

/** An overlay as it applies to one pool. */
export interface Overlay {
  readonly spec: OverlaySpec;
  readonly requirements: Requirements;
  readonly types: ReadonlySet<InstanceType>;
}

/** The heaviest first, then the last name. Beside a type's own labels, an overlay sees the pool's name and `labels`. */
export function overlaysOf(
  objects: readonly OverlayObject[],
  pool: NodePool,
  catalog: Catalog,
  settings: NodeSettings,
): Overlay[] {
  const labels = { ...pool.spec.template.metadata?.labels, [LABEL.nodePool]: pool.metadata.name };
  const own = requirementsOf(labelRequirements(labels));
  return objects
    .map(({ metadata, spec }): { name: string; spec: OverlaySpec } => ({ name: metadata.name, spec: spec ?? {} }))
    .sort((a, b) => (b.spec.weight ?? 0) - (a.spec.weight ?? 0) || byText(b.name, a.name))
    .flatMap(({ spec }) => {
      const requirements = requirementsOf(spec.requirements ?? []);
      if (unmetLabels(requirements, labels).some((key) => own.has(key) || !isWellKnownLabel(key))) return [];
      const types = [...requirements.keys()].reduce(
        (set, key) => set & typesForLabel(catalog, requirements, key, settings),
        catalog.all,
      );
      return { spec, requirements, types: new Set(catalog.list(types)) };
    });
}

/** Each resource comes from the first overlay that has it. An amount that is unknown is taken for enough. */
export function addedCapacity(overlays: readonly Overlay[], type: InstanceType): Record<string, number> {
  const entries = overlays.toReversed().flatMap(({ spec: { capacity = {} }, types }) => {
    const amounts = types.has(type) ? amountsOf(capacity) : undefined;
    return amounts ? Object.keys(capacity).map((name) => [name, amounts.get(name) ?? Infinity] as const) : [];
  });
  return Object.fromEntries(entries);
}

/** The price by which Karpenter ranks an offering. It does not change the bill. */
export function adjustedPrice(
  overlays: readonly Overlay[],
  type: InstanceType,
  { zone, capacityType }: Offering,
  hourly: number,
): number {
  const passes = (requirements: Requirements, key: string, value: string | undefined): boolean => {
    const constraint = requirements.get(key);
    return !constraint || allows(constraint, value);
  };
  const { price, priceAdjustment } =
    overlays.find(
      ({ spec, types, requirements }) =>
        (spec.price ?? spec.priceAdjustment) !== undefined &&
        types.has(type) &&
        passes(requirements, LABEL.zone, zone) &&
        passes(requirements, LABEL.capacityType, capacityType),
    )?.spec ?? {};
  if (holdsUnknown(price ?? priceAdjustment)) return hourly;
  if (price !== undefined) return Number(price);
  if (priceAdjustment === undefined || hourly === Infinity) return hourly;
  const amount = Number.parseFloat(priceAdjustment);
  return Math.max(0, priceAdjustment.endsWith('%') ? hourly * (1 + amount / 100) : hourly + amount);
}
