import { hasSecrets } from '../../config/config.js';
import { reportTo, type Diagnostic, type Report } from '../../../base/diagnostics/diagnostic.js';
import { readWorkloads, workloadId, type Workloads } from '../../../karpenter/pods/workload.js';
import type { Lowered } from '../../lower/fleet.js';
import { launchOf } from '../../lower/launch.js';
import { admitted, policyOf } from '../../lower/workloads/policy.js';
import { reachOf } from '../../../catalog/reach.js';
import { inReadingOrder, isIgnored } from '../present.js';
import { redacting } from '../redact.js';
import type { Rule } from '../rule.js';
import { checkBudgets } from './budgets.js';
import { codes } from './codes.js';
import { checkConstraints } from './constraints.js';
import { checkAgainstPools } from './pools.js';
import { checkReadable } from './unreadable.js';

export const WORKLOAD_CODES: ReadonlySet<string> = new Set(Object.values(codes).map(({ name }) => name));

/** With a pool left out for its errors, or with manifests that hold none, nothing can be said of pools. */
function knowsPools({ fleet, config }: Lowered): boolean {
  if ([...fleet.refused].some((id) => id.startsWith('NodePool/'))) return false;
  return fleet.nodePools.length > 0 || config.form !== 'manifests';
}

function checkWorkloads(input: Workloads, lowered: Lowered, report: Report): void {
  const { fleet } = lowered;
  const reach = input.workloads.length > 0 && knowsPools(lowered) ? reachOf(launchOf(fleet, lowered)) : undefined;
  const policy = reach && policyOf(fleet, lowered);
  for (const workload of input.workloads) {
    const about: Report = (code, problem) => report(code, { object: workloadId(workload), ...problem });
    checkConstraints(workload, about);
    if (reach) checkAgainstPools(admitted(workload, policy), fleet, reach, about);
  }
  checkBudgets(input, report);
}

/** The problems of workloads from outside a config, against its pools and without those that it ignores. */
export function workloadDiagnostics(input: Workloads, lowered: Lowered): Diagnostic[] {
  const found: Diagnostic[] = [];
  const report = hasSecrets(lowered.config) ? redacting(reportTo(found), [lowered.merged]) : reportTo(found);
  checkWorkloads(input, lowered, report);
  return inReadingOrder(found.filter((each) => !isIgnored(each, lowered.config, WORKLOAD_CODES)));
}

/** Passes over what is not a whole workload, such as a patch. `checkReadable` reports those that are whole but faulty. */
export function readableWorkloads(documents: Parameters<typeof readWorkloads>[0]): Workloads {
  return readWorkloads(documents, () => undefined);
}

export const TOPOLOGY_RULES: readonly Rule[] = [
  {
    codes,
    config: (context, report) => {
      if (context.config.form === 'manifests') checkReadable(context.fleet.workloads, report);
      checkWorkloads(readableWorkloads(context.fleet.workloads), context, report);
    },
  },
];
