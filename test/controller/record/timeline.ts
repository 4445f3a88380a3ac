import type { Json } from '../../e2e/rig/kube-client.js';
import { conditionOf, holds, type View } from '../../e2e/rig/living/watch.js';

export const POOL_LABEL = 'karpenter.sh/nodepool';

export interface Happening {
  /** etcd's revision, which orders the changes of all kinds. */
  revision: number;
  /** The pool of a node, or the namespace of a pod. */
  pool?: string;
  namespace?: string;
  text: string;
}

const isDeleting = (object: Json) => Boolean(object?.metadata.deletionTimestamp);

/** Notes what happens to NodeClaims, nodes and pods, and keeps each NodeClaim as it last was, with the last reason for its drift. */
export function startTimeline(view: View) {
  const happenings: Happening[] = [];
  const claims = new Map<string, Json>();
  const driftReasons = new Map<string, string>();

  function note({ metadata }: Json, what: string, detail?: string) {
    const { name, namespace, labels, resourceVersion } = metadata;
    const text = [what, name, detail].filter(Boolean).join(' ');
    happenings.push({ revision: Number(resourceVersion), pool: labels?.[POOL_LABEL], namespace, text });
  }

  view.claims.on((claim, before, isGone) => {
    const { name } = claim.metadata;
    claims.set(name, claim);
    if (claim.status?.providerID && !before?.status?.providerID) note(claim, 'launched');
    if (holds(claim, 'Drifted')) {
      if (!driftReasons.has(name)) note(claim, 'drifted');
      driftReasons.set(name, conditionOf(claim, 'Drifted').reason);
    }
    if (isDeleting(claim) && !isDeleting(before)) note(claim, 'deleting');
    if (isGone) note(claim, 'removed');
  });
  view.nodes.on((node, before) => {
    if (holds(node, 'Ready') && !holds(before, 'Ready')) note(node, 'ready');
  });
  view.pods.on((pod, before) => {
    if (pod.spec.nodeName && !before?.spec.nodeName) note(pod, 'bound', pod.spec.nodeName);
    if (!pod.spec.nodeName || !isDeleting(pod) || isDeleting(before)) return;
    note(pod, holds(pod, 'DisruptionTarget') ? 'evicted' : 'deleted', pod.spec.nodeName);
  });
  return { happenings, claims, driftReasons };
}
export type Timeline = ReturnType<typeof startTimeline>;
