// What `values` and `explain` share: they stop at the merge, so they work on a config that does not compile yet.

import { Option, type Command } from 'commander';
import { present } from '../compiler/check/present.js';
import { loadConfig } from '../compiler/config/load.js';
import { collecting, fails } from '../base/diagnostics/collect.js';
import { KarpctlError } from '../base/diagnostics/diagnostic.js';
import { mergeController, mergeResources, readDefaults } from '../compiler/lower/values/merge.js';
import type { MergedValues } from '../formats/helm-values/layer.js';
import { addCompileOptions, compileOptions, printDiagnostics, type CompileFlags } from './compiling.js';
import type { Io } from './io.js';

export interface MergeFlags extends CompileFlags {
  readonly release: 'resources' | 'controller';
  readonly defaults?: string;
}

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

export async function mergeAndReport(path: string | undefined, flags: MergeFlags, io: Io): Promise<MergedValues> {
  const { release, defaults } = flags;
  const { result, found } = await collecting(async (report) => {
    const config = await loadConfig(
      { ...compileOptions(path, flags), release, optional: defaults !== undefined },
      report,
    );
    const base = defaults === undefined ? undefined : await readDefaults(defaults, config, report);
    return { config, merged: (release === 'resources' ? mergeResources : mergeController)(config, report, base) };
  });
  const diagnostics = present(found, result);
  if (!result || fails(diagnostics, flags.strict)) throw new KarpctlError(diagnostics);
  printDiagnostics(diagnostics, io);
  return result.merged;
}
