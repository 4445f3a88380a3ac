import { InvalidArgumentError, type Command } from 'commander';
import { ec2Client } from '../../clients/aws/clients.js';
import { isRegionName } from '../../catalog/regions.js';
import type { NomadPool } from '../../nomad/pool.js';
import type { Io } from '../io.js';
import { addExamples, formatOption } from '../options.js';
import type * as Actions from '../nomad/actions.js';
import { checkCluster, chooseOnePool, choosePools, loadPools } from '../nomad/load.js';
import { runPlugin } from '../nomad/plugin.js';

interface Flags extends Pick<Actions.NomadSession, 'cluster' | 'format' | 'dryRun'> {
  readonly pool?: string;
  readonly region?: string;
  readonly profile?: string;
}

const EXAMPLES = {
  list: 'karpctl pool list pools.yaml --cluster scaler',
  add: 'karpctl pool add pools.yaml --cluster scaler --pool web --count 3 --dry-run',
  remove: 'karpctl pool remove pools.yaml --cluster scaler --pool web i-0123456789abcdef0',
};

function parseCount(text: string): number {
  if (/^[1-9]\d{0,3}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a whole number from 1 to 9999.');
}

function parseRegion(text: string): string {
  if (isRegionName(text)) return text;
  throw new InvalidArgumentError('Use a name such as eu-west-1.');
}

/** The rules are off: a pool that can no longer launch must still be listed and emptied, and `add` judges by EC2. */
function read(file: string, { cluster }: Flags, io: Io): readonly NomadPool[] {
  checkCluster(cluster, io);
  return loadPools(file, { checks: false }, io);
}

async function withEc2(
  flags: Flags,
  io: Io,
  work: (actions: typeof Actions, session: Actions.NomadSession) => Promise<void>,
): Promise<void> {
  const ec2 = await ec2Client({ region: flags.region, profile: flags.profile });
  try {
    await work(await import('../nomad/actions.js'), { ...flags, ec2, io });
  } finally {
    ec2.destroy();
  }
}

function subcommand(parent: Command, name: keyof typeof EXAMPLES, description: string): Command {
  return addExamples(parent.command(name), EXAMPLES[name])
    .description(description)
    .argument('<file>', 'a pool file of nomad-ondemand-scaler')
    .requiredOption('--cluster <name>', "the cluster in the instances' tags: the id of the scaler's Nomad job")
    .option('--pool <name>', `the pool (default: ${name === 'list' ? 'all' : 'the only one'})`)
    .option('--region <region>', "the region (default: the AWS environment's)", parseRegion)
    .option('--profile <name>', 'the AWS profile to use')
    .addOption(formatOption('text', 'json'));
}

export function define(command: Command, io: Io): void {
  addExamples(command, ...Object.values(EXAMPLES));

  subcommand(command, 'list', 'List the instances of pools').action((file: string, flags: Flags) => {
    const pools = choosePools(read(file, flags, io), flags.pool);
    return withEc2(flags, io, ({ list }, session) => list(session, pools));
  });

  subcommand(command, 'add', 'Launch instances for a pool')
    .option('--count <number>', 'how many to launch', parseCount, 1)
    .option('--dry-run', 'print the request, and launch and create nothing')
    .action((file: string, flags: Flags & { count: number }) => {
      const pool = chooseOnePool(read(file, flags, io), flags.pool);
      return withEc2(flags, io, ({ add }, session) => add(session, pool, flags.count));
    });

  subcommand(command, 'remove', 'Terminate instances of a pool, without draining them')
    .argument('<ids...>', "the instances' ids")
    .option('--dry-run', 'check the ids, and terminate nothing')
    .action((file: string, ids: string[], flags: Flags) => {
      const pool = chooseOnePool(read(file, flags, io), flags.pool);
      return withEc2(flags, io, ({ remove }, session) => remove(session, pool, ids));
    });

  addExamples(command.command('plugin'), 'BASIC_PLUGIN=hello karpctl pool plugin scaler')
    .description("Serve as nomad-ondemand-scaler's karpenter plugin")
    .argument('[cluster]', 'the cluster, which the scaler passes')
    .action((cluster: string | undefined) => runPlugin(cluster, io));
}
