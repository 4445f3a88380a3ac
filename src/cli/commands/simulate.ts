import { InvalidArgumentError, type Command } from 'commander';
import { simulate, simulationJson } from '../../actions/simulate.js';
import { writeJson } from '../../base/json.js';
import { optionsOf } from '../compiling.js';
import { addSetOptions, inEachEnvironment, type SetFlags } from '../environments.js';
import { hostOf, type Io } from '../io.js';
import { addExamples, formatOption } from '../options.js';
import { formatSimulation } from '../views/simulation.js';

interface Flags extends SetFlags {
  readonly config?: string;
  readonly zones?: string[];
  readonly snapshot?: string[];
  readonly format: 'text' | 'json';
}

function parseZones(text: string): string[] {
  const zones = text.split(',').map((zone) => zone.trim());
  if (zones.includes('')) throw new InvalidArgumentError('Write names between commas, such as eu-west-1a,eu-west-1b.');
  return [...new Set(zones)];
}

async function action(workloads: readonly string[], flags: Flags, io: Io): Promise<void> {
  const { simulation, failed } = await simulate({ ...optionsOf(flags.config, flags), workloads }, hostOf(io));
  io.out.write(
    flags.format === 'json' ? writeJson(simulationJson(simulation)) : formatSimulation(simulation, io.out.paint),
  );
  if (failed) io.exitCode = 1;
}

export function define(command: Command, io: Io): void {
  command
    .argument('[workloads...]', "manifests as files, folders or - (default: the config's own workloads)")
    .option('--config <config>', "a config, or manifests of pools and classes (default: the current folder's config)")
    .option('--zones <a,b,c>', "the cluster's zones, in place of the config's", parseZones)
    .option(
      '--snapshot <file>',
      'start from this cluster, and place its pending pods too (repeatable)',
      (file: string, files: string[] = []) => [...files, file],
    )
    .addOption(formatOption('text', 'json'))
    .action((inputs: string[], flags: Flags) =>
      inEachEnvironment(flags.config, flags, io, (own, ownIo) => action(inputs, own, ownIo)),
    );
  addSetOptions(command);
  addExamples(
    command,
    'karpctl simulate',
    'karpctl simulate web.yaml daemonsets/ --zones eu-west-1a,eu-west-1b',
    'karpctl simulate web.yaml --snapshot cluster.json',
    'helm template shop ./chart | karpctl simulate - --config clusters/prod --format json',
  );
}
