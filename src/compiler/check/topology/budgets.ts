import type { Report } from '../../../base/diagnostics/diagnostic.js';
import { count } from '../../../base/diagnostics/wording.js';
import { labelSearch } from '../../../karpenter/pods/selector.js';
import { workloadId, type PodBudget, type Workload, type Workloads } from '../../../karpenter/pods/workload.js';
import { codes } from './codes.js';

const CONSEQUENCE = 'so no pod can be evicted, and Karpenter cannot consolidate or replace their nodes';

/** The field that leaves no room, and why. Kubernetes rounds a percentage up. */
function blockage(budget: PodBudget, covered: readonly Workload[]): [field: string, why: string] | undefined {
  const { minAvailable, maxUnavailable } = budget;
  if (maxUnavailable !== undefined && Number.parseInt(String(maxUnavailable)) === 0) {
    return ['maxUnavailable', `maxUnavailable is ${maxUnavailable}`];
  }
  if (minAvailable === undefined && maxUnavailable === undefined) {
    return ['selector', 'The budget has neither minAvailable nor maxUnavailable'];
  }
  if (minAvailable === '100%') return ['minAvailable', 'minAvailable is 100%'];
  const pods = covered.reduce((sum, { replicas }) => sum + replicas, 0);
  const isCounted = pods > 0 && covered.every(({ isAutoscaled, kind }) => !isAutoscaled && kind !== 'DaemonSet');
  if (minAvailable === undefined || !isCounted) return undefined;
  const kept =
    typeof minAvailable === 'number' ? minAvailable : Math.ceil((Number.parseInt(minAvailable) * pods) / 100);
  const rounded = typeof minAvailable === 'number' ? '' : `, which rounds up to ${kept},`;
  return kept >= pods
    ? ['minAvailable', `minAvailable is ${minAvailable}${rounded} of ${count(pods, 'pod')}`]
    : undefined;
}

export function checkBudgets({ workloads, budgets }: Workloads, report: Report): void {
  if (budgets.length === 0) return;
  const search = labelSearch(workloads);
  const guards = new Map<Workload, PodBudget>();
  for (const budget of budgets) {
    const { selector, namespace, source } = budget;
    if (!selector) continue;
    const object = workloadId(budget);
    const covered = search(selector).filter((each) => each.namespace === namespace);
    const [field, why] = blockage(budget, covered) ?? [];
    if (field) {
      const fix = 'Write "maxUnavailable: 1" in its place, with at least two replicas if one must stay up.';
      report(codes.blockingBudget, {
        ...source.locate(['spec', field]),
        object,
        message: `${why}, ${CONSEQUENCE}.`,
        fix,
      });
    }
    const shared = covered.find((each) => guards.has(each));
    if (shared) {
      report(codes.blockingBudget, {
        ...source.locate(['spec', 'selector'], 'key'),
        object,
        message: `The budget "${guards.get(shared)?.name}" also selects the pods of "${shared.name}". The eviction API refuses a pod with two budgets, ${CONSEQUENCE}.`,
        fix: 'Keep one budget for each pod.',
      });
    }
    for (const each of covered) guards.set(each, budget);
  }
}
