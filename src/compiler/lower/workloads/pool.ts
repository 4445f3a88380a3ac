// What a workload's `pool` stands for.

import type { Located } from '../../../base/diagnostics/origin.js';
import { LABEL } from '../../../karpenter/labels.js';
import { ORIGIN_POOL_LABEL } from '../../../karpenter/marks.js';
import type { NodePool, Requirement, Taint } from '../../../karpenter/types.js';
import type { Fleet } from '../fleet.js';
import { ANY_POD } from '../../../catalog/demand.js';
import type { Reach } from '../../../catalog/reach.js';

/** The name that the user gave a pool, or the pool that it is a variant of. */
export function declaredName({ metadata, spec }: NodePool): string {
  return spec.template.metadata?.labels?.[ORIGIN_POOL_LABEL] ?? metadata.name;
}

/** A pool and its variants. */
export function familyOf(name: string, fleet: Fleet): Located<NodePool>[] {
  return fleet.nodePools.filter(({ value }) => declaredName(value) === name);
}

export function tolerationOf({ key, value, effect }: Taint): Taint & { operator: 'Equal' | 'Exists' } {
  return value ? { key, operator: 'Equal', value, effect } : { key, operator: 'Exists', effect };
}

/**
 * One term for the variants, whether or not there are any, and one for the pool. Karpenter tries terms in order, and
 * drops soft constraints only under the last, so that one must be able to launch a node or a soft spread becomes hard.
 */
export function poolTerms(name: string, family: readonly Located<NodePool>[], reach: () => Reach): Requirement[][] {
  const original = family.find(({ value }) => value.metadata.name === name);
  const isEmptied = family.length > 1 && original && reach().refusal(original.value, ANY_POD);
  const keys = isEmptied ? [LABEL.nodePool, ORIGIN_POOL_LABEL] : [ORIGIN_POOL_LABEL, LABEL.nodePool];
  return keys.map((key) => [{ key, operator: 'In', values: [name] }]);
}
