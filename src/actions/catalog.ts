import { resolve } from 'node:path';
import { failure, KarpctlError } from '../base/diagnostics/diagnostic.js';
import { count } from '../base/diagnostics/wording.js';
import { Catalog } from '../catalog/catalog.js';
import { codes } from '../catalog/codes.js';
import type { Progress } from '../catalog/fetch.js';
import type { Table } from '../catalog/instance-type.js';
import { sourcesOf, type PriceSource } from '../catalog/prices.js';
import { isRegionName } from '../catalog/regions.js';
import { loadCatalog, loadPrices, savedTablePath, saveTable } from '../catalog/store.js';
import { pricingClient, regionOf, type AwsOptions } from '../clients/aws/clients.js';
import { codes as awsCodes } from '../clients/aws/codes.js';
import { findConfig } from '../compiler/config/find.js';
import { readConfig } from './compiling.js';
import { withEc2 } from './ec2.js';
import { reporter, type Host } from './host.js';
import type { ProjectOptions } from './options.js';

/** The region becomes part of a host's name and of a file's. */
function checkRegion(region: string): string {
  if (isRegionName(region)) return region;
  throw failure(awsCodes.noRegion, {
    message: `"${region}" is not the name of an AWS region.`,
    fix: 'Use a name such as eu-west-1.',
  });
}

/** Prices are worth a warning, and not the loss of the table. */
async function orWarn<T>(kind: string, fetch: () => Promise<T>, host: Host): Promise<T | undefined> {
  try {
    return await fetch();
  } catch (error) {
    if (!(error instanceof KarpctlError)) throw error;
    const message = `The ${kind} prices were not refreshed. ${error.message}`;
    reporter(host)(codes.noPrices, { message, fix: error.diagnostics[0]?.fix });
    return undefined;
  }
}

function download(options: AwsOptions, host: Host): Promise<Table & { region: string }> {
  if (options.region !== undefined) checkRegion(options.region);
  return withEc2(options, async (ec2) => {
    const region = checkRegion(await regionOf(ec2, 'the table of instance types'));
    host.progress(`Reading the instance types and prices of ${region}`);
    const progress: Progress = (what, amount, page) => host.progress(`  ${count(amount, what)} (page ${page})`);
    const table = await (await import('../catalog/fetch.js')).fetchTable(ec2, region, progress, reporter(host));
    const { fetchOnDemand, fetchSpot, pricingRegion } = await import('../catalog/fetch-prices.js');
    const now = new Date();
    const home = pricingRegion(region);
    const pricing = home === undefined ? undefined : await pricingClient({ ...options, region: home });
    const onDemand = pricing && (await orWarn('on-demand', () => fetchOnDemand(pricing, region, now, progress), host));
    pricing?.destroy();
    const spot = await orWarn('Spot', () => fetchSpot(ec2, region, now, progress), host);
    return { ...table, region, prices: { ...(onDemand && { onDemand }), ...(spot && { spot }) } };
  });
}

/** Those of the table that is about to be replaced, if it can be read. */
function earlierPrices(folder: string, region: string): Table['prices'] {
  try {
    return loadCatalog(folder, region).prices;
  } catch {
    return undefined;
  }
}

export async function refreshCatalog(
  options: ProjectOptions & Pick<AwsOptions, 'region' | 'profile'>,
  host: Host,
): Promise<{ file: string; types: number; zones: number; prices: PriceSource[] }> {
  // A table that is stale or damaged may be the reason why the config does not compile, so it is only read.
  const config = findConfig(options.config) && (await readConfig(options));
  const { region = config?.region, profile } = options;
  const table = await download({ region, profile, identity: profile ? undefined : config?.terraform }, host);
  const folder = config?.folder ?? resolve(options.config ?? '.');
  const file = savedTablePath(folder, table.region);
  const saved = { ...table, prices: { ...earlierPrices(folder, table.region), ...table.prices } };
  saveTable(file, saved);
  if (config?.region !== table.region) {
    reporter(host)(codes.unusedCatalog, {
      message: `Only a config in the same folder whose region is ${table.region} uses this table.`,
      fix: `Set "region: ${table.region}" in the config or in one of its environments.`,
    });
  }
  const prices = sourcesOf(loadPrices(new Catalog(saved), table.region));
  return { file, types: table.types.length, zones: table.zones?.size ?? 0, prices };
}
