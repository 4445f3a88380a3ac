import { collecting } from '../base/diagnostics/collect.js';
import { KarpctlError } from '../base/diagnostics/diagnostic.js';
import type { Value } from '../base/tree.js';
import { present } from '../compiler/check/present.js';
import { loadConfig } from '../compiler/config/load.js';
import { mergeController, mergeResources, readDefaults } from '../compiler/lower/values/merge.js';
import type { MergedValues } from '../formats/helm-values/layer.js';
import { maskSensitive } from '../formats/helm-values/sensitive.js';
import { reportOrFail, type Host } from './host.js';
import type { ValuesOptions } from './options.js';

/** It stops at the merge, so it works on a config that does not compile yet. */
export async function merge(options: ValuesOptions, host: Host): Promise<MergedValues> {
  const { release, defaults } = options;
  const { result, found } = await collecting(async (report) => {
    const config = await loadConfig({ ...options, optional: defaults !== undefined }, report);
    const base = defaults === undefined ? undefined : await readDefaults(defaults, config, report);
    return { config, merged: (release === 'controller' ? mergeController : mergeResources)(config, report, base) };
  });
  const diagnostics = present(found, result);
  if (!result) throw new KarpctlError(diagnostics);
  reportOrFail(diagnostics, options.strict, host);
  return result.merged;
}

export async function values(options: ValuesOptions, host: Host): Promise<Value> {
  return maskSensitive(await merge(options, host));
}
