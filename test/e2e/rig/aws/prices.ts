// The Pricing API, which moto lacks, and a Spot price history with real types, as AWS's API references describe them.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Json } from '../kube-client.js';
import { ROOT } from '../programs.js';
import { awsError, ec2Reply, jsonReply, listParam, type AwsCall, type Hook } from './wire.js';

const PRICING_REGIONS = ['us-east-1', 'eu-central-1', 'ap-south-1', 'cn-northwest-1'];

/** Made-up: the emulated regions cost twice what us-east-1 does, and Spot a share of that in each zone. */
export const REGIONAL_FACTOR = 2;
export const SPOT_SHARES = { a: 0.5, b: 0.25, c: 0.4 };

function listPrices(): [string, number][] {
  const lists = JSON.parse(readFileSync(join(ROOT, 'data', 'on-demand-prices.json'), 'utf8'));
  return Object.entries<number>(lists['us-east-1'].hourly).map(([type, price]) => [type, price * REGIONAL_FACTOR]);
}

/** Each type is several products, and only one is the plain Linux instance. A filter that is left out lets the others in. */
function productsOf(instanceType: string, price: number, regionCode: string) {
  const isMetal = instanceType.includes('.metal');
  const productFamily = isMetal ? 'Compute Instance (bare metal)' : 'Compute Instance';
  const plain = { servicecode: 'AmazonEC2', instanceType, regionCode, operatingSystem: 'Linux', preInstalledSw: 'NA' };
  const sold = { ...plain, tenancy: 'Shared', capacitystatus: 'Used', marketoption: 'OnDemand' };
  const variants: [object, number][] = [
    [{}, price],
    [{ tenancy: 'Dedicated' }, isMetal ? price : price * 1.1],
    [{ tenancy: 'Host' }, 0],
    [{ operatingSystem: 'Windows' }, price * 2],
    [{ preInstalledSw: 'SQL Std' }, price * 5],
    [{ capacitystatus: 'UnusedCapacityReservation' }, price * 3],
    [{ marketoption: 'CapacityBlock' }, price * 4],
  ];
  return variants.map(([more, amount]) => ({ productFamily, attributes: { ...sold, ...more }, amount }));
}

function documentOf({ amount, ...product }: Json) {
  const term = (unit: string, price: number) => ({
    'SKU.TERM': { priceDimensions: { 'SKU.TERM.RATE': { unit, pricePerUnit: { USD: price.toFixed(10) } } } },
  });
  const terms = { Reserved: term('Quantity', amount * 5000), OnDemand: term('Hrs', amount) };
  return JSON.stringify({ product: { ...product, sku: 'SKU' }, serviceCode: 'AmazonEC2', terms });
}

/** Nothing for a token that no page gave. */
function pageOf<T>(items: T[], size: number, token: string | undefined) {
  const start = token ? Number(/^from-(\d+)$/.exec(token)?.[1]) : 0;
  const next = start + size < items.length ? `from-${start + size}` : undefined;
  return Number.isNaN(start) ? undefined : { items: items.slice(start, start + size), next };
}

function getProducts(call: AwsCall) {
  const { ServiceCode, Filters = [], MaxResults = 100, NextToken } = call.params;
  if (!PRICING_REGIONS.includes(call.region)) return 'drop';
  if (!ServiceCode || MaxResults < 1 || MaxResults > 100) return awsError(call, 'InvalidParameterException');
  const region = Filters.find(({ Field }: Json) => Field === 'regionCode')?.Value ?? 'ap-east-1';
  const found = (ServiceCode === 'AmazonEC2' ? listPrices() : [])
    .flatMap(([type, price]) => productsOf(type, price, region))
    .filter(({ productFamily, attributes }) =>
      Filters.every(({ Field, Value }: Json) => (({ ...attributes, productFamily }) as Json)[Field] === Value),
    );
  const page = pageOf(found, MaxResults, NextToken);
  if (!page) return awsError(call, 'InvalidNextTokenException');
  return jsonReply({ FormatVersion: 'aws_v1', PriceList: page.items.map(documentOf), NextToken: page.next });
}

/** The newest first. A start time also gives the last change before it, and the last page has an empty token. */
function spotHistory(call: AwsCall) {
  const { StartTime, MaxResults = 1000, NextToken } = call.params;
  const wanted = listParam(call.params, 'ProductDescription');
  const changes = [
    ['Linux/UNIX', '2026-01-02T00:00:00.000Z', 1],
    ['Windows', '2026-01-03T00:00:00.000Z', 2],
    ...(StartTime ? [] : [['Linux/UNIX', '2026-01-01T00:00:00.000Z', 3] as const]),
  ] as const;
  const history = changes
    .filter(([product]) => wanted.length === 0 || wanted.includes(product))
    .flatMap(([productDescription, timestamp, factor]) =>
      listPrices().flatMap(([instanceType, price]) =>
        Object.entries(SPOT_SHARES).map(([letter, share]) => ({
          ...{ instanceType, productDescription, timestamp, availabilityZone: call.region + letter },
          spotPrice: (price * share * factor).toFixed(6),
        })),
      ),
    );
  const page = pageOf(history, Math.min(1000, Number(MaxResults)), NextToken);
  if (!page) return awsError(call, 'InvalidPaginationToken');
  return ec2Reply(call, { spotPriceHistorySet: page.items, nextToken: page.next ?? '' });
}

export const prices: Hook = (call, next) => {
  if (call.action === 'GetProducts') return getProducts(call);
  return call.action === 'DescribeSpotPriceHistory' ? spotHistory(call) : next();
};
