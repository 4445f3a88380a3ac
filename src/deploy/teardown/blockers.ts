import { count, listed } from '../../base/diagnostics/wording.js';
import { selects } from '../../karpenter/pods/selector.js';
import type { LabelSelector } from '../../karpenter/pods/shapes.js';
import type { KubeClient } from '../../clients/kube/client.js';
import { condition, DISRUPTION_BUDGETS, PODS, type LiveObject } from '../../clients/kube/resources.js';
import { readControllers, type LiveClaim } from '../live.js';

/** Each claim costs a request, and a longer list would not be read. */
const CLAIMS_SHOWN = 10;
const KARPENTER_FINALIZER = /^karpenter\.(sh|k8s\.aws)\/termination$/;

export type LivePod = LiveObject<object, { phase?: string }>;
export type DisruptionBudget = LiveObject<{ selector?: LabelSelector }, { disruptionsAllowed?: number }>;

function podBlocker({ metadata, status }: LivePod, budgets: readonly DisruptionBudget[]): string[] {
  const pod = `pod ${metadata.namespace}/${metadata.name}`;
  if (status?.phase === 'Succeeded' || status?.phase === 'Failed') return [];
  if (metadata.deletionTimestamp) return [`${pod} is still terminating`];
  const protection = metadata.annotations?.['karpenter.sh/do-not-disrupt'];
  if (protection !== undefined && protection !== 'false') return [`${pod} has karpenter.sh/do-not-disrupt`];
  const budget = budgets.find(
    ({ metadata: { namespace }, spec, status }) =>
      namespace === metadata.namespace && !status?.disruptionsAllowed && selects(spec?.selector, metadata.labels ?? {}),
  );
  return budget ? [`PodDisruptionBudget ${budget.metadata.name} allows no eviction of ${pod}`] : [];
}

export function finalizersOf({ metadata }: Pick<LiveObject, 'metadata'>): string {
  const { finalizers = [] } = metadata;
  if (finalizers.length === 0) return 'being deleted';
  return `held by the ${finalizers.length === 1 ? 'finalizer' : 'finalizers'} ${listed(finalizers)}`;
}

/** Why a NodeClaim is still there, in the order of Karpenter's steps: drain, detach volumes, terminate. */
export function claimBlocker(claim: LiveClaim, pods: readonly LivePod[], budgets: readonly DisruptionBudget[]): string {
  const blockers = pods.flatMap((pod) => podBlocker(pod, budgets));
  const waitsFor = (type: string): boolean => (condition(claim, type)?.status ?? 'True') !== 'True';
  const others = claim.metadata.finalizers?.some((finalizer) => !KARPENTER_FINALIZER.test(finalizer));
  if (condition(claim, 'InstanceTerminating')?.status === 'True' && !others) return 'its instance is terminating';
  if (blockers.length > 0) return listed(blockers, 'and', 3);
  if (waitsFor('Drained')) return 'draining';
  return waitsFor('VolumesDetached') ? 'waiting for its volumes to detach' : finalizersOf(claim);
}

/** A line for each NodeClaim that is waited for. What may not be read only makes the lines shorter. */
export async function describeClaims(cluster: KubeClient, claims: readonly LiveClaim[]): Promise<string[]> {
  if (claims.length === 0) return [];
  const budgets = await cluster.list<DisruptionBudget>(DISRUPTION_BUDGETS).catch(() => []);
  const lines: string[] = [];
  for (const claim of claims.slice(0, CLAIMS_SHOWN)) {
    const node = claim.status?.nodeName;
    const pods = node
      ? await cluster.list<LivePod>(PODS, { fieldSelector: `spec.nodeName=${node}` }).catch(() => [])
      : [];
    lines.push(`NodeClaim ${claim.metadata.name}${node ? ` (${node})` : ''}: ${claimBlocker(claim, pods, budgets)}`);
  }
  if (claims.length > CLAIMS_SHOWN) lines.push(`and ${count(claims.length - CLAIMS_SHOWN, 'more NodeClaim')}`);
  const controllers = await readControllers(cluster).catch(() => []);
  if (controllers.length > 0 && controllers.every(({ status }) => !status?.availableReplicas)) {
    lines.push("Karpenter's controller has no running pod, and only it can terminate nodes");
  }
  return lines;
}
