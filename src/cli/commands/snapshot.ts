import type { Command } from 'commander';
import { isEnvironmentSet } from '../../actions/environments.js';
import { findingsOf } from '../../actions/fleet/survey.js';
import type { SnapshotReport } from '../../actions/results.js';
import { count } from '../../base/diagnostics/wording.js';
import { optionsOf } from '../compiling.js';
import { addSetOptions, type SetFlags } from '../environments.js';
import { hostOf, type Io } from '../io.js';
import { addExamples, addKubeconfigOptions } from '../options.js';

interface Flags extends SetFlags {
  readonly output?: string;
}

function saved({ nodes, pods }: Pick<SnapshotReport, 'nodes' | 'pods'>, file: string): string {
  return `Saved ${count(nodes ?? 0, 'node')} and ${count(pods ?? 0, 'pod')} in ${file}.`;
}

async function ofSet(config: string | undefined, flags: Flags, io: Io): Promise<void> {
  const host = hostOf(io);
  const { snapshotEach } = await import('../../actions/fleet/snapshot.js');
  const outcomes = await snapshotEach(optionsOf(config, flags), host);
  for (const { result } of outcomes) if (result) host.progress(saved(result, result.file));
  host.report(findingsOf(outcomes));
  if (outcomes.some(({ result }) => !result)) io.exitCode = 1;
}

async function action(config: string | undefined, flags: Flags, io: Io): Promise<void> {
  const output = flags.output === '-' ? undefined : flags.output;
  if (isEnvironmentSet(flags)) return ofSet(config, { ...flags, output }, io);
  const { snapshot } = await import('../../actions/snapshot.js');
  const taken = await snapshot({ ...optionsOf(config, flags), output }, hostOf(io));
  if (output === undefined) io.out.write(taken.text);
  else hostOf(io).progress(saved(taken, output));
}

export function define(command: Command, io: Io): void {
  command
    .argument('[config]', "a config's file or folder (default: this folder's; without one, kubectl's cluster)")
    .option('-o, --output <file>', 'the file to write (default: standard output); with several environments, a folder')
    .action((config: string | undefined, flags: Flags) => action(config, flags, io));
  addExamples(
    addSetOptions(addKubeconfigOptions(command)),
    'karpctl snapshot --env prod -o prod.json',
    'karpctl snapshot --context prod > prod.json',
  );
}
