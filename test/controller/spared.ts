import type { Json } from '../e2e/rig/kube-client.js';

/** The narrowings that every node of their scenario passes, although their pool could launch one that does not. */
const SPARING = [
  { key: 'node.kubernetes.io/instance-type', operator: 'In' }, // t3.small is not listed.
  { key: 'karpenter.k8s.aws/instance-cpu', operator: 'Gte' }, // m6g.medium has one CPU.
];

/** Whether `diff` is right to say `some` of a cause that happened to hit no node. */
export function mayBeSpared(cause: Json) {
  return SPARING.some(({ key, operator }) => cause.new?.key === key && cause.new.operator === operator);
}
