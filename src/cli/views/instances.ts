import type { Catalog } from '../../catalog/catalog.js';
import { nameParts } from '../../catalog/instance-type.js';
import type { ListedInstance, Listing } from '../../catalog/listing.js';
import type { Removal } from '../../catalog/removals.js';
import { allocatable, allocatableQuantities } from '../../catalog/resources.js';
import { typeLabels } from '../../catalog/type-labels.js';
import { count, listed } from '../../base/diagnostics/wording.js';
import { formatQuantity, milliQuantityOf } from '../../karpenter/quantity.js';
import type { ValueMap } from '../../base/tree.js';
import { formatTable } from '../table.js';

function gibibytes(bytes: number): string {
  return `${Math.floor((bytes / 2 ** 30) * 100) / 100}Gi`;
}

function devices({ type }: ListedInstance): string {
  // EC2 counts a share of a GPU as none.
  return [...(type.gpus ?? []), ...(type.neurons ?? type.inferenceAccelerators ?? [])]
    .map((device) => `${device.count > 0 ? `${device.count} x` : 'part of'} ${device.name}`)
    .join(', ');
}

/** Zones without their region, as in `a,b,c`. */
function zoneLetters({ zones = [] }: ListedInstance, region = ''): string {
  return zones.map((zone) => (zone.startsWith(region) ? zone.slice(region.length).replace(/^-/, '') : zone)).join(',');
}

/** `dns: clusterDNS; big: maxPods, kubeReserved.cpu` */
function winningSettings({ winners = {} }: ListedInstance): string {
  const fields = Object.keys(winners);
  return [...new Set(Object.values(winners))]
    .map((setting) => `${setting}: ${fields.filter((field) => winners[field] === setting).join(', ')}`)
    .join('; ');
}

/** A column that is empty in every row is left out. */
export function formatInstances(instances: readonly ListedInstance[], catalog: Catalog): string {
  const rows = instances.map((instance): Record<string, string> => {
    const { type, settings } = instance;
    const free = allocatable(type, settings);
    return {
      NAME: type.name,
      ARCH: type.arch,
      VCPUS: String(type.vcpus),
      RAM: gibibytes(type.memoryMiB * 2 ** 20),
      CPU: formatQuantity(milliQuantityOf(free.cpu)),
      MEMORY: `${Math.floor(free.memory / 2 ** 20)}Mi`,
      PODS: String(free.pods),
      STORAGE: gibibytes(free['ephemeral-storage']),
      ZONES: zoneLetters(instance, catalog.region),
      DEVICES: devices(instance),
      VARIANT: instance.variant ?? '',
      SETTINGS: winningSettings(instance),
    };
  });
  const headings = Object.keys(rows[0] ?? {}).filter((heading) => rows.some((row) => row[heading]));
  return formatTable([headings, ...rows.map((row) => headings.map((heading) => row[heading] ?? ''))]);
}

export function formatRemovals(removals: readonly Removal[]): string {
  const rows = removals.map(({ filter, removes, left, leftWithout }) => [
    filter.description,
    ...[removes, left, leftWithout].map(String),
  ]);
  return formatTable([['REQUIREMENT', 'REMOVES', 'LEFT', 'LEFT WITHOUT IT'], ...rows]);
}

/** One line for each pool. */
export function formatPools(listings: readonly Listing[]): string {
  const rows = listings.map(({ pool = '', instances }) => {
    const vcpus = instances.map(({ type }) => type.vcpus);
    const span = [...new Set([Math.min(...vcpus), Math.max(...vcpus)])].join('-');
    const families = new Set(instances.map(({ type }) => nameParts(type.name).family ?? type.name));
    return [pool, String(instances.length), vcpus.length > 0 ? span : '', listed([...families], 'and', 6)];
  });
  return formatTable([['POOL', 'TYPES', 'VCPUS', 'FAMILIES'], ...rows]);
}

function tableName({ path }: Catalog): string {
  return path ?? "karpctl's own table";
}

export function headline({ pool, instances }: Listing, catalog: Catalog): string {
  const table = `${catalog.types.length} instance types in ${tableName(catalog)}`;
  if (pool === undefined) return `The ${table}, as AL2023 nodes.`;
  return `Pool "${pool}" can launch ${instances.length || 'none'} of the ${table}.`;
}

/** What a reader of the list would otherwise miss. */
export function remarks({ pool, instances, starved, shortfalls, newer }: Listing): string[] {
  const lines: string[] = [];
  if (starved.length > 0) {
    const names = starved.map(({ name }) => name);
    lines.push(`Pool "${pool}" also allows ${listed(names, 'and', 5)}, where reservations leave no room for a pod.`);
  }
  for (const { key, wanted, found } of instances.length > 0 ? shortfalls : []) {
    lines.push(`Pool "${pool}" misses minValues: its types have ${count(found, 'value')} of ${key}, not ${wanted}.`);
  }
  if (newer.length > 0) {
    const names = listed(newer, 'and', 5);
    lines.push(`Pool "${pool}" asks for ${names}, which may be newer than the table. Try \`karpctl catalog refresh\`.`);
  }
  return lines;
}

export function instancesJson(listings: readonly Listing[], catalog: Catalog): ValueMap {
  return {
    instances: listings.flatMap(({ pool, instances }) =>
      instances.map(({ type, settings, zones, variant, winners }) => ({
        name: type.name,
        pool: pool ?? null,
        variant: variant ?? pool ?? null,
        settings: { ...winners },
        labels: typeLabels(type, settings),
        allocatable: allocatableQuantities(type, settings),
        zones: zones ? [...zones] : null,
      })),
    ),
    removals: listings.flatMap(({ pool, removals }) =>
      removals.map(({ filter, ...counts }) => ({ pool: pool ?? null, requirement: filter.description, ...counts })),
    ),
    catalog: { region: catalog.region ?? null, types: catalog.types.length },
  };
}
