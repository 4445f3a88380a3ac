// A class's `kubelet` may hold CEL expressions, which Karpenter works out for each instance type.

import type { Path } from '../base/diagnostics/path.js';
import { parseQuantity } from './quantity.js';
import type { Kubelet } from './types.js';

export const EXPRESSION_VARIABLES = ['vcpus', 'memory_mib', 'default_enis', 'ips_per_eni', 'max_pods', 'instance_type'];

export interface KubeletExpression {
  /** From `kubelet`. */
  readonly path: Path;
  readonly text: string;
}

/** What Karpenter takes for an expression: a text in `maxPods`, and any reservation that is not a quantity. */
export function expressionsIn({ maxPods, kubeReserved, systemReserved }: Kubelet = {}): KubeletExpression[] {
  const reserved = Object.entries({ kubeReserved, systemReserved }).flatMap(([field, amounts]) =>
    Object.entries(amounts ?? {}).flatMap(([name, text]) => (parseQuantity(text) ? [] : { path: [field, name], text })),
  );
  return typeof maxPods === 'string' ? [{ path: ['maxPods'], text: maxPods }, ...reserved] : reserved;
}

/** `maxPods`, unless it is an expression. karpctl works none out, and counts with Karpenter's default in its place. */
export function fixedMaxPods(kubelet: Kubelet | undefined): number | undefined {
  return typeof kubelet?.maxPods === 'number' ? kubelet.maxPods : undefined;
}
