// A stored table is JSON with one type on each line, so that it is quick to read and its changes are easy to review.

import { byText, isMap } from '../base/tree.js';
import type { InstanceFeature, InstanceType, Table } from './instance-type.js';

/** Projects keep saved tables, so a change that an older karpctl would misread takes a new number. */
const FORMAT = 1;

/** What few types have. */
type Extras = Pick<InstanceType, 'cards' | 'gpus' | 'neurons' | 'inferenceAccelerators'>;

type Row = [
  name: string,
  arch: InstanceType['arch'],
  vcpus: number,
  memoryMiB: number,
  hypervisor: string,
  cpuManufacturer: string,
  clockMhz: number,
  ebsMbps: number | null,
  networkMbps: number | null,
  localDiskGB: number | null,
  interfaces: number,
  addressesPerInterface: number,
  efaInterfaces: number,
  features: string,
  zones: string | null,
  extras: Extras | null,
];

interface StoredTable {
  readonly region: string | null;
  readonly zones: Record<string, string | null> | null;
  readonly types: readonly Row[];
  readonly prices?: Table['prices'] | null;
}

type Test = (value: unknown) => boolean;

const text: Test = (value) => typeof value === 'string';
const amount: Test = (value) => Number.isSafeInteger(value) && (value as number) >= 0;
const optional =
  (test: Test): Test =>
  (value) =>
    value === null || value === undefined || test(value);
const listOf =
  (test: Test): Test =>
  (value) =>
    Array.isArray(value) && value.every(test);
const mapWith =
  (fields: Record<string, Test>): Test =>
  (value) =>
    isMap(value) && Object.entries(fields).every(([key, test]) => test(value[key]));

const devices = optional(
  listOf(
    mapWith({ name: text, manufacturer: text, count: amount, memoryMiB: optional(amount), cores: optional(amount) }),
  ),
);

const mapOf =
  (test: Test): Test =>
  (value) =>
    isMap(value) && Object.values(value).every(test);
const price: Test = (value) => typeof value === 'number' && value > 0;
const priceList = (from: string, entry: Test): Test =>
  optional(
    mapWith({
      source: mapWith({ from: (value) => value === from, region: text, date: text, currency: text }),
      hourly: mapOf(entry),
    }),
  );
const arePrices = optional(
  mapWith({ onDemand: priceList('pricing-api', price), spot: priceList('spot-price-history', mapOf(price)) }),
);

/** The columns of a `Row`, in order. */
const COLUMNS: Record<string, Test> = {
  name: text,
  arch: (value) => value === 'amd64' || value === 'arm64',
  vcpus: amount,
  memoryMiB: amount,
  hypervisor: text,
  cpuManufacturer: text,
  clockMhz: amount,
  ebsMbps: optional(amount),
  networkMbps: optional(amount),
  localDiskGB: optional(amount),
  interfaces: amount,
  addressesPerInterface: amount,
  efaInterfaces: amount,
  features: text,
  zones: optional(text),
  extras: optional(
    mapWith({ cards: optional(listOf(amount)), gpus: devices, neurons: devices, inferenceAccelerators: devices }),
  ),
};

function toRow(type: InstanceType): unknown[] {
  const { cards, gpus, neurons, inferenceAccelerators } = type;
  const cells: Record<string, unknown> = {
    ...type,
    features: [...type.features].join(' '),
    zones: type.zones && [...type.zones].join(' '),
    extras: (cards ?? gpus ?? neurons ?? inferenceAccelerators) && { cards, gpus, neurons, inferenceAccelerators },
  };
  return Object.keys(COLUMNS).map((column) => cells[column] ?? null);
}

function formatPrices(prices: Table['prices']): string {
  const lists = Object.entries(prices ?? {}).flatMap(([name, list]) => {
    if (!list) return [];
    const lines = Object.entries(list.hourly).map((entry) => entry.map((each) => JSON.stringify(each)).join(': '));
    return `"${name}": {"source": ${JSON.stringify(list.source)}, "hourly": {\n${lines.sort(byText).join(',\n')}\n}}`;
  });
  return lists.length > 0 ? `,\n"prices": {\n${lists.join(',\n')}\n}` : '';
}

export function formatTableFile({ region, zones, types, prices }: Table): string {
  const zoneIds = zones && Object.fromEntries([...zones].map(([zone, id]) => [zone, id ?? null]));
  const head = { format: FORMAT, region, zones: zoneIds, columns: Object.keys(COLUMNS) };
  const lines = Object.entries(head).map(([key, value]) => `"${key}": ${JSON.stringify(value ?? null)},\n`);
  return `{\n${lines.join('')}"types": [\n${types.map((type) => JSON.stringify(toRow(type))).join(',\n')}\n]${formatPrices(prices)}\n}\n`;
}

/** Why parsed JSON is not a table, as the end of a sentence. Nothing where it is one. */
export function tableFault(stored: unknown): string | undefined {
  if (!isMap(stored) || typeof stored.format !== 'number') return 'is not a table of instance types';
  if (stored.format !== FORMAT) return `has format ${stored.format}, and this karpctl reads format ${FORMAT}`;
  const { zones, types } = stored;
  if (!isMap(zones) || !Object.values(zones).every(optional(text))) return 'has no valid list of zones';
  if (!Array.isArray(types) || types.length === 0) return 'has no instance types';
  if (!arePrices(stored.prices)) return 'has damaged prices';
  const tests = Object.values(COLUMNS);
  const damaged = types.findIndex((row) => !Array.isArray(row) || !tests.every((test, column) => test(row[column])));
  return damaged < 0 ? undefined : `is damaged at type number ${damaged + 1}`;
}

/** Reads parsed JSON in which `tableFault` finds nothing. */
export function readTable(json: unknown): Table {
  const stored = json as StoredTable;
  const sets = new Map<string, ReadonlySet<string>>();
  const words = (list: string): ReadonlySet<string> => {
    let set = sets.get(list);
    if (!set) sets.set(list, (set = new Set(list.split(' ').filter(Boolean))));
    return set;
  };
  // Cells are read by index: every command runs this once, before the optimiser can make destructuring cheap.
  const types = stored.types.map((row): InstanceType => ({
    name: row[0],
    arch: row[1],
    vcpus: row[2],
    memoryMiB: row[3],
    hypervisor: row[4],
    cpuManufacturer: row[5],
    clockMhz: row[6],
    ebsMbps: row[7] ?? undefined,
    networkMbps: row[8] ?? undefined,
    localDiskGB: row[9] ?? undefined,
    interfaces: row[10],
    addressesPerInterface: row[11],
    efaInterfaces: row[12],
    features: words(row[13]) as ReadonlySet<InstanceFeature>,
    zones: typeof row[14] === 'string' ? words(row[14]) : undefined,
    cards: row[15]?.cards,
    gpus: row[15]?.gpus,
    neurons: row[15]?.neurons,
    inferenceAccelerators: row[15]?.inferenceAccelerators,
  }));
  const zones = stored.zones && new Map(Object.entries(stored.zones).map(([zone, id]) => [zone, id ?? undefined]));
  return { region: stored.region ?? undefined, zones: zones ?? undefined, types, prices: stored.prices ?? undefined };
}
