import { RULE_CODES, runChecks } from './check/index.js';
import { atUsersLine, inReadingOrder, isIgnored } from './check/present.js';
import { redacting } from './check/redact.js';
import { hasSecrets, type Config } from './config/config.js';
import { environmentNames } from './config/environment.js';
import { checkNodeRole } from './config/hcl/node-role.js';
import { loadConfig } from './config/load.js';
import type { CompileOptions, ConfigOptions } from './config/options.js';
import { readProject } from './config/project.js';
import { hasErrors, KarpctlError, reportTo, type Diagnostic, type Report } from './diagnostics/diagnostic.js';
import { checkTerraform } from './emit/terraform/checks.js';
import { resolveVersion } from './karpenter/version.js';
import type { Lowered } from './lower/fleet.js';
import { lower, lowerManifests } from './lower/lower.js';
import { mergeController, mergeReleases, mergeResources, readDefaults } from './lower/values/merge.js';
import type { MergedValues } from './values/layer.js';

export type { CompileOptions };

/** A config that compiled. Its diagnostics hold no error. */
export interface Compilation extends Lowered {
  readonly diagnostics: readonly Diagnostic[];
}

export interface Analysis {
  readonly diagnostics: readonly Diagnostic[];
  /** Absent where there is an error, or a warning under `strict`. */
  readonly compilation?: Compilation;
}

/** Runs stages that report into one list, and adds the problems of a stage that cannot go on. */
async function collecting<T>(
  stages: (report: Report, stopOnError: () => void) => Promise<T>,
): Promise<{ result?: T; found: Diagnostic[] }> {
  const found: Diagnostic[] = [];
  const stopOnError = (): void => {
    if (hasErrors(found)) throw new KarpctlError([]);
  };
  try {
    return { result: await stages(reportTo(found), stopOnError), found };
  } catch (error) {
    if (!(error instanceof KarpctlError)) throw error;
    return { found: [...found, ...error.diagnostics] };
  }
}

async function readConfig(options: ConfigOptions, report: Report): Promise<Config> {
  const config = await loadConfig(options, report);
  if (!config) throw new KarpctlError([]);
  return config;
}

/** Compiles a config, and returns every problem rather than throw. */
export async function analyze(options: CompileOptions = {}): Promise<Analysis> {
  const { result: lowered, found } = await collecting(async (report, stopOnError) => {
    const config = await readConfig(options, report);
    const version = resolveVersion(config.karpenterVersion, config.locate(['karpenter', 'version']), report);
    const input = { ...mergeReleases(config, report), version };
    checkNodeRole(config, input.merged, report);
    // With a layer missing, whatever came next would be a false alarm.
    stopOnError();
    const discreet = hasSecrets(config) ? redacting(report, [input.merged, input.controller]) : report;
    const result = options.manifests
      ? lowerManifests(input, options.manifests, discreet)
      : lower(input, !options.schemaOnly, discreet);
    if (options.checks !== false && !options.schemaOnly) {
      runChecks(result, discreet);
      if (!options.manifests) checkTerraform(result, discreet);
    }
    return result;
  });
  if (!lowered) return { diagnostics: inReadingOrder(found) };
  const { config, merged } = lowered;
  const kept = found.filter((each) => !isIgnored(each, config, RULE_CODES));
  const diagnostics = inReadingOrder(kept.map((each) => atUsersLine(each, merged, config)));
  const fails = diagnostics.some(({ severity }) => severity === 'error' || (options.strict && severity === 'warning'));
  return fails ? { diagnostics } : { diagnostics, compilation: { ...lowered, diagnostics } };
}

/** Compiles a config. Throws a `KarpctlError` with every diagnostic where it fails. */
export async function compile(options: CompileOptions = {}): Promise<Compilation> {
  const { compilation, diagnostics } = await analyze(options);
  if (!compilation) throw new KarpctlError(diagnostics);
  return compilation;
}

export interface MergeOptions {
  readonly release?: 'resources' | 'controller' | undefined;
  /** A values file that replaces the chart's defaults and the module layer. */
  readonly defaults?: string | undefined;
}

/** One release's values straight after the merge, before any other step. */
export async function mergeConfig(
  options: CompileOptions,
  { release = 'resources', defaults }: MergeOptions = {},
): Promise<{ merged: MergedValues; diagnostics: readonly Diagnostic[] }> {
  const { result, found } = await collecting(async (report) => {
    const config = await readConfig({ ...options, release, optional: defaults !== undefined }, report);
    const base = defaults === undefined ? undefined : await readDefaults(defaults, config, report);
    return { config, merged: (release === 'resources' ? mergeResources : mergeController)(config, report, base) };
  });
  const diagnostics = inReadingOrder(found.filter((each) => !result || !isIgnored(each, result.config, RULE_CODES)));
  if (!result || hasErrors(diagnostics)) throw new KarpctlError(diagnostics);
  return { merged: result.merged, diagnostics };
}

/** The names of a config's environments. */
export async function environmentsOf(options: ConfigOptions): Promise<string[]> {
  // Each environment's own compilation reports the config's problems.
  return environmentNames((await readProject(options, () => undefined)).root);
}
