import type { Command } from 'commander';
import { refreshCatalog } from '../../actions/catalog.js';
import { isEnvironmentSet } from '../../actions/environments.js';
import { refreshEach } from '../../actions/fleet/catalog.js';
import { findingsOf } from '../../actions/fleet/survey.js';
import { count } from '../../base/diagnostics/wording.js';
import { displayPath } from '../../base/files/read.js';
import { describeSource } from '../../catalog/prices.js';
import type { AwsOptions } from '../../clients/aws/clients.js';
import { optionsOf } from '../compiling.js';
import { addSetOptions, type SetFlags } from '../environments.js';
import { hostOf, type Io } from '../io.js';
import { addExamples } from '../options.js';

type Flags = SetFlags & Pick<AwsOptions, 'region' | 'profile'>;

/** The compile flags that can change which region a config names. */
const REGION_FLAGS = ['env', 'var', 'block'];

function tell({ file, types, zones, prices }: Awaited<ReturnType<typeof refreshCatalog>>, io: Io): void {
  const contents = `${count(types, 'instance type')} in ${count(zones, 'zone')}`;
  io.out.write(
    `Saved ${contents} to ${displayPath(file)}. Commit it with the config.\nPrices: ${prices.map(describeSource).join('; ')}.\n`,
  );
}

async function refresh(path: string | undefined, flags: Flags, io: Io): Promise<void> {
  const host = hostOf(io);
  if (!isEnvironmentSet(flags)) return tell(await refreshCatalog(optionsOf(path, flags), host), io);
  const outcomes = await refreshEach(optionsOf(path, flags), host);
  for (const { result } of outcomes) if (result) tell(result, io);
  host.report(findingsOf(outcomes));
  if (outcomes.some(({ result }) => !result)) io.exitCode = 1;
}

export function define(command: Command, io: Io): void {
  const subcommand = command
    .command('refresh')
    .description("Save a region's instance types, zones and prices beside the config")
    .argument('[config]', "a config's file or folder (default: the current folder's)")
    .option('--region <region>', "the region to read (default: the config's, then the AWS environment's)")
    .option('--profile <name>', 'the AWS profile to use')
    .action((path: string | undefined, flags: Flags) => refresh(path, flags, io));
  addSetOptions(subcommand, REGION_FLAGS);
  const examples = ['karpctl catalog refresh', 'karpctl catalog refresh --env prod --profile prod'];
  addExamples(command, ...examples);
  addExamples(subcommand, ...examples);
}
