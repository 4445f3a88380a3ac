// A workload that cannot be read gets no other check, and that must not pass for a clean result.

import type { Report } from '../../../base/diagnostics/diagnostic.js';
import type { Located } from '../../../base/diagnostics/origin.js';
import { readWorkloads } from '../../../karpenter/pods/workload.js';
import { getPath, type ValueMap } from '../../../base/tree.js';

const TEMPLATE = ['spec', 'template', 'spec'];
const POD_SPECS = [['spec'], TEMPLATE, ['spec', 'jobTemplate', ...TEMPLATE]];

/** A patch may leave out what it does not change, so only an object with containers, or a budget, is held to its shape. */
function isWhole({ value }: Located<ValueMap>): boolean {
  if (value.kind === 'PodDisruptionBudget') return getPath(value, ['spec', 'selector']) !== undefined;
  return POD_SPECS.some((path) => Array.isArray(getPath(value, [...path, 'containers'])));
}

/** A fault in a spread constraint is an error. Any other is a warning, since another tool may yet fill the value in. */
export function checkReadable(documents: readonly Located<ValueMap>[], report: Report): void {
  readWorkloads(documents.filter(isWhole), (code, problem) =>
    report(code, {
      ...problem,
      severity: problem.path?.includes('topologySpreadConstraints') ? 'error' : 'warning',
      message: `${problem.message} The object gets no other check.`,
    }),
  );
}
