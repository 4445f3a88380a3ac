import { describe, expect, it } from 'vitest';
import { Catalog } from '../../src/catalog/catalog.js';
import { costOf, describeCost, priceOf, type Prices } from '../../src/catalog/prices.js';
import { loadPrices, shippedCatalog } from '../../src/catalog/store.js';
import { formatTableFile, readTable, tableFault } from '../../src/catalog/table-format.js';
import { among, asks, filesOf, only, pool, TYPE, workload, type Json } from '../analysis/simulate/support.js';
import { karpctl, project } from '../support/cli.js';
import { IRELAND } from './ireland.js';

const [A, B] = ['eu-west-1a', 'eu-west-1b'];
const source = { region: 'eu-west-1', date: '2026-08-01', currency: 'USD' };
const PRICES = {
  onDemand: { source: { from: 'pricing-api', ...source }, hourly: { 'c5.large': 0.1, 'm5.large': 0.2 } },
  spot: {
    source: { from: 'spot-price-history', ...source },
    hourly: { 'c5.large': { [A]: 0.15 }, 'm5.large': { [A]: 0.08, [B]: 0.05 } },
  },
} satisfies Prices;
const TABLE = formatTableFile({ ...IRELAND, prices: PRICES });

it.each([
  [undefined, 'us-east-1', 'USD'],
  ['eu-west-1', 'us-east-1', 'USD'],
  ['us-gov-west-1', 'us-gov-west-1', 'USD'],
  ['cn-northwest-1', 'cn-north-1', 'CNY'],
])('the shipped prices for %s say that they are those of %s', (asked, region, currency) => {
  const prices = loadPrices(shippedCatalog(), asked);
  const price = priceOf(prices, { instanceType: 'm5.large', capacityType: 'on-demand' });
  expect(price?.source).toEqual({
    from: 'shipped',
    region,
    currency,
    date: expect.stringMatching(/^\d{4}-\d\d-\d\d$/),
  });
  expect(priceOf(prices, { instanceType: 'm5.large', zone: A, capacityType: 'spot' })).toBeUndefined();
});

it.each([
  ['on-demand', 'm5.large', B, '$146.00 a month'],
  ['reserved', 'm5.large', B, '$146.00 a month'],
  ['spot', 'm5.large', B, '$36.50 a month'],
  ['spot', 'c5.large', B, 'at most $73.00 a month, with no Spot price for 1 node'],
  ['on-demand', 'constructor', B, 'unknown, with no price for 1 node'],
  ['', 'm5.large', B, 'unknown, with no price for 1 node'],
])('a %s %s in %s costs %s', (capacityType, instanceType, zone, text) => {
  expect(describeCost(costOf(PRICES, [{ instanceType, zone, capacityType }]))).toBe(text);
});

it('a saved table keeps its prices, and refuses one of zero', () => {
  expect(loadPrices(new Catalog(readTable(JSON.parse(TABLE))), 'eu-west-1')).toEqual(PRICES);
  expect(tableFault(JSON.parse(TABLE))).toBeUndefined();
  expect(tableFault(JSON.parse(TABLE.replace('0.05', '0')))).toBe('has damaged prices');
});

describe('the commands', () => {
  async function run(args: string[], requirements: Json[], isRefreshed: boolean) {
    const objects = [workload('web', 2, { containers: [asks({ cpu: 1 })] })];
    const files = filesOf({ objects, values: only({ p: pool(requirements) }) });
    return karpctl(project({ ...files, ...(isRefreshed && { '.karpctl/catalog/eu-west-1.json': TABLE }) }), args);
  }
  const json = async (args: string[], requirements: Json[], isRefreshed = true) =>
    JSON.parse((await run([...args, '--format', 'json'], requirements, isRefreshed)).stdout);
  const bought = (...kinds: string[]) => among('karpenter.sh/capacity-type', ...kinds);
  const SIMULATE = ['simulate', 'objects.yaml'];

  it.each([
    [
      'on demand',
      [bought('on-demand')],
      { instanceType: 'c5.large', capacityType: 'on-demand', hourlyPrice: 0.1 },
      146,
    ],
    [
      'Spot in its cheapest zone',
      [],
      { instanceType: 'm5.large', capacityType: 'spot', zone: B, hourlyPrice: 0.05 },
      73,
    ],
    ['on demand where Spot costs more', [among(TYPE, 'c5.large')], { capacityType: 'on-demand', zone: A }, 146],
    ['dearer Spot where it must', [among(TYPE, 'c5.large'), bought('spot')], { hourlyPrice: 0.15 }, 219],
  ])('simulate takes %s', async (_, requirements, node, monthlyCost) => {
    expect(await json(SIMULATE, requirements)).toMatchObject({ nodes: [node, node], monthlyCost });
  });

  it('simulate gives only a bound for Spot before a refresh, and says where it is from', async () => {
    const requirements = [among(TYPE, 'c5.large', 'c6g.large'), bought('spot')];
    expect(await json(SIMULATE, requirements, false)).toMatchObject({
      nodes: Array(2).fill({ instanceType: 'c6g.large', capacityType: 'spot', hourlyPrice: null }),
      monthlyCost: null,
      monthlyCostAtMost: 99.28,
    });
    expect((await run(SIMULATE, requirements, false)).stdout).toMatch(
      /Cost: at most \$99.28 a month.*\nPrices: on-demand in us-east-1 on 2026-07-06, from karpctl's own list/,
    );
  });

  it('instances sorts by price, with the types that have none last', async () => {
    const { instances } = await json(['instances', '--all'], [], false);
    const hourly = instances.map(({ hourlyPrice }: Json) => hourlyPrice ?? Infinity);
    expect(hourly).toEqual(hourly.toSorted((a: number, b: number) => (a === b ? 0 : a - b)));
    expect([hourly[0] > 0, instances.at(-1).hourlyPrice]).toEqual([true, null]);
    expect((await json(['instances', '--all', '--sort', 'name'], [], false)).instances[0].name).toBe('a1.medium');
  });

  it("instances gives Spot in the cheapest of the pool's zones", async () => {
    const { instances, prices } = await json(['instances'], [among('topology.kubernetes.io/zone', A)]);
    expect(instances).toMatchObject([{ spotHourlyPrice: 0.15 }, { hourlyPrice: 0.2, spotHourlyPrice: 0.08 }]);
    expect(prices).toEqual([PRICES.onDemand.source, PRICES.spot.source]);
  });
});
