import { diagnostic, KarpctlError, type Diagnostic } from '../base/diagnostics/diagnostic.js';
import { diagnosticJson } from '../base/diagnostics/json.js';
import { listed } from '../base/diagnostics/wording.js';
import { displayPath } from '../base/files/read.js';
import { readableWorkloads, WORKLOAD_CODES, workloadDiagnostics } from '../compiler/check/topology/index.js';
import { analyze, type Analysis, type CompileOptions } from '../compiler/compile.js';
import { inputKind, isPoolFile } from '../compiler/config/input-kind.js';
import type { Workloads } from '../karpenter/pods/workload.js';
import { codes as schemaCodes } from '../karpenter/schema/codes.js';
import { misuse } from './codes.js';
import { eachEnvironment, hasValues } from './compiling.js';
import type { ValidateOptions } from './options.js';

interface Checking extends ValidateOptions {
  /** From the manifests that were given beside a config, to check against its pools. */
  readonly outside?: Workloads | undefined;
}

export interface Validation {
  readonly diagnostics: readonly Diagnostic[];
  /** What each run that passed found to check. */
  readonly checked: readonly Checked[];
}

export interface Checked {
  /** The config or environment, where there are several. */
  readonly label?: string | undefined;
  readonly kinds: readonly string[];
  readonly release?: string;
}

function validationOf({ diagnostics, compilation }: Analysis, { outside, schemaOnly }: Checking): Validation {
  if (!compilation) return { diagnostics, checked: [] };
  const { nodePools, nodeClasses, extras } = compilation.fleet;
  const { workloads, budgets } = readableWorkloads(schemaOnly ? [] : compilation.fleet.workloads);
  const objects = [...nodePools, ...nodeClasses, ...extras].map(({ value }) => value);
  const kinds = [...objects, ...workloads, ...budgets].map(({ kind }) => kind);
  return {
    diagnostics: [...diagnostics, ...(outside ? workloadDiagnostics(outside, compilation) : [])],
    checked: [{ kinds, release: compilation.version.release }],
  };
}

/** Input that cannot be read is a result too, so that a machine-readable format always gets its document. */
function unreadable(error: unknown): Validation {
  if (error instanceof KarpctlError) return { diagnostics: error.diagnostics, checked: [] };
  throw error;
}

function labelled(validation: Validation, name: string): Validation {
  const checked = validation.checked.map((each) => ({ ...each, label: each.label ? `${name}, ${each.label}` : name }));
  return { ...validation, checked };
}

/** Gives a problem once, and names its environments unless all have it. */
async function validateEnvironments(options: Checking): Promise<Validation> {
  const runs = await eachEnvironment(options);
  const found = new Map<string, { problem: Diagnostic; within: Set<string> }>();
  const checked: Checked[] = [];
  for (const run of runs) {
    const validation = labelled(validationOf(await analyze(run), options), run.env);
    checked.push(...validation.checked);
    for (const problem of validation.diagnostics) {
      const key = JSON.stringify(diagnosticJson(problem));
      found.set(key, { problem, within: (found.get(key)?.within ?? new Set<string>()).add(run.env) });
    }
  }
  const diagnostics = [...found.values()].map(({ problem, within }) =>
    within.size === runs.length ? problem : { ...problem, message: `In ${listed([...within])}: ${problem.message}` },
  );
  return { diagnostics, checked };
}

async function validateConfig({ allEnvs, ...options }: Checking): Promise<Validation> {
  return allEnvs ? validateEnvironments(options).catch(unreadable) : validationOf(await analyze(options), options);
}

function validateManifests(manifests: readonly string[], analysis: Analysis, options: CompileOptions): Validation {
  const validation = validationOf(analysis, options);
  const { noKarpenterObjects } = schemaCodes;
  if (validation.checked[0]?.kinds.length !== 0) return validation;
  if (options.ignore?.some(({ code }) => code === noKarpenterObjects.name)) return validation;
  const warning = diagnostic(noKarpenterObjects, {
    message: `There is no Karpenter object in ${listed(manifests.map(displayPath), 'or', 3)}, so nothing was checked.`,
    fix: 'Give manifests or a karpctl config. A Helm values file goes after -f.',
  });
  return { diagnostics: [...validation.diagnostics, warning], checked: [] };
}

/** Beside a config, their workloads are left for it to judge. */
function analyzeManifests(
  manifests: readonly string[],
  hasConfig: boolean,
  options: CompileOptions,
): Promise<Analysis> {
  const { karpenterVersion, ignore = [], strict, schemaOnly } = options;
  const left = hasConfig ? [...WORKLOAD_CODES].map((code) => ({ code })) : [];
  return analyze({ manifests, karpenterVersion, ignore: [...ignore, ...left], strict, schemaOnly });
}

/** Flags that only a config can take would otherwise be dropped without a word. */
function refuseConfigFlags(options: ValidateOptions): void {
  if (options.env === undefined && !options.allEnvs && !hasValues(options)) return;
  throw misuse(
    'Manifests are checked as they are, so -f, --set and environments do not apply to them.',
    'Leave those flags out, or list the manifests under "resources" in a config.',
  );
}

/** Beside a config, the flags for a config are that one's. */
async function validatePools(path: string, options: ValidateOptions, besideConfig: boolean): Promise<Validation> {
  if (!besideConfig) (await import('./pool/load.js')).refuseConfigOptions(options);
  const { analyzePools } = await import('../nomad/index.js');
  const { diagnostics, pools } = analyzePools(path, { ...options, checks: !options.schemaOnly });
  return { diagnostics, checked: pools ? [{ kinds: pools.map(() => 'Nomad pool') }] : [] };
}

/** Checks each config on its own, and all the manifests together. This is the one place that sorts the arguments. */
async function validatePaths(inputs: readonly string[], options: ValidateOptions): Promise<Validation> {
  const poolFiles = inputs.filter(isPoolFile);
  const paths = inputs.filter((path) => !poolFiles.includes(path));
  const configs = paths.filter((path) => inputKind(path) === 'config');
  const manifests = paths.filter((path) => !configs.includes(path));
  if (configs.length === 0 && manifests.length > 0) refuseConfigFlags(options);

  const analysis = manifests.length > 0 ? await analyzeManifests(manifests, configs.length > 0, options) : undefined;
  const documents = options.schemaOnly ? undefined : analysis?.compilation?.fleet.workloads;
  const outside = documents && readableWorkloads(documents);
  const runs: [name: string, validation: Validation][] = [];
  for (const config of configs) runs.push([displayPath(config), await validateConfig({ ...options, config, outside })]);
  for (const path of poolFiles) runs.push([displayPath(path), await validatePools(path, options, configs.length > 0)]);
  if (analysis) runs.push(['manifests', validateManifests(manifests, analysis, options)]);
  const validations = runs.map(([name, validation]) => (runs.length > 1 ? labelled(validation, name) : validation));
  return {
    diagnostics: validations.flatMap(({ diagnostics }) => diagnostics),
    checked: validations.flatMap(({ checked }) => checked),
  };
}

/** The diagnostics are its result, so it needs no host. */
export function validate(options: ValidateOptions): Promise<Validation> {
  const { paths = [], config, manifests = [], ...rest } = options;
  if (paths.length === 0) return validateConfig(options);
  return validatePaths([...new Set([config ?? [], paths, manifests].flat())], rest).catch(unreadable);
}
