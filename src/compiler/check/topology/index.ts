import type { Path } from '../../../base/diagnostics/path.js';
import { isUnknownAt } from '../../../base/gaps.js';
import { getPath } from '../../../base/tree.js';
import { holdsUnknown } from '../../../base/unknown.js';
import { podRequests } from '../../../karpenter/pods/requests.js';
import { hasSecrets } from '../../config/config.js';
import { reportTo, type Diagnostic, type Report } from '../../../base/diagnostics/diagnostic.js';
import { readWorkloads, workloadId, type Workloads, type Workload } from '../../../karpenter/pods/workload.js';
import type { Lowered } from '../../lower/fleet.js';
import { launchOf } from '../../lower/launch.js';
import { admitted, policyOf } from '../../lower/workloads/policy.js';
import { demandOf } from '../../../catalog/demand.js';
import { reachOf } from '../../../catalog/reach.js';
import { inReadingOrder, isIgnored } from '../present.js';
import { redacting } from '../redact.js';
import type { Rule } from '../rule.js';
import { checkPodsAgainstKnown } from '../unknowns.js';
import { checkBudgets } from './budgets.js';
import { codes } from './codes.js';
import { checkConstraints } from './constraints.js';
import { checkAgainstPools } from './pools.js';
import { checkReadable } from './unreadable.js';

export const WORKLOAD_CODES: ReadonlySet<string> = new Set(Object.values(codes).map(({ name }) => name));

/** With a pool left out for its errors, or with manifests that hold none, nothing can be said of pools. */
function knowsPools({ fleet, config }: Lowered): boolean {
  if ([...fleet.refused].some((id) => id.startsWith('NodePool/'))) return false;
  if (fleet.extras.some(({ value }) => holdsUnknown(value.kind))) return false;
  return fleet.nodePools.length > 0 || config.form !== 'manifests';
}

const PLACEMENT_FIELDS = ['nodeSelector', 'affinity', 'tolerations', 'topologySpreadConstraints'];

/** A request that is unknown counts as none, which can only let a pod fit. */
function knowsPlacement({ source: { value }, specPath, spec }: Workload): boolean {
  const paths = [
    [...specPath.slice(0, -1), 'metadata', 'labels'],
    ...PLACEMENT_FIELDS.map((field) => [...specPath, field]),
  ];
  const isUnknown = (path: Path): boolean => isUnknownAt(value, path) || holdsUnknown(getPath(value, path));
  return !paths.some(isUnknown) && !holdsUnknown([...podRequests(spec).keys()]);
}

function knowsReplicas({ source }: Workload): boolean {
  return !holdsUnknown(getPath(source.value, ['spec', 'replicas']));
}

function checkWorkloads(input: Workloads, lowered: Lowered, report: Report): void {
  const { fleet } = lowered;
  const known = input.workloads.filter(knowsPlacement);
  const about =
    (workload: Workload, to: Report): Report =>
    (code, problem) =>
      to(code, { object: workloadId(workload), ...problem });
  for (const workload of known) checkConstraints(workload, about(workload, report));
  if (known.length > 0 && knowsPools(lowered)) {
    checkPodsAgainstKnown(report, (sure) => {
      const daemons = known.filter(({ kind }) => kind === 'DaemonSet').map(({ spec }) => demandOf(spec));
      const reach = reachOf(launchOf(fleet, lowered), daemons);
      const policy = policyOf(fleet, lowered);
      for (const workload of known) checkAgainstPools(admitted(workload, policy), fleet, reach, about(workload, sure));
    });
  }
  const budgets = input.budgets.filter(({ source }) => !holdsUnknown(source.value.spec));
  const isCertain = input.workloads.every(({ labels }) => !holdsUnknown(labels));
  const workloads = input.workloads.map((each) => (knowsReplicas(each) ? each : { ...each, isAutoscaled: true }));
  if (isCertain) checkBudgets({ workloads, budgets }, report);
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
