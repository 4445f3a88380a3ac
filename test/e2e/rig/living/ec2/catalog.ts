import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { itemsOf } from '../../aws/ec2.js';
import { ec2Reply, jsonReply, xmlTexts } from '../../aws/wire.js';
import { CACHE, PACKAGES } from '../../programs.js';
import { ZONE_IDS } from '../world.js';
import type { Handlers } from './filters.js';

export type Query = (service: string, action: string, params?: Record<string, string>) => Promise<string>;

/** The items of one of moto's large answers, which take it many seconds to write. */
async function cachedItems(query: Query, action: string, params?: Record<string, string>) {
  const file = join(
    CACHE,
    'answers',
    PACKAGES.main.find((name) => name.startsWith('moto='))!,
    `${action}.xml`,
  );
  if (!existsSync(file)) {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(`${file}.${process.pid}`, (await query('ec2', action, params)).replace(/>\s+</g, '><'));
    renameSync(`${file}.${process.pid}`, file);
  }
  return itemsOf(readFileSync(file, 'utf8')).map((xml) => ({ xml, type: xmlTexts(xml, 'instanceType')[0] }));
}

/** The on-demand prices of us-east-1 that are built into the controller. */
function builtInPrices(module: string) {
  const source = readFileSync(join(module, 'pkg/providers/pricing/zz_generated.pricing_aws.go'), 'utf8');
  return new Map(
    [...source.matchAll(/"([\w-]+\.[\w-]+)":\s*([\d.]+)/g)].map(([, type, price]) => [type, Number(price)]),
  );
}

/** Spot costs a made-up share of the on-demand price. */
export const SPOT_SHARE: Record<string, number> = { 'eu-west-1a': 0.3, 'eu-west-1b': 0.35, 'eu-west-1c': 0.4 };

/** Instance types and their zones as moto has them, and their prices. Without `only`, every type is served. */
export async function catalog(query: Query, module: string, only?: readonly string[]) {
  const wanted = ({ type }: { type: string }) => only?.includes(type) ?? !type.startsWith('mac');
  const types = (await cachedItems(query, 'DescribeInstanceTypes')).filter(wanted);
  const offerings = (await cachedItems(query, 'DescribeInstanceTypeOfferings', { LocationType: 'availability-zone' }))
    .filter(wanted)
    .map(({ type, xml }) => ({ type, zone: xmlTexts(xml, 'location')[0] }));
  const prices = builtInPrices(module);
  const priced = ({ type }: { type: string }) => prices.has(type);
  const priceOf = (type: string, zone: string, isSpot: boolean) =>
    (prices.get(type) ?? Infinity) * (isSpot ? SPOT_SHARE[zone] : 1);

  const handlers: Handlers = {
    DescribeInstanceTypes(input, call) {
      const reply = ec2Reply(call, { instanceTypeSet: 'ITEMS' });
      const items = types.filter(({ type }) => input.InstanceType?.includes(type) ?? true).map(({ xml }) => xml);
      return { ...reply, body: reply.body.replace('ITEMS', () => items.join('')) };
    },

    DescribeInstanceTypeOfferings({ LocationType: locationType }, call) {
      const instanceTypeOfferingSet = offerings.map(({ type, zone }) => ({
        instanceType: type,
        locationType,
        location: locationType === 'availability-zone-id' ? ZONE_IDS[zone] : zone,
      }));
      return ec2Reply(call, { instanceTypeOfferingSet });
    },

    DescribeSpotPriceHistory(_, call) {
      const spotPriceHistorySet = offerings.filter(priced).map(({ type, zone }) => ({
        instanceType: type,
        availabilityZone: zone,
        productDescription: 'Linux/UNIX',
        spotPrice: priceOf(type, zone, true).toFixed(6),
        timestamp: '2025-01-01T00:00:00.000Z',
      }));
      return ec2Reply(call, { spotPriceHistorySet });
    },

    GetProducts() {
      const products = types.filter(priced).map(({ type }) => ({
        product: { attributes: { instanceType: type } },
        terms: {
          OnDemand: { term: { priceDimensions: { hour: { pricePerUnit: { USD: String(prices.get(type)) } } } } },
        },
      }));
      return jsonReply({ FormatVersion: 'aws_v1', PriceList: products.map((product) => JSON.stringify(product)) });
    },
  };
  return { handlers, priceOf, offerings: offerings.filter(priced) };
}
