import { readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { isRegionName } from './regions.js';
import { failure } from '../base/diagnostics/diagnostic.js';
import { writeCause, writeFiles } from '../base/files/write.js';
import { readPackageFile } from '../base/package-files.js';
import { getPath } from '../base/tree.js';
import { Catalog } from './catalog.js';
import { codes } from './codes.js';
import type { Table } from './instance-type.js';
import type { Prices } from './prices.js';
import { formatTableFile, readTable, tableFault } from './table-format.js';

let shipped: Catalog | undefined;

/** The table that comes with karpctl. It holds the types of all regions, and knows no zones. */
export function shippedCatalog(): Catalog {
  const read = (name: string): unknown => JSON.parse(readPackageFile('data', name));
  return (shipped ??= new Catalog(readTable(read('instance-types.json')), {
    otherNames: read('other-type-names.json') as string[],
  }));
}

type ShippedPrices = Record<string, { date: string; currency: string; hourly: Record<string, number> }>;

/** As in Karpenter, us-east-1 stands in for a region without a list. China has its own currency, and so its own. */
function shippedPrices(region = ''): Prices['onDemand'] {
  const lists = shippedCatalog().remember(
    'price lists',
    () => JSON.parse(readPackageFile('data', 'on-demand-prices.json')) as ShippedPrices,
  );
  const own = Object.hasOwn(lists, region) ? region : region.startsWith('cn-') ? 'cn-north-1' : 'us-east-1';
  const { date, currency, hourly } = lists[own] as ShippedPrices[string];
  return { source: { from: 'shipped', region: own, date, currency }, hourly };
}

/** The prices that a refresh saved with the table, or else the shipped ones that are nearest to the region's. */
export function loadPrices(catalog: Catalog, region: string | undefined): Prices {
  return catalog.remember(`prices ${region}`, () => ({
    onDemand: catalog.prices?.onDemand ?? shippedPrices(catalog.region ?? region),
    spot: catalog.prices?.spot,
  }));
}

/** A refreshed table lives in the project, so that everyone who renders it gets the same result. */
export function savedTablePath(folder: string, region: string): string {
  return join(folder, '.karpctl', 'catalog', `${region}.json`);
}

function unreadable(path: string, region: string, fault: string): Error {
  return failure(codes.unreadableCatalog, {
    message: `${path} ${fault}.`,
    fix: `Run \`karpctl catalog refresh --region ${region}\`, or delete the file to use the table that karpctl ships.`,
  });
}

/** The table saved for a region beside a config, or else the shipped one. It reads the file on each call. */
export function loadCatalog(folder: string, region: string | undefined): Catalog {
  if (region === undefined || !isRegionName(region)) return shippedCatalog();
  const file = savedTablePath(folder, region);
  const path = relative(process.cwd(), file);
  let json: unknown;
  try {
    json = JSON.parse(readFileSync(file, 'utf8').replace(/^\uFEFF/, ''));
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT' || code === 'ENOTDIR') return shippedCatalog();
    throw unreadable(path, region, code ? `cannot be read (${code})` : 'is not valid JSON');
  }
  const fault = tableFault(json) ?? (getPath(json, ['region']) === region ? undefined : `is not a table of ${region}`);
  if (fault) throw unreadable(path, region, fault);
  return new Catalog(readTable(json), { path, shipped: shippedCatalog() });
}

/** Replaces the file in one step, so that a failure leaves the old table as it was. */
export function saveTable(file: string, table: Table): void {
  writeFiles(new Map([[file, formatTableFile(table)]]), {
    flush: true,
    fault: (_, error) =>
      failure(codes.refreshFailed, {
        message: `${relative(process.cwd(), file)} cannot be written: ${writeCause(error)}.`,
        fix: 'Check that its folder can be written to, and that the disk has room.',
      }),
  });
}
