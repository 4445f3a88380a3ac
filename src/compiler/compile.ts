import { isCommonNote } from './check/common-notes.js';
import { RULE_CODES, runChecks } from './check/index.js';
import { enforcePolicies } from './check/policy/enforce.js';
import { present } from './check/present.js';
import { redacting } from './check/redact.js';
import { asV1, withController } from './config/cluster.js';
import { noteExpressions } from './check/rules/kubelet-expressions.js';
import { loadConfig } from './config/load.js';
import type { CompileOptions } from './config/options.js';
import { collecting, fails } from '../base/diagnostics/collect.js';
import { KarpctlError, type Diagnostic, type Report } from '../base/diagnostics/diagnostic.js';
import { checkProtection } from './emit/protection.js';
import { checkTerraform } from './emit/terraform/checks.js';
import type { Workloads } from '../karpenter/pods/workload.js';
import { resolveVersion } from '../karpenter/version.js';
import type { Lowered } from './lower/fleet.js';
import { lower, lowerManifests } from './lower/lower.js';
import { mergeReleases } from './lower/values/merge.js';

export type { CompileOptions };

/** What only `validate` asks for. */
export interface AnalysisOptions extends CompileOptions {
  /** The workloads that were given beside the config. */
  readonly outside?: Workloads | undefined;
  /** Keeps the notes that apply to most configs. */
  readonly advises?: boolean | undefined;
}

/** A config that compiled. Its diagnostics hold no error. */
export interface Compiled extends Lowered {
  readonly diagnostics: readonly Diagnostic[];
  /** Whether a warning of a later step fails too. */
  readonly strict: boolean;
}

export interface Analysis {
  readonly diagnostics: readonly Diagnostic[];
  /** Absent where there is an error, or a warning under `strict`. */
  readonly compilation?: Compiled;
  /** Present wherever the checks ran, whatever they found. */
  readonly lowered?: Lowered | undefined;
}

/** The stages, in order. With a layer missing, whatever came after the merge would be a false alarm. */
async function stages(options: AnalysisOptions, report: Report, stopOnError: () => void): Promise<Lowered> {
  const { found: cluster } = options;
  const loaded = await loadConfig(options, report);
  const config = cluster ? withController(loaded, cluster.controller) : loaded;
  const version = resolveVersion(config.karpenterVersion, config.locate(['karpenter', 'version']), report);
  const input = { ...mergeReleases(config, report), version };
  stopOnError();
  const discreet = redacting(report, [input.merged, input.controller]);
  const stated = config.karpenterVersion === undefined ? undefined : version;
  const documents = options.schemaOnly ? cluster?.documents : cluster && asV1(cluster.documents, stated, discreet);
  const lowered = documents ? lowerManifests(input, documents, discreet) : lower(input, !options.schemaOnly, discreet);
  if (options.checks === false) noteExpressions(lowered, discreet);
  await enforcePolicies(lowered, options, discreet);
  if (options.checks === false || options.schemaOnly) return lowered;
  runChecks({ ...lowered, outside: options.outside }, discreet);
  checkProtection(config, discreet);
  if (!cluster) checkTerraform(lowered, discreet);
  return lowered;
}

/** Compiles a config, and returns every problem rather than throw. */
export async function analyze(options: AnalysisOptions = {}): Promise<Analysis> {
  const { result, found } = await collecting((report, stopOnError) => stages(options, report, stopOnError));
  const diagnostics = present(found, result, RULE_CODES).filter((each) => options.advises || !isCommonNote(each));
  const strict = options.strict ?? false;
  return result && !fails(diagnostics, strict)
    ? { diagnostics, lowered: result, compilation: { ...result, diagnostics, strict } }
    : { diagnostics, lowered: result };
}

/** Compiles a config. Throws a `KarpctlError` with every diagnostic where it fails. */
export async function compile(options: CompileOptions = {}): Promise<Compiled> {
  const { compilation, diagnostics } = await analyze(options);
  if (!compilation) throw new KarpctlError(diagnostics);
  return compilation;
}
