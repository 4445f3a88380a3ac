import { resolve } from 'node:path';
import { failure } from '../base/diagnostics/diagnostic.js';
import { count } from '../base/diagnostics/wording.js';
import { codes } from '../catalog/codes.js';
import type { Progress } from '../catalog/fetch.js';
import type { Table } from '../catalog/instance-type.js';
import { isRegionName } from '../catalog/regions.js';
import { savedTablePath, saveTable } from '../catalog/store.js';
import { regionOf, type AwsOptions } from '../clients/aws/clients.js';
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

function download(options: AwsOptions, host: Host): Promise<Table & { region: string }> {
  if (options.region !== undefined) checkRegion(options.region);
  return withEc2(options, async (ec2) => {
    const region = checkRegion(await regionOf(ec2, 'the table of instance types'));
    host.progress(`Reading the instance types of ${region}`);
    const progress: Progress = (what, amount, page) => host.progress(`  ${count(amount, what)} (page ${page})`);
    const { fetchTable } = await import('../catalog/fetch.js');
    return { ...(await fetchTable(ec2, region, progress, reporter(host))), region };
  });
}

export async function refreshCatalog(
  options: ProjectOptions & Pick<AwsOptions, 'region' | 'profile'>,
  host: Host,
): Promise<{ file: string; types: number; zones: number }> {
  // A table that is stale or damaged may be the reason why the config does not compile, so it is only read.
  const config = findConfig(options.config) && (await readConfig(options));
  const table = await download({ region: options.region ?? config?.region, profile: options.profile }, host);
  const file = savedTablePath(config?.folder ?? resolve(options.config ?? '.'), table.region);
  saveTable(file, table);
  if (config?.region !== table.region) {
    reporter(host)(codes.unusedCatalog, {
      message: `Only a config in the same folder whose region is ${table.region} uses this table.`,
      fix: `Set "region: ${table.region}" in the config or in one of its environments.`,
    });
  }
  return { file, types: table.types.length, zones: table.zones?.size ?? 0 };
}
