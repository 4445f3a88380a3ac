// What an instance costs. Each price carries where it is from; one that is not known is absent, and never zero.

import { count } from '../base/diagnostics/wording.js';
import { getKey } from '../base/tree.js';
import { LABEL } from '../karpenter/labels.js';
import type { StringMap } from '../karpenter/types.js';

export const HOURS_A_MONTH = 730;

export interface PriceSource {
  /** `shipped` is karpctl's own list. `catalog refresh` saves the other two. */
  readonly from: 'shipped' | 'pricing-api' | 'spot-price-history';
  /** Whose prices they are. Until a refresh, that may be another region than the cluster's. */
  readonly region: string;
  /** `2026-07-06`. */
  readonly date: string;
  readonly currency: string;
}

export interface PriceList<Entry> {
  readonly source: PriceSource;
  /** By the type's name, for Linux on shared hardware. */
  readonly hourly: Readonly<Record<string, Entry>>;
}

export interface Prices {
  readonly onDemand: PriceList<number>;
  /** By zone. Only a refresh brings these. */
  readonly spot?: PriceList<Readonly<Record<string, number>>> | undefined;
}

/** One way to buy a type. */
export interface Offering {
  readonly instanceType: string;
  readonly zone?: string | undefined;
  readonly capacityType: string;
}

export interface Price {
  readonly hourly: number;
  readonly source: PriceSource;
}

/** A reservation is billed at the on-demand price. Spot without a zone is the price of the cheapest one. */
export function priceOf({ onDemand, spot }: Prices, { instanceType, zone, capacityType }: Offering): Price | undefined {
  const price = (hourly: number | undefined, source: PriceSource): Price | undefined =>
    hourly !== undefined && Number.isFinite(hourly) ? { hourly, source } : undefined;
  if (capacityType === 'on-demand' || capacityType === 'reserved')
    return price(getKey(onDemand.hourly, instanceType), onDemand.source);
  if (capacityType !== 'spot' || !spot) return undefined;
  const byZone = getKey(spot.hourly, instanceType) ?? {};
  return price(zone === undefined ? Math.min(...Object.values(byZone)) : getKey(byZone, zone), spot.source);
}

export function sourcesOf({ onDemand, spot }: Prices): PriceSource[] {
  return spot ? [onDemand.source, spot.source] : [onDemand.source];
}

/** What the labels of a node or a NodeClaim say was bought. */
export function offeringOf(labels: Readonly<StringMap>): Offering {
  return {
    instanceType: getKey(labels, LABEL.instanceType) ?? '',
    zone: getKey(labels, LABEL.zone) ?? '',
    capacityType: getKey(labels, LABEL.capacityType) ?? '',
  };
}

/** What some nodes cost together, without their disks and traffic, and before any discount. */
export interface Cost {
  /** Absent where a node's price is unknown. */
  readonly monthly: number | undefined;
  /** With each Spot node of unknown price at its on-demand price. Absent where that is unknown too. */
  readonly monthlyAtMost: number | undefined;
  /** The number of nodes without a price. */
  readonly unpriced: number;
  readonly currency: string;
  readonly sources: readonly PriceSource[];
}

export function monthlyOf(hourly: number): number {
  return Math.round(hourly * HOURS_A_MONTH * 100) / 100;
}

export function costOf(prices: Prices, offerings: Iterable<Offering>): Cost {
  const sources = new Set<PriceSource>();
  let hourly = 0;
  let unpriced = 0;
  for (const offering of offerings) {
    let price = priceOf(prices, offering);
    if (!price) unpriced++;
    if (!price && offering.capacityType === 'spot') price = priceOf(prices, { ...offering, capacityType: 'on-demand' });
    if (price) sources.add(price.source);
    hourly += price?.hourly ?? NaN;
  }
  const monthlyAtMost = Number.isNaN(hourly) ? undefined : monthlyOf(hourly);
  const { currency } = prices.onDemand.source;
  return {
    monthly: unpriced > 0 ? undefined : monthlyAtMost,
    monthlyAtMost,
    unpriced,
    currency,
    sources: [...sources],
  };
}

/** `$1,234.50` or `CNY 1,234.50`. */
export function formatMoney(amount: number, currency: string): string {
  const digits = amount.toFixed(2).replace(/\B(?=(\d{3})+\.)/g, ',');
  return currency === 'USD' ? `$${digits}` : `${currency} ${digits}`;
}

/** `$62.05 a month`, or as much as is known. */
export function describeCost({ monthly, monthlyAtMost, unpriced, currency }: Cost): string {
  if (monthly !== undefined) return `${formatMoney(monthly, currency)} a month`;
  if (monthlyAtMost === undefined) return `unknown, with no price for ${count(unpriced, 'node')}`;
  return `at most ${formatMoney(monthlyAtMost, currency)} a month, with no Spot price for ${count(unpriced, 'node')}`;
}

const SOURCE_NAMES: Readonly<Record<PriceSource['from'], string>> = {
  shipped: "karpctl's own list",
  'pricing-api': 'the Pricing API',
  'spot-price-history': "EC2's Spot price history",
};

/** `on-demand in us-east-1 on 2026-07-06, from karpctl's own list` */
export function describeSource({ from, region, date }: PriceSource): string {
  const kind = from === 'spot-price-history' ? 'Spot' : 'on-demand';
  return `${kind} in ${region} on ${date}, from ${SOURCE_NAMES[from]}`;
}

/** The sentences that stand under any figures: where they are from, and how to get better ones. */
export function describeSources(sources: readonly PriceSource[], lacksSpot = false): string {
  const known = sources.length > 0 ? [`Prices: ${sources.map(describeSource).join('; ')}.`] : [];
  const canImprove = lacksSpot || sources.some(({ from }) => from === 'shipped');
  const advice = canImprove ? ["`karpctl catalog refresh` fetches your region's prices, Spot included."] : [];
  return [...known, ...advice].join(' ');
}
