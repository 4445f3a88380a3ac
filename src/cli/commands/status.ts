import type { Command } from 'commander';
import { compile } from '../../compiler/compile.js';
import { targetOf } from '../../deploy/target.js';
import { writeJson } from '../../base/json.js';
import { addCompileOptions, compileOptions, type CompileFlags } from '../compiling.js';
import type { Io } from '../io.js';
import { addExamples, formatOption } from '../options.js';
import { formatStatus } from '../views/status.js';

interface Flags extends CompileFlags {
  readonly format: 'text' | 'json';
  readonly detailedExitcode?: boolean;
}

async function status(config: string | undefined, flags: Flags, io: Io): Promise<void> {
  // The config's warnings are for `validate`. Here they would bury what is wrong with the cluster.
  const compilation = await compile({ ...compileOptions(config, flags), checks: false });
  const { folder } = compilation.config;
  const { readStatus } = await import('../../deploy/status.js');
  const found = await readStatus(targetOf(compilation, folder), folder);
  io.out.write(flags.format === 'json' ? writeJson(found) : formatStatus(found, io.out.paint));
  if (flags.detailedExitcode && found.differences.length > 0) io.exitCode = 2;
}

export function define(command: Command, io: Io): void {
  command
    .argument('[config]', "a config's file or folder (default: this folder's)")
    .addOption(formatOption('text', 'json'))
    .option('--detailed-exitcode', 'exit with 2 where a live pool or class differs from the config')
    .action((config: string | undefined, flags: Flags) => status(config, flags, io));
  addExamples(addCompileOptions(command), 'karpctl status', 'karpctl status --env prod --format json');
}
