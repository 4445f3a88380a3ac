// What `values` and `explain` share: they stop at the merge, so they work on a config that does not compile yet.

import { Option, type Command } from 'commander';
import { mergeConfig, type MergeOptions } from '../compile.js';
import { KarpctlError } from '../diagnostics/diagnostic.js';
import type { MergedValues } from '../values/layer.js';
import { addCompileOptions, compileOptions, printDiagnostics, type CompileFlags } from './compiling.js';
import type { Io } from './io.js';

export type MergeFlags = CompileFlags & MergeOptions;

export function addMergeOptions(command: Command): Command {
  command
    .argument('[config]', "a config file or its folder (default: the working folder's)")
    .addOption(
      new Option('--release <release>', 'whose values to merge')
        .choices(['resources', 'controller'])
        .default('resources'),
    )
    .option('--defaults <file>', "any chart's values.yaml, in place of the defaults and the module layer");
  return addCompileOptions(command);
}

export async function mergeAndReport(config: string | undefined, flags: MergeFlags, io: Io): Promise<MergedValues> {
  const { merged, diagnostics } = await mergeConfig(compileOptions(config, flags), flags);
  if (flags.strict && diagnostics.some(({ severity }) => severity === 'warning')) throw new KarpctlError(diagnostics);
  printDiagnostics(diagnostics, io);
  return merged;
}
