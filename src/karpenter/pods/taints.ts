import type { Taint } from '../types.js';
import type { Toleration } from './shapes.js';

function tolerates({ key, operator, value = '', effect }: Toleration, taint: Taint): boolean {
  if ((effect && effect !== taint.effect) || (key && key !== taint.key)) return false;
  return operator === 'Exists' || value === (taint.value ?? '');
}

/** Makes a pod indifferent to soft taints, as the scheduler's filter is, and Karpenter as its last resort. */
export const TOLERATE_PREFERENCES: Toleration = { operator: 'Exists', effect: 'PreferNoSchedule' };

export function untolerated(taints: readonly Taint[] = [], tolerations: readonly Toleration[] = []): Taint | undefined {
  return taints.find((taint) => !tolerations.some((toleration) => tolerates(toleration, taint)));
}

/** As kubectl writes it: `team=web:NoSchedule`. */
export function describeTaint({ key, value, effect }: Taint): string {
  return `${key}${value ? `=${value}` : ''}:${effect}`;
}
