import { listed } from '../../base/diagnostics/wording.js';
import type { Catalog } from '../../catalog/catalog.js';
import { nameParts } from '../../catalog/instance-type.js';
import { hourlyPrices, type ListedInstance, type Listing } from '../../catalog/listing.js';
import type { Prices } from '../../catalog/prices.js';
import type { Removal } from '../../catalog/removals.js';
import { allocatable } from '../../catalog/resources.js';
import { formatQuantity, milliQuantityOf } from '../../karpenter/quantity.js';
import { usableMemoryMiB } from '../../nomad/fit.js';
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
export function formatInstances(instances: readonly ListedInstance[], catalog: Catalog, prices: Prices): string {
  const rows = instances.map((instance): Record<string, string> => {
    const { type, settings } = instance;
    const { onDemand, spot } = hourlyPrices(instance, prices);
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
      'ON-DEMAND': onDemand?.toFixed(4) ?? 'unknown',
      SPOT: prices.spot ? (spot?.toFixed(4) ?? 'unknown') : '',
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

export function formatNomadInstances(instances: readonly ListedInstance[]): string {
  const rows = instances.map(({ type }) => [
    ...[type.name, type.arch, String(type.vcpus)],
    ...[type.memoryMiB, usableMemoryMiB(type)].map((size) => `${size}Mi`),
  ]);
  return formatTable([['NAME', 'ARCH', 'VCPUS', 'RAM', 'MEM'], ...rows]);
}
