import type { FleetImpact } from '../../analysis/impact/types.js';
import { impactAsWritten } from '../../analysis/impact/unknowns.js';
import { rehearsalWarnings } from '../../analysis/rehearse/warnings.js';
import { diagnostic, type Diagnostic } from '../../base/diagnostics/diagnostic.js';
import { codes, misuse } from '../codes.js';
import { reportOrFail, type Host } from '../host.js';
import type { DiffOptions } from '../options.js';
import { compareSides } from './compare.js';
import { checkImpacts } from './gate.js';
import type { Input } from './input.js';
import { emptySides } from './manifests.js';
import { diffPaths, type CompareInputs } from './paths.js';
import { readSides } from './sides.js';
import type { StagedOptions } from './snapshot.js';

export { gateErrors } from './gate.js';

function isEmpty(input: Input | string): boolean {
  if (typeof input === 'string') return false;
  const { controller, nodePools, nodeClasses } = input.side;
  return !controller && nodePools.length + nodeClasses.length === 0;
}

const compareInputs: CompareInputs = async (options, host, revision) => {
  const sides = await readSides(options, revision);
  const empty = emptySides({
    old: [...sides.before.values()].some(isEmpty),
    new: [...sides.after.values()].some(isEmpty),
  });
  reportOrFail([...sides.diagnostics, ...empty], options.strict, host);
  return compareSides(sides, options.stage);
};

async function compare(options: StagedOptions, host: Host): Promise<FleetImpact> {
  const plan = options.terraformPlan;
  if (plan !== undefined) return impactAsWritten(await (await import('./plan/index.js')).diffPlan(plan, options, host));
  return impactAsWritten(await diffPaths(options, host, compareInputs));
}

export async function diff(options: DiffOptions, host: Host): Promise<FleetImpact> {
  checkImpacts(options.failOn);
  const paths = [options.snapshot ?? []].flat();
  if (paths.length === 0) return compare(options, host);
  if (paths.includes('-') && [options.old, options.new, options.terraformPlan].includes('-'))
    throw misuse('Only one input can come from standard input.', 'Give the snapshot as a file.');
  const stage = new (await import('./snapshot.js')).SnapshotStage(paths);
  return stage.rehearse(await compare({ ...options, stage }, host));
}

/** The warnings of a rehearsal, without those that are silenced. */
export function rehearsalDiagnostics(impact: FleetImpact, { ignore = [] }: DiffOptions): Diagnostic[] {
  const silenced = [...ignore, ...(impact.snapshot?.ignore ?? [])];
  return rehearsalWarnings(impact).filter(
    ({ code, object }) => !silenced.some((each) => each.code === code && (each.object ?? object) === object),
  );
}

/** The edits that the API server refuses, for where the comparison itself is not shown. */
export function refusalErrors({ refusals }: FleetImpact): Diagnostic[] {
  return refusals.map(({ site, object, reason, fix }) =>
    diagnostic(codes.refusedEdit, { ...site, object, message: reason, fix }),
  );
}
