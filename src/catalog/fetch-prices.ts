// This file loads the SDKs of EC2 and of the Pricing API, so import it only where prices are fetched.

import { DescribeSpotPriceHistoryCommand, type EC2Client } from '@aws-sdk/client-ec2';
import { GetProductsCommand, type PricingClient } from '@aws-sdk/client-pricing';
import { failure } from '../base/diagnostics/diagnostic.js';
import { byText, getPath, isMap, type Value } from '../base/tree.js';
import { codes } from './codes.js';
import { pages, type Progress } from './fetch.js';
import type { Prices } from './prices.js';

/** Karpenter's own filters, so that both rank types by the same prices. */
const PRODUCT = { operatingSystem: 'Linux', preInstalledSw: 'NA', capacitystatus: 'Used', marketoption: 'OnDemand' };
const HARDWARE = [
  { productFamily: 'Compute Instance', tenancy: 'Shared' },
  { productFamily: 'Compute Instance (bare metal)', tenancy: 'Dedicated' },
];

/** The Pricing API answers for every region, from a few. GovCloud has none. */
export function pricingRegion(region: string): string | undefined {
  if (region.startsWith('us-gov-')) return undefined;
  if (region.startsWith('cn-')) return 'cn-northwest-1';
  if (region.startsWith('ap-')) return 'ap-south-1';
  return region.startsWith('eu-') ? 'eu-central-1' : 'us-east-1';
}

function sourceOf(region: string, now: Date): { region: string; date: string; currency: string } {
  return { region, date: now.toISOString().slice(0, 10), currency: region.startsWith('cn-') ? 'CNY' : 'USD' };
}

/** AWS lists a price of 0 for what it does not sell that way. */
function amountOf(text: unknown): number | undefined {
  const amount = Number(text);
  return amount > 0 && Number.isFinite(amount) ? amount : undefined;
}

function valuesAt(value: Value | undefined, ...path: string[]): Value[] {
  const map = getPath(value, path);
  return isMap(map) ? Object.values(map) : [];
}

/** Each product is a JSON document inside the answer's JSON. */
function readProduct(text: string, currency: string): [type: string, hourly: number][] {
  let product: Value;
  try {
    product = JSON.parse(text) as Value;
  } catch {
    return [];
  }
  const type = getPath(product, ['product', 'attributes', 'instanceType']);
  const [hourly] = valuesAt(product, 'terms', 'OnDemand')
    .flatMap((term) => valuesAt(term, 'priceDimensions'))
    .flatMap((dimension) => amountOf(getPath(dimension, ['pricePerUnit', currency])) ?? []);
  return typeof type === 'string' && hourly !== undefined ? [[type, hourly]] : [];
}

function refuseEmpty(amount: number, action: string, region: string): void {
  if (amount === 0) throw failure(codes.refreshFailed, { message: `${action} gave no price for ${region}.` });
}

export async function fetchOnDemand(
  pricing: PricingClient,
  region: string,
  now: Date,
  progress: Progress,
): Promise<Prices['onDemand']> {
  const source = { from: 'pricing-api', ...sourceOf(region, now) } as const;
  const hourly = new Map<string, number>();
  let number = 0;
  for (const hardware of HARDWARE) {
    const Filters = Object.entries({ regionCode: region, ...PRODUCT, ...hardware }).map(
      ([Field, Value]) => ({ Type: 'TERM_MATCH', Field, Value }) as const,
    );
    for await (const [page] of pages('pricing:GetProducts', (NextToken) =>
      pricing.send(new GetProductsCommand({ ServiceCode: 'AmazonEC2', Filters, MaxResults: 100, NextToken })),
    )) {
      for (const [type, price] of ((page.PriceList ?? []) as readonly unknown[]).flatMap((each) =>
        readProduct(String(each), source.currency),
      ))
        hourly.set(type, price);
      progress('on-demand price', hourly.size, ++number);
    }
  }
  refuseEmpty(hourly.size, 'pricing:GetProducts', region);
  return { source, hourly: Object.fromEntries(hourly) };
}

/** A history that starts now holds the last change of each type in each zone. */
export async function fetchSpot(
  ec2: EC2Client,
  region: string,
  now: Date,
  progress: Progress,
): Promise<Prices['spot']> {
  const latest = new Map<string, { type: string; zone: string; price: number; at: number }>();
  const ProductDescriptions = ['Linux/UNIX', 'Linux/UNIX (Amazon VPC)'];
  for await (const [page, number] of pages('ec2:DescribeSpotPriceHistory', (NextToken) =>
    ec2.send(new DescribeSpotPriceHistoryCommand({ ProductDescriptions, StartTime: now, MaxResults: 1000, NextToken })),
  )) {
    for (const { InstanceType: type, AvailabilityZone: zone, SpotPrice, Timestamp } of page.SpotPriceHistory ?? []) {
      const [price, at] = [amountOf(SpotPrice), Number(Timestamp ?? 0)];
      const key = `${zone} ${type}`;
      if (type && zone && price && at >= (latest.get(key)?.at ?? 0)) latest.set(key, { type, zone, price, at });
    }
    progress('Spot price', latest.size, number);
  }
  refuseEmpty(latest.size, 'ec2:DescribeSpotPriceHistory', region);
  const hourly = new Map<string, Record<string, number>>();
  for (const { type, zone, price } of [...latest.values()].sort((a, b) => byText(a.zone, b.zone)))
    hourly.set(type, { ...hourly.get(type), [zone]: price });
  return { source: { from: 'spot-price-history', ...sourceOf(region, now) }, hourly: Object.fromEntries(hourly) };
}
