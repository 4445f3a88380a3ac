import { InvalidArgumentError, type Command } from 'commander';
import type { PoolCommandOptions } from '../../actions/pool/load.js';
import type { InstanceFate, PoolShrinkage } from '../../actions/pool/remove.js';
import { writeJson } from '../../base/json.js';
import { isRegionName } from '../../catalog/regions.js';
import { hostOf, type Io } from '../io.js';
import { addExamples, formatOption } from '../options.js';
import { runPlugin } from '../plugin.js';
import { formatTable } from '../table.js';

type Flags = Omit<PoolCommandOptions, 'file'> & { readonly format: 'text' | 'json' };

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

// Each subcommand's action loads the EC2 SDK, so it is imported only when it runs.

async function list(file: string, flags: Flags, io: Io): Promise<void> {
  const { instances, region } = await (await import('../../actions/pool/list.js')).list({ ...flags, file }, hostOf(io));
  if (flags.format === 'json') return io.out.write(writeJson({ instances }));
  if (instances.length === 0) return io.err.write(`No instances in ${region}.\n`);
  const rows = instances.map((instance) => Object.values(instance).map((cell) => cell ?? ''));
  io.out.write(formatTable([['POOL', 'ID', 'TYPE', 'ZONE', 'CAPACITY', 'STATE', 'PRIVATE IP', 'LAUNCHED'], ...rows]));
}

async function add(file: string, flags: Flags & { count: number }, io: Io): Promise<void> {
  const result = await (await import('../../actions/pool/add.js')).add({ ...flags, file }, hostOf(io));
  if ('request' in result) return io.out.write(writeJson(result.request));
  io.out.write(flags.format === 'json' ? writeJson(result) : result.launched.map((id) => `${id}\n`).join(''));
  if (result.reason !== null) io.exitCode = 1;
}

async function remove(file: string, ids: readonly string[], flags: Flags, io: Io): Promise<void> {
  const words = {
    terminated: flags.dryRun ? 'would be terminated' : 'terminated',
    alreadyTerminated: 'was already terminated',
    protected: 'is protected against termination, and stays',
  };
  const isJson = flags.format === 'json';
  const onFate = (id: string, fate: InstanceFate): void => io.out.write(isJson ? '' : `${id} ${words[fate]}\n`);
  const show = (result: PoolShrinkage): void => io.out.write(isJson ? writeJson(result) : '');
  const action = await import('../../actions/pool/remove.js');
  const result = await action.remove({ ...flags, file, ids }, { ...hostOf(io), onFate, show });
  if (result.protected.length > 0) io.exitCode = 1;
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

  subcommand(command, 'list', 'List the instances of pools').action((file: string, flags: Flags) =>
    list(file, flags, io),
  );

  subcommand(command, 'add', 'Launch instances for a pool')
    .option('--count <number>', 'how many to launch', parseCount, 1)
    .option('--dry-run', 'print the request, and launch and create nothing')
    .action((file: string, flags: Flags & { count: number }) => add(file, flags, io));

  subcommand(command, 'remove', 'Terminate instances of a pool, without draining them')
    .argument('<ids...>', "the instances' ids")
    .option('--dry-run', 'check the ids, and terminate nothing')
    .action((file: string, ids: string[], flags: Flags) => remove(file, ids, flags, io));

  addExamples(command.command('plugin'), 'BASIC_PLUGIN=hello karpctl pool plugin scaler')
    .description("Serve as nomad-ondemand-scaler's karpenter plugin")
    .argument('[cluster]', 'the cluster, which the scaler passes')
    .action((cluster: string | undefined) => runPlugin(cluster, io));
}
