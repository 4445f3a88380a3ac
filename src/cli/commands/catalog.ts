import { Command } from 'commander';
import { refreshCatalog } from '../../actions/catalog.js';
import { count } from '../../base/diagnostics/wording.js';
import { displayPath } from '../../base/files/read.js';
import { describeSource } from '../../catalog/prices.js';
import type { AwsOptions } from '../../clients/aws/clients.js';
import { addCompileOptions, optionsOf, type CompileFlags } from '../compiling.js';
import { hostOf, type Io } from '../io.js';
import { addExamples } from '../options.js';

type Flags = CompileFlags & Pick<AwsOptions, 'region' | 'profile'>;

/** The compile flags that can change which region a config names. */
const REGION_FLAGS = ['env', 'var', 'block'];

async function refresh(path: string | undefined, flags: Flags, io: Io): Promise<void> {
  const { file, types, zones, prices } = await refreshCatalog(optionsOf(path, flags), hostOf(io));
  const contents = `${count(types, 'instance type')} in ${count(zones, 'zone')}`;
  io.out.write(
    `Saved ${contents} to ${displayPath(file)}. Commit it with the config.\nPrices: ${prices.map(describeSource).join('; ')}.\n`,
  );
}

export function define(command: Command, io: Io): void {
  const subcommand = command
    .command('refresh')
    .description("Save a region's instance types, zones and prices beside the config")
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
