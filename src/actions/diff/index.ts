import { compareFleets, unknownImpact } from '../../analysis/impact/compare.js';
import type { FleetImpact, Side } from '../../analysis/impact/types.js';
import { diagnostic, KarpctlError, type Diagnostic } from '../../base/diagnostics/diagnostic.js';
import { describeOrigin } from '../../base/diagnostics/origin.js';
import { shippedCatalog } from '../../catalog/store.js';
import type { Revision } from '../../sources/revision.js';
import { codes } from '../codes.js';
import { reportOrFail, type Host } from '../host.js';
import type { DiffOptions } from '../options.js';
import { readInput, type Input } from './input.js';
import { emptySides } from './manifests.js';
import { diffPaths, type CompareInputs } from './paths.js';
import { readRevision } from './revision.js';

/** With these, the old side was never reached, which says nothing of whether it is valid. */
const NOT_REACHED =
  /^(unreadable-file|no-config|unknown-environment|git-failed|usage|no-karpenter-objects|hcl-(block|missing-value))$/;

/** The mistake in an old side, as the reason why its pools are unknown. */
function whyInvalid(error: unknown): string {
  const errors = error instanceof KarpctlError ? error.diagnostics.filter(({ severity }) => severity === 'error') : [];
  const [first] = errors;
  if (first?.origin?.kind !== 'file' || errors.some(({ code }) => NOT_REACHED.test(code))) throw error;
  return `The old side is not valid, so what the cluster runs is not known. ${describeOrigin(first.origin)}: ${first.message}`;
}

/** The old side's warnings are history, so `strict` is for the new side alone. */
function readOld(options: DiffOptions, revision: Revision | undefined): Promise<Input> {
  if (!revision) return readInput({ ...options, config: options.old, strict: false });
  return readRevision(revision, { ...options, config: options.new ?? options.config, strict: false });
}

function isEmpty({ side: { controller, nodePools, nodeClasses } }: Input): boolean {
  return !controller && nodePools.length + nodeClasses.length === 0;
}

function compare(before: Input, after: Input): FleetImpact {
  const sideOf = ({ side, workloads }: Input): Side =>
    before.workloads && after.workloads ? { ...side, extras: [...(side.extras ?? []), ...(workloads ?? [])] } : side;
  return compareFleets(sideOf(before), sideOf(after), { catalog: before.catalog ?? after.catalog ?? shippedCatalog() });
}

const compareInputs: CompareInputs = async (options, host, revision) => {
  const after = await readInput({ ...options, config: options.new ?? options.config });
  const before = await readOld(options, revision).catch(whyInvalid);
  const empty = emptySides({ old: typeof before !== 'string' && isEmpty(before), new: isEmpty(after) });
  reportOrFail([...after.diagnostics, ...empty], options.strict, host);
  return typeof before === 'string' ? unknownImpact(after.side, before) : compare(before, after);
};

export function diff(options: DiffOptions, host: Host): Promise<FleetImpact> {
  return diffPaths(options, host, compareInputs);
}

/** The edits that the API server refuses, for where the comparison itself is not shown. */
export function refusalErrors({ refusals }: FleetImpact): Diagnostic[] {
  return refusals.map(({ site, object, reason, fix }) =>
    diagnostic(codes.refusedEdit, { ...site, object, message: reason, fix }),
  );
}
