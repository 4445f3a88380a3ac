import { parseQuantity, quantityValue } from './quantity.js';
import type { NodePoolSpec } from './types.js';

/** How many nodes `limits.nodes` allows beyond a static pool's `replicas`. Nothing where the pool lacks either. */
export function spareNodes({ replicas, limits }: NodePoolSpec): number | undefined {
  const limit = replicas && limits?.nodes !== undefined ? parseQuantity(limits.nodes) : undefined;
  return replicas && limit ? quantityValue(limit) - replicas : undefined;
}
