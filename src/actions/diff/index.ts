import { compareFleets } from '../../analysis/impact/compare.js';
import type { FleetImpact, Side } from '../../analysis/impact/types.js';
import { diagnostic, failure, type Diagnostic } from '../../base/diagnostics/diagnostic.js';
import { shippedCatalog } from '../../catalog/store.js';
import { codes as schemaCodes } from '../../karpenter/schema/codes.js';
import { codes, misuse } from '../codes.js';
import { reportOrFail, type Host } from '../host.js';
import type { DiffOptions } from '../options.js';
import { readInput, type Input } from './input.js';

const USAGE = 'Run `karpctl diff OLD NEW`, or `karpctl diff --against GIT_REF [CONFIG]`.';

/** The old side's warnings are history, so `strict` is for the new side alone. */
async function readSides(options: DiffOptions): Promise<{ before: Input; after: Input }> {
  const { old, against } = options;
  const config = options.new ?? options.config;
  if (against === undefined) {
    if (old === undefined || config === undefined) throw misuse('diff needs two sides to compare.', USAGE);
    if (old === '-' && config === '-') throw misuse('Only one side can come from standard input.', USAGE);
    const before = await readInput({ ...options, config: old, strict: false });
    return { before, after: await readInput({ ...options, config }) };
  }
  if (old !== undefined || config === '-')
    throw misuse('With --against, diff takes one path in the repository, or none.', USAGE);
  const after = await readInput({ ...options, config });
  const { readRevision } = await import('./revision.js');
  return { before: await readRevision(against, { ...options, config, strict: false }), after };
}

/** A side with nothing in it may be right, but is more often a failed export or a wrong path. */
function emptySides(before: Input, after: Input): Diagnostic[] {
  const empty = Object.entries({ old: before.side, new: after.side }).filter(
    ([, { controller, nodePools, nodeClasses }]) => !controller && nodePools.length + nodeClasses.length === 0,
  );
  const problem = { fix: 'Check the paths, and the command that wrote the files.' };
  if (empty.length === 2) {
    const message = 'Neither side has a NodePool or an EC2NodeClass.';
    throw failure(schemaCodes.noKarpenterObjects, { ...problem, severity: 'error', message });
  }
  return empty.map(([name]) =>
    diagnostic(schemaCodes.noKarpenterObjects, {
      ...problem,
      message: `The ${name} side has no NodePool or EC2NodeClass.`,
    }),
  );
}

function compare(before: Input, after: Input): FleetImpact {
  const sideOf = ({ side, workloads }: Input): Side =>
    before.workloads && after.workloads ? { ...side, extras: [...(side.extras ?? []), ...(workloads ?? [])] } : side;
  return compareFleets(sideOf(before), sideOf(after), { catalog: before.catalog ?? after.catalog ?? shippedCatalog() });
}

export async function diff(options: DiffOptions, host: Host): Promise<FleetImpact> {
  const { before, after } = await readSides(options);
  reportOrFail([...after.diagnostics, ...emptySides(before, after)], options.strict, host);
  return compare(before, after);
}

/** The edits that the API server refuses, for where the comparison itself is not shown. */
export function refusalErrors({ refusals }: FleetImpact): Diagnostic[] {
  return refusals.map(({ site, object, reason, fix }) =>
    diagnostic(codes.refusedEdit, { ...site, object, message: reason, fix }),
  );
}
