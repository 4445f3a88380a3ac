// The pods that Karpenter launches nothing for, whatever its pools are. The scheduler can still bind them.

import { isEmpty } from '../constraint.js';
import { has } from '../features.js';
import { HOSTNAME_LABEL, isWellKnownLabel, LABEL } from '../labels.js';
import { intersectRequirements, type Requirements } from '../requirements.js';
import type { NodeChoice } from './node-terms.js';

function isRestricted(key: string, minor: number): boolean {
  if (isWellKnownLabel(key, minor)) return false;
  if (key === HOSTNAME_LABEL || /(^|\.)karpenter\.(sh|k8s\.aws)\//.test(key)) return true;
  const isOpen = /(^|\.)(kops\.k8s|node(-restriction)?\.kubernetes)\.io\//.test(key);
  return !has(minor, 'openKubernetesDomains') && !isOpen && /(^|\.)(kubernetes|k8s)\.io\//.test(key);
}

export function shunsPools(requirements: Requirements): boolean {
  const pools = requirements.get(LABEL.nodePool);
  return pools !== undefined && isEmpty(pools);
}

/** Why Karpenter's provisioner refuses a pod before it looks at any pool. Nothing where it does not. */
export function whyPassedOver({ terms, preferences }: NodeChoice, minor: number): string | undefined {
  const key = [...terms, ...(has(minor, 'anyPreferenceLabel') ? [] : preferences)]
    .flatMap((each) => [...each.keys()])
    .find((each) => isRestricted(each, minor));
  if (key !== undefined)
    return `Karpenter 1.${minor} launches nothing for a pod that chooses nodes by the label ${key}`;
  return shunsPools(intersectRequirements(terms[0] ?? new Map(), preferences[0] ?? new Map()))
    ? `Karpenter launches nothing for a pod whose first choice of node leaves ${LABEL.nodePool} no value`
    : undefined;
}
