import {
  attempt,
  hasErrors,
  KarpctlError,
  reportTo,
  type Diagnostic,
} from '../../../src/base/diagnostics/diagnostic.js';
import { describeOrigin, type Located } from '../../../src/base/diagnostics/origin.js';
import type { Path } from '../../../src/base/diagnostics/path.js';
import { fileLayers } from '../../../src/formats/helm-values/files.js';
import { flagLayers } from '../../../src/formats/helm-values/flags.js';
import type { HelmVersion } from '../../../src/formats/helm-values/layer.js';
import { mergeValues } from '../../../src/formats/helm-values/merge.js';
import { readSource } from '../../../src/base/files/read.js';
import { readYaml, type ReadYamlOptions } from '../../../src/formats/helm-values/yaml/read.js';

export const NO_DEFAULTS = { value: {}, locate: () => ({}) };

export const read = (text: string, options?: ReadYamlOptions) => readYaml({ path: 'a.yaml', text }, options);

export function placeOf(located: Located<unknown>, path: Path, part?: 'key') {
  const { origin } = located.locate(path, part);
  return origin && describeOrigin(origin);
}

/** The diagnostics that a step throws. */
export function thrown(step: () => unknown) {
  try {
    step();
  } catch (error) {
    if (error instanceof KarpctlError) return error.diagnostics;
    throw error;
  }
  return [];
}

/** Merges Helm's flags over `defaults.yaml` in `folder`, without the command line. */
export async function mergeFlags(folder: string, args: string[], helm: HelmVersion) {
  const flags: Record<string, string[]> = {};
  for (let index = 0; index < args.length; index += 2) {
    const name = args[index] === '-f' ? 'values' : args[index].slice(2).replace(/-(.)/, (_, c) => c.toUpperCase());
    (flags[name] ??= []).push(args[index + 1]);
  }
  const diagnostics: Diagnostic[] = [];
  const report = reportTo(diagnostics);
  const before = process.cwd();
  process.chdir(folder);
  try {
    const file = attempt(report, () => readSource('defaults.yaml'));
    const [defaults] = file ? await fileLayers(file, { helm, vars: {}, reader: 'helm' }, report) : [];
    const layers = await flagLayers(flags, { helm, vars: {} }, report);
    const merged = mergeValues(layers, defaults?.values ?? NO_DEFAULTS, helm, report);
    return { merged, diagnostics, failed: hasErrors(diagnostics) };
  } finally {
    process.chdir(before);
  }
}
