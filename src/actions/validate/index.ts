import { fails } from '../../base/diagnostics/collect.js';
import { diagnostic } from '../../base/diagnostics/diagnostic.js';
import { listed } from '../../base/diagnostics/wording.js';
import { displayPath } from '../../base/files/read.js';
import { withCommonNotesOnce } from '../../compiler/check/common-notes.js';
import { readableWorkloads } from '../../compiler/check/topology/index.js';
import { findConfig } from '../../compiler/config/find.js';
import { isPoolFile } from '../../compiler/config/input-kind.js';
import { codes as schemaCodes } from '../../karpenter/schema/codes.js';
import type { Found } from '../../sources/find.js';
import { concernsNodes } from '../../sources/plain.js';
import { misuse } from '../codes.js';
import { hasValues } from '../compiling.js';
import { chosenEnvironments } from '../environments.js';
import { sourcesUnlessConfig } from '../finding.js';
import type { ValidateOptions } from '../options.js';
import { validateConfig } from './config.js';
import { combined, labelled, unreadable, type Validation } from './result.js';
import { validateClusters, validateFound, validateReading } from './sources.js';

/** Flags that only a config or a chart can take would otherwise be dropped without a word. */
function refuseConfigFlags(all: readonly Found[], options: ValidateOptions): void {
  const sources = all.flatMap((found) => found.sources);
  if (sources.some(({ config }) => config)) return;
  const dropsValues = hasValues(options) && !sources.some(({ takesValues }) => takesValues);
  if (chosenEnvironments(options).length === 0 && !options.allEnvs && !dropsValues) return;
  throw misuse(
    'Manifests are checked as they are, so -f, --set and environments do not apply to them.',
    'Leave those flags out, or list the manifests under "resources" in a config.',
  );
}

/** Beside a config, the flags for a config are that one's. */
async function validatePools(path: string, options: ValidateOptions, besideConfig: boolean): Promise<Validation> {
  if (!besideConfig)
    (await import('../pool/load.js')).refuseConfigOptions({ ...options, env: chosenEnvironments(options)[0] });
  const { analyzePools } = await import('../../nomad/index.js');
  const { diagnostics, pools } = analyzePools(path, { ...options, checks: !options.schemaOnly });
  const checked = pools ? [{ objects: pools.map(({ name }) => `Nomad pool/${name}`), passed: true }] : [];
  return { diagnostics, checked };
}

/** Workloads alone are worth checking beside a config or in a named file. In a folder, they leave the user's pools unseen. */
function nothingFound(
  paths: readonly string[],
  all: readonly Found[],
  besideConfig: boolean,
  options: ValidateOptions,
): Validation {
  const { noKarpenterObjects } = schemaCodes;
  const sources = all.flatMap((found) => found.sources);
  const documents = sources.flatMap((source) => source.documents);
  const { workloads, budgets } = readableWorkloads(documents);
  const hasWorkloads = !options.schemaOnly && workloads.length + budgets.length > 0;
  const areWanted = besideConfig || all.every(({ file }) => file !== undefined);
  const isFound = sources.some(({ config }) => config) || documents.some(concernsNodes) || (areWanted && hasWorkloads);
  const isExplained = all.some(({ unread }) => unread.some(({ onlyIfChanged }) => !onlyIfChanged));
  if (isFound || isExplained || options.ignore?.some(({ code }) => code === noKarpenterObjects.name))
    return { diagnostics: [], checked: [] };
  const warning = diagnostic(noKarpenterObjects, {
    message: `There is no Karpenter object in ${listed(paths.map(displayPath), 'or', 3)}, so ${hasWorkloads ? 'no pool' : 'nothing'} was checked.`,
    fix: 'Give manifests or a karpctl config. A Helm values file goes after -f.',
  });
  return { diagnostics: [warning], checked: [] };
}

/** Checks each config and each cluster on its own. This is the one place that sorts the arguments. */
async function validatePaths(inputs: readonly string[], options: ValidateOptions): Promise<Validation> {
  const poolFiles = inputs.filter(isPoolFile);
  const configs: string[] = [];
  const found = new Map<string, Found>();
  for (const path of inputs.filter((each) => !poolFiles.includes(each))) {
    const sources = await sourcesUnlessConfig(path, { ...options, allWorkloads: inputs.length > 1 });
    if (sources) found.set(path, sources);
    else configs.push(path);
  }
  const all = [...found.values()];
  const hasConfig = configs.length > 0;
  if (options.policies?.length && !hasConfig && all.length === 0)
    throw misuse('Policies are for Kubernetes objects, and a Nomad pool file has none.', 'Leave out --policy.');
  if (!hasConfig && all.length > 0) refuseConfigFlags(all, options);

  const sources = all.flatMap((each) => each.sources);
  const documents = options.schemaOnly || all.length === 0 ? undefined : sources.flatMap((source) => source.documents);
  const outside = documents && readableWorkloads(documents);
  const runs: [name: string, validation: Validation][] = [];
  for (const config of configs) runs.push([displayPath(config), await validateConfig({ ...options, config, outside })]);
  for (const path of poolFiles) runs.push([displayPath(path), await validatePools(path, options, hasConfig)]);
  if (all.length > 0) runs.push(...(await validateClusters(all, hasConfig, options)));
  const below: Validation[] = [];
  for (const source of sources.filter(({ config }) => config)) below.push(await validateFound(source, options));
  const isOne = runs.length + below.length === 1;
  const whole = combined([
    validateReading(all, options),
    ...runs.map(([name, validation]) => (isOne ? validation : labelled(validation, name))),
    ...below,
  ]);
  if (all.length === 0 || fails(whole.diagnostics, false)) return whole;
  return combined([whole, nothingFound([...found.keys()], all, hasConfig, options)]);
}

async function validateInputs(options: ValidateOptions): Promise<Validation> {
  const { paths = [], config, manifests = [], ...rest } = options;
  const inputs = [...new Set([config ?? [], paths, manifests].flat())];
  try {
    if (paths.length + manifests.length > 0) return await validatePaths(inputs, rest);
    const isTerraform = findConfig(config)?.syntax === 'hcl';
    return await (isTerraform ? validatePaths([config ?? '.'], rest) : validateConfig(options));
  } catch (error) {
    return unreadable(error);
  }
}

/** The diagnostics are its result, so it needs no host. */
export async function validate(options: ValidateOptions): Promise<Validation> {
  const validation = await validateInputs(options);
  return { ...validation, diagnostics: withCommonNotesOnce(validation.diagnostics) };
}
