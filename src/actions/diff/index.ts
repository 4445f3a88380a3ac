import type { FleetImpact } from '../../analysis/impact/types.js';
import { impactAsWritten } from '../../analysis/impact/unknowns.js';
import { diagnostic, type Diagnostic } from '../../base/diagnostics/diagnostic.js';
import { codes } from '../codes.js';
import { reportOrFail, type Host } from '../host.js';
import type { DiffOptions } from '../options.js';
import { compareSides } from './compare.js';
import { checkImpacts } from './gate.js';
import type { Input } from './input.js';
import { emptySides } from './manifests.js';
import { diffPaths, type CompareInputs } from './paths.js';
import { readSides } from './sides.js';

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
  return compareSides(sides);
};

export async function diff(options: DiffOptions, host: Host): Promise<FleetImpact> {
  checkImpacts(options.failOn);
  const plan = options.terraformPlan;
  if (plan !== undefined) return impactAsWritten(await (await import('./plan/index.js')).diffPlan(plan, options, host));
  return impactAsWritten(await diffPaths(options, host, compareInputs));
}

/** The edits that the API server refuses, for where the comparison itself is not shown. */
export function refusalErrors({ refusals }: FleetImpact): Diagnostic[] {
  return refusals.map(({ site, object, reason, fix }) =>
    diagnostic(codes.refusedEdit, { ...site, object, message: reason, fix }),
  );
}
