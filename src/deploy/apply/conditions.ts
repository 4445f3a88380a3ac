// What the conditions of a controller's Deployment, a class and a pool say of their readiness.

import type { Path } from '../../base/diagnostics/path.js';
import { getKey, getPath } from '../../base/tree.js';
import { condition, type Condition, type LiveObject } from '../../clients/kube/resources.js';

export interface Unreadiness {
  /** Karpenter's own words, or what is known in their place. */
  readonly why: string;
  /** Whether Karpenter has judged the object as it is now, and found it wanting. */
  readonly isVerdict: boolean;
  /** Whether no wait can change that. */
  readonly isFinal?: boolean;
  /** The field that the condition is about. */
  readonly path: Path;
}

/** By the condition's reason, or else its type. */
const FIELDS: Readonly<Record<string, string>> = {
  AMIsReady: 'amiSelectorTerms',
  SubnetsReady: 'subnetSelectorTerms',
  SecurityGroupsReady: 'securityGroupSelectorTerms',
  CapacityReservationsReady: 'capacityReservationSelectorTerms',
  PlacementGroupReady: 'placementGroupSelector',
  InstanceProfileReady: 'role',
  InstanceProfileNotFound: 'instanceProfile',
  TagValidationFailed: 'tags',
  UserDataSizeLimitExceeded: 'userData',
  NodeClassReady: 'template.spec.nodeClassRef',
};

/** The reasons that follow from the class's own spec. Any other may pass, as when IAM spreads a new role. */
const FINAL = /^(AMINotFound|UnsupportedAlias|TagValidationFailed|UserDataSizeLimitExceeded)$|Kubelet/;

/** They describe a pool's nodes, and its `Ready` does not follow them. */
const ASIDE = ['Ready', 'NodeRegistrationHealthy'];

function pathOf({ type, reason = '' }: Condition): Path {
  const field = reason.includes('Kubelet') ? 'kubelet' : (getKey(FIELDS, reason) ?? getKey(FIELDS, type));
  return field === undefined ? ['metadata', 'name'] : ['spec', ...field.split('.')];
}

function quote({ type, status, reason, message }: Condition): string {
  const named = reason && reason !== type ? ` (${reason})` : '';
  return `${type} is ${status}${named}${message ? `: ${message}` : ''}`.replace(/\.?$/, '.');
}

/** Nothing where a class or a pool is Ready. A condition from before its last edit counts for nothing. */
export function unreadiness(object: LiveObject | undefined): Unreadiness | undefined {
  const whole = ['metadata', 'name'];
  if (!object) return { why: 'It is not in the cluster.', isVerdict: true, path: whole };
  if (object.metadata.deletionTimestamp) return { why: 'It is being deleted.', isVerdict: true, path: whole };
  // Karpenter 1.0 does not say which generation it saw.
  const isCurrent = (each: Condition): boolean =>
    (each.observedGeneration ?? Infinity) >= (object.metadata.generation ?? 0);
  const ready = condition(object, 'Ready');
  if (ready?.status === 'True' && isCurrent(ready)) return undefined;
  const parts = (object.status?.conditions ?? []).filter(({ type }) => !ASIDE.includes(type));
  const causes = parts.filter(({ reason }) => reason !== 'DependenciesNotReady');
  const failed = causes.filter((each) => isCurrent(each) && each.status === 'False');
  if (failed[0]) {
    const isFinal = failed.some(({ reason = '' }) => FINAL.test(reason));
    return { why: failed.map(quote).join(' '), isVerdict: true, isFinal, path: pathOf(failed[0]) };
  }
  if (!ready || !isCurrent(ready))
    return { why: 'Karpenter has not reconciled it since it changed.', isVerdict: false, path: whole };
  // Where a call to AWS fails, Karpenter logs that, and leaves the condition as it was.
  const open = causes.find((each) => !isCurrent(each) || each.status !== 'True');
  if (!open) return { why: quote(ready), isVerdict: ready.status === 'False', path: whole };
  const why = isCurrent(open) ? quote(open) : `Karpenter has not updated the condition ${open.type} since the edit.`;
  return { why, isVerdict: false, path: pathOf(open) };
}

/** Why none of a Deployment's pods runs its current template yet, or old ones still do. One Ready pod is enough. */
export function rolloutFault(deployment: LiveObject): string | undefined {
  const amount = (key: string): number => Number(getPath(deployment.status, [key]) ?? 0);
  const isSeen = amount('observedGeneration') >= (deployment.metadata.generation ?? 0);
  const old = amount('replicas') - amount('updatedReplicas');
  if (isSeen && amount('availableReplicas') > old) return undefined;
  const failing = deployment.status?.conditions?.find(
    ({ type, status }) => status === (type === 'ReplicaFailure' ? 'True' : 'False'),
  );
  return failing ? quote(failing) : 'None of its new pods is Ready.';
}

/** What keeps a pod from being Ready, in Kubernetes' words. */
export function podFault(pod: LiveObject): string | undefined {
  const scheduled = condition(pod, 'PodScheduled');
  if (scheduled?.status === 'False') return `The pod ${pod.metadata.name} is not scheduled: ${scheduled.message}`;
  const waiting = getPath(pod.status, ['containerStatuses', 0, 'state', 'waiting']) as Partial<Condition> | undefined;
  return (
    waiting && `The pod ${pod.metadata.name} is in ${waiting.reason}${waiting.message ? `: ${waiting.message}` : '.'}`
  );
}
