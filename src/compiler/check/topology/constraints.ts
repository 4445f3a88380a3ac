// Mistakes in spread constraints that need no pool to see.

import type { Report } from '../../../base/diagnostics/diagnostic.js';
import { selectorKeys, selects } from '../../../karpenter/pods/selector.js';
import { PER_POD_LABELS, type Workload } from '../../../karpenter/pods/workload.js';
import { codes } from './codes.js';

export function checkConstraints({ spec, labels, locate, name }: Workload, report: Report): void {
  for (const [index, constraint] of (spec.topologySpreadConstraints ?? []).entries()) {
    const { minDomains, whenUnsatisfiable, labelSelector, topologyKey } = constraint;
    const at = ['topologySpreadConstraints', index];
    if (minDomains !== undefined && whenUnsatisfiable !== 'DoNotSchedule') {
      report(codes.softMinDomains, {
        ...locate([...at, 'minDomains'], 'key'),
        message: `minDomains works only with DoNotSchedule, and the API server refuses it with ${whenUnsatisfiable}.`,
        fix: 'Set whenUnsatisfiable to DoNotSchedule, or remove minDomains.',
      });
    }
    if (selects(labelSelector, labels) || selectorKeys(labelSelector).some((key) => PER_POD_LABELS.includes(key)))
      continue;
    report(codes.selectorMisses, {
      ...locate([...at, 'labelSelector'], 'key'),
      message: `The constraint on ${topologyKey} ${labelSelector ? `does not select the pods of "${name}"` : 'has no labelSelector'}, so it does not spread them.`,
      fix: "Give it the workload's own selector as its labelSelector.",
    });
  }
}
