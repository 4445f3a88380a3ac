import type { Command } from 'commander';
import { status } from '../../actions/status.js';
import { writeJson } from '../../base/json.js';
import { addCompileOptions, optionsOf, type CompileFlags } from '../compiling.js';
import { hostOf, type Io } from '../io.js';
import { addExamples, formatOption, parseTimeout, snapshotOption } from '../options.js';
import { formatStatus } from '../views/status.js';

interface Flags extends CompileFlags {
  readonly format: 'text' | 'json';
  readonly timeout?: number;
  readonly detailedExitcode?: boolean;
}

export function define(command: Command, io: Io): void {
  command
    .argument('[config]', "a config's file or folder (default: this folder's)")
    .addOption(formatOption('text', 'json'))
    .addOption(snapshotOption())
    .option('--wait', 'first follow the roll, until no node is drifted')
    .option('--timeout <duration>', 'with --wait: fail after this long (default: 1h)', parseTimeout)
    .option('--detailed-exitcode', 'exit with 2 where a live pool or class differs from the config')
    .action(async (config: string | undefined, flags: Flags) => {
      const found = await status({ ...optionsOf(config, flags), timeoutMs: flags.timeout }, hostOf(io));
      io.out.write(flags.format === 'json' ? writeJson(found) : formatStatus(found, io.out.paint));
      if (flags.detailedExitcode && found.differences.length > 0) io.exitCode = 2;
    });
  addExamples(
    addCompileOptions(command),
    'karpctl status',
    'karpctl status --wait --timeout 30m',
    'karpctl status --env prod --format json',
  );
}
