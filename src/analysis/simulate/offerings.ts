// Which type, zone and capacity type a planned node becomes.

import { byText } from '../../base/tree.js';
import type { TypeSet } from '../../catalog/catalog.js';
import type { InstanceType } from '../../catalog/instance-type.js';
import { allowedZones } from '../../catalog/match.js';
import { adjustedPrice } from '../../catalog/overlays.js';
import { priceOf } from '../../catalog/prices.js';
import { allows, constraintOf } from '../../karpenter/constraint.js';
import { LABEL } from '../../karpenter/labels.js';
import type { ClaimTemplate } from './claim-template.js';
import type { SimulatedPool } from './pool.js';

export interface Purchase {
  readonly type: InstanceType;
  readonly zone: string;
  readonly capacityType: string;
  /** The price by which Karpenter ranks it, or infinity. */
  readonly rank: number;
}

const NOT_RESERVED = new Map([[LABEL.capacityType, constraintOf('NotIn', ['reserved'])]]);

function isExotic({ name, gpus = [], neurons = [], inferenceAccelerators = [] }: InstanceType): boolean {
  return name.includes('.metal') || [...gpus, ...neurons, ...inferenceAccelerators].some(({ count }) => count > 0);
}

/** As in Karpenter, on-demand prices rank Spot until its own are known. */
function rankOf(
  { cluster: { prices }, room }: SimulatedPool,
  type: InstanceType,
  zone: string,
  capacityType: string,
): number {
  const offering = { instanceType: type.name, zone, capacityType };
  const price = priceOf(prices, prices.spot ? offering : { ...offering, capacityType: 'on-demand' });
  return adjustedPrice(room.overlays, type, offering, price?.hourly ?? Infinity);
}

function byPriceAndSize({ rank: one, type: a }: Purchase, { rank: other, type: b }: Purchase): number {
  return (one === other ? 0 : one - other) || a.vcpus - b.vcpus || a.memoryMiB - b.memoryMiB || byText(a.name, b.name);
}

/** Of equal ones it takes the first zone: Karpenter promises no better. */
function cheapestOf(
  template: ClaimTemplate,
  types: readonly InstanceType[],
  capacityType: string,
): Purchase | undefined {
  const { pool, requirements } = template;
  const wanted = requirements.get(LABEL.capacityType);
  if (wanted && !allows(wanted, capacityType)) return undefined;
  const known = allowedZones(pool.catalog, requirements);
  const zones = pool.selected.zones.filter(
    (zone) => requirements.get(LABEL.zone)?.values.has(zone) && (known?.includes(zone) ?? true),
  );
  let best: Purchase | undefined;
  for (const type of types) {
    if ((capacityType === 'spot' || capacityType === 'on-demand') && !type.features.has(capacityType)) continue;
    for (const zone of zones) {
      if (type.zones?.has(zone) === false) continue;
      const purchase = { type, zone, capacityType, rank: rankOf(pool, type, zone, capacityType) };
      if (!best || byPriceAndSize(purchase, best) < 0) best = purchase;
    }
  }
  return best;
}

/**
 * Karpenter's launch: bare metal and accelerators only where nothing else would do, Spot unless on-demand is cheaper,
 * and then the lowest price. A reservation that may be full comes last.
 */
export function cheapest(template: ClaimTemplate, set: TypeSet): Purchase | undefined {
  const { catalog, hasMinValues } = template.pool;
  const plain = hasMinValues ? set : set & catalog.remember('plain', () => catalog.where((type) => !isExotic(type)));
  for (const types of [plain, set]) {
    const list = catalog.list(types);
    const [spot, onDemand] = ['spot', 'on-demand'].map((each) => cheapestOf(template, list, each));
    const best = spot && (!onDemand || spot.rank <= onDemand.rank) ? spot : onDemand;
    const found = best ?? cheapestOf(template, list, 'reserved');
    if (found) return found;
  }
  return undefined;
}

/** Where the cluster tells the reservations, a new node takes the cheapest that has room, or else does without. */
export function* withReservations(template: ClaimTemplate): Generator<ClaimTemplate, void, void> {
  const { selected, cluster } = template.pool;
  if (!selected.reservations) return yield template;
  const price = (instanceType: string): number =>
    priceOf(cluster.prices, { instanceType, capacityType: 'reserved' })?.hourly ?? 0;
  const open = selected.reservations.filter(({ available }) => available > 0);
  for (const { id, instanceType, zone, type } of open.sort((a, b) => price(a.instanceType) - price(b.instanceType))) {
    const pinned = template
      .pin(LABEL.capacityType, 'reserved')
      ?.pin(LABEL.zone, zone)
      ?.pin(LABEL.instanceType, instanceType)
      ?.pin(LABEL.reservationId, id);
    const typed = pinned?.requirements.has(LABEL.reservationType) ? pinned.pin(LABEL.reservationType, type) : pinned;
    if (typed) yield typed;
  }
  const other = template.narrow('not reserved', NOT_RESERVED);
  if (other) yield other;
}
