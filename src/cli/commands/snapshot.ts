import type { Command } from 'commander';
import { count } from '../../base/diagnostics/wording.js';
import { addCompileOptions, optionsOf, type CompileFlags } from '../compiling.js';
import { hostOf, type Io } from '../io.js';
import { addExamples, addKubeconfigOptions } from '../options.js';

interface Flags extends CompileFlags {
  readonly output?: string;
}

async function action(config: string | undefined, flags: Flags, io: Io): Promise<void> {
  const output = flags.output === '-' ? undefined : flags.output;
  const { snapshot } = await import('../../actions/snapshot.js');
  const { text, nodes, pods } = await snapshot({ ...optionsOf(config, flags), output }, hostOf(io));
  if (output === undefined) io.out.write(text);
  else hostOf(io).progress(`Saved ${count(nodes ?? 0, 'node')} and ${count(pods ?? 0, 'pod')} in ${output}.`);
}

export function define(command: Command, io: Io): void {
  command
    .argument('[config]', "a config's file or folder (default: this folder's; without one, kubectl's cluster)")
    .option('-o, --output <file>', 'the file to write (default: standard output)')
    .action((config: string | undefined, flags: Flags) => action(config, flags, io));
  addExamples(
    addCompileOptions(addKubeconfigOptions(command)),
    'karpctl snapshot --env prod -o prod.json',
    'karpctl snapshot --context prod > prod.json',
  );
}
