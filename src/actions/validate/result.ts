import { fails } from '../../base/diagnostics/collect.js';
import { diagnostic, KarpctlError, type Diagnostic } from '../../base/diagnostics/diagnostic.js';
import { diagnosticJson } from '../../base/diagnostics/json.js';
import { originAt } from '../../base/diagnostics/origin.js';
import { asWritten } from '../../base/unknown.js';
import { readableWorkloads, workloadDiagnostics } from '../../compiler/check/topology/index.js';
import type { Analysis } from '../../compiler/compile.js';
import { workloadId, type Workloads } from '../../karpenter/pods/workload.js';
import { objectId } from '../../karpenter/types.js';
import { codes } from '../../sources/codes.js';
import type { ValidateOptions } from '../options.js';
import type { UnreadReport, ValidationReport } from '../results.js';

export interface Checking extends ValidateOptions {
  /** From the manifests that were given beside a config, to check against its pools. */
  readonly outside?: Workloads | undefined;
}

export interface Validation {
  readonly diagnostics: readonly Diagnostic[];
  readonly checked: readonly Checked[];
  /** The files that may hold a Karpenter object, and were not read. */
  readonly unread?: readonly UnreadReport[];
}

/** What one run found to check. */
export interface Checked {
  /** The config, environment or cluster, where there are several. */
  readonly label?: string | undefined;
  /** As `Kind/name`. */
  readonly objects: readonly string[];
  readonly release?: string;
  readonly passed: boolean;
}

export function validationOf(
  { diagnostics, compilation, lowered }: Analysis,
  { outside, schemaOnly }: Checking,
): Validation {
  if (!lowered) return { diagnostics, checked: [] };
  const { nodePools, nodeClasses, extras, refused } = lowered.fleet;
  const { workloads, budgets } = readableWorkloads(schemaOnly ? [] : lowered.fleet.workloads);
  const objects = [
    ...[...nodePools, ...nodeClasses, ...extras].map(({ value }) => objectId(value)),
    ...[...refused].filter((id) => id.includes('/')),
    ...[...workloads, ...budgets].map(workloadId),
  ];
  return {
    diagnostics: [...diagnostics, ...(outside && compilation ? workloadDiagnostics(outside, compilation) : [])],
    checked: [{ objects, release: lowered.version.release, passed: compilation !== undefined }],
  };
}

/** Input that cannot be read is a result too, so that a machine-readable format always gets its document. */
export function unreadable(error: unknown): Validation {
  if (error instanceof KarpctlError) return { diagnostics: error.diagnostics, checked: [] };
  throw error;
}

export function labelled(validation: Validation, name: string): Validation {
  const checked = validation.checked.map((each) => ({ ...each, label: each.label ? `${name}, ${each.label}` : name }));
  return { ...validation, checked };
}

/** Clusters may share a file, whose problems are given once. */
export function combined(validations: readonly Validation[]): Validation {
  const all = validations.flatMap(({ diagnostics }) => diagnostics);
  return {
    diagnostics: [...new Map(all.map((each) => [JSON.stringify(diagnosticJson(each)), each])).values()],
    checked: validations.flatMap(({ checked }) => checked),
    unread: validations.flatMap(({ unread }) => unread ?? []),
  };
}

export function validationFails({ diagnostics, unread = [] }: Validation, strict: boolean | undefined): boolean {
  return fails(diagnostics, strict) || (strict === true && unread.length > 0);
}

export function validationJson({ diagnostics, checked, unread = [] }: Validation): ValidationReport {
  return {
    diagnostics: diagnostics.map(diagnosticJson),
    checked: [...new Set(checked.flatMap(({ objects }) => objects.map(asWritten)))],
    unread: [...new Map(unread.map((each) => [JSON.stringify(each), each])).values()],
  };
}

/** For a format that has only diagnostics: with a warning on each file that was not read. */
export function annotated({ diagnostics, unread = [] }: Validation): Diagnostic[] {
  const warnings = unread.map(({ file, reason }) =>
    diagnostic(codes.notRead, {
      origin: originAt({ path: file, text: '', confidential: true }, 0),
      message: `This file was not read. ${reason}`,
    }),
  );
  return [...diagnostics, ...warnings];
}
