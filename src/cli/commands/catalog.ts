import { resolve } from 'node:path';
import { Command } from 'commander';
import { ec2Client, regionOf, type AwsOptions } from '../../clients/aws/clients.js';
import { codes as awsCodes } from '../../clients/aws/codes.js';
import { isRegionName } from '../../catalog/regions.js';
import { codes } from '../../catalog/codes.js';
import type { Progress } from '../../catalog/fetch.js';
import type { Table } from '../../catalog/instance-type.js';
import { savedTablePath, saveTable } from '../../catalog/store.js';
import type { Config } from '../../compiler/config/config.js';
import { findConfig } from '../../compiler/config/find.js';
import { loadConfig } from '../../compiler/config/load.js';
import type { ConfigOptions } from '../../compiler/config/options.js';
import {
  diagnostic,
  failure,
  hasErrors,
  KarpctlError,
  reportTo,
  type Diagnostic,
  type Report,
} from '../../base/diagnostics/diagnostic.js';
import { count } from '../../base/diagnostics/wording.js';
import { displayPath } from '../../base/files/read.js';
import { addCompileOptions, compileOptions, printDiagnostics, type CompileFlags } from '../compiling.js';
import type { Io } from '../io.js';
import { addExamples } from '../options.js';

type Flags = CompileFlags & Pick<AwsOptions, 'region' | 'profile'>;

/** The compile flags that can change which region a config names. */
const REGION_FLAGS = ['env', 'var', 'block'];

/** Only loaded, not compiled: a table that is stale or damaged may be the reason why the config does not compile. */
async function readConfig(options: ConfigOptions): Promise<Config | undefined> {
  if (!findConfig(options.config)) return undefined;
  const diagnostics: Diagnostic[] = [];
  const config = await loadConfig(options, reportTo(diagnostics));
  if (hasErrors(diagnostics)) throw new KarpctlError(diagnostics);
  return config;
}

/** The region becomes part of a host's name and of a file's. */
function checkRegion(region: string): string {
  if (isRegionName(region)) return region;
  throw failure(awsCodes.noRegion, {
    message: `"${region}" is not the name of an AWS region.`,
    fix: 'Use a name such as eu-west-1.',
  });
}

async function download(options: AwsOptions, io: Io, report: Report): Promise<Table & { region: string }> {
  if (options.region !== undefined) checkRegion(options.region);
  const ec2 = await ec2Client(options);
  try {
    const region = checkRegion(await regionOf(ec2, 'the table of instance types'));
    io.err.write(`Reading the instance types of ${region}\n`);
    const progress: Progress = (what, amount, page) => io.err.write(`  ${count(amount, what)} (page ${page})\n`);
    const { fetchTable } = await import('../../catalog/fetch.js');
    return { ...(await fetchTable(ec2, region, progress, report)), region };
  } finally {
    ec2.destroy();
  }
}

async function refresh(path: string | undefined, flags: Flags, io: Io): Promise<void> {
  const report: Report = (code, problem) => printDiagnostics([diagnostic(code, problem)], io);
  const config = await readConfig(compileOptions(path, flags));
  const table = await download({ region: flags.region ?? config?.region, profile: flags.profile }, io, report);
  const file = savedTablePath(config?.folder ?? resolve(path ?? '.'), table.region);
  saveTable(file, table);

  const contents = `${count(table.types.length, 'instance type')} in ${count(table.zones?.size ?? 0, 'zone')}`;
  io.out.write(`Saved ${contents} to ${displayPath(file)}. Commit it with the config.\n`);
  if (config?.region !== table.region) {
    report(codes.unusedCatalog, {
      message: `Only a config in the same folder whose region is ${table.region} uses this table.`,
      fix: `Set "region: ${table.region}" in the config or in one of its environments.`,
    });
  }
}

export function define(command: Command, io: Io): void {
  const subcommand = command
    .command('refresh')
    .description("Save a region's instance types and zones beside the config")
    .argument('[config]', "a config's file or folder (default: the current folder's)")
    .option('--region <region>', "the region to read (default: the config's, then the AWS environment's)")
    .option('--profile <name>', 'the AWS profile to use')
    .action((path: string | undefined, flags: Flags) => refresh(path, flags, io));
  for (const option of addCompileOptions(new Command()).options) {
    if (REGION_FLAGS.includes(option.name())) subcommand.addOption(option);
  }
  const examples = ['karpctl catalog refresh', 'karpctl catalog refresh --env prod --profile prod'];
  addExamples(command, ...examples);
  addExamples(subcommand, ...examples);
}
