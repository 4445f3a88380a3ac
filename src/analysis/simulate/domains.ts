import { labelIndex } from '../../catalog/match.js';
import { allows } from '../../karpenter/constraint.js';
import { LABEL } from '../../karpenter/labels.js';
import type { Toleration } from '../../karpenter/pods/shapes.js';
import { untolerated } from '../../karpenter/pods/taints.js';
import type { ClaimTemplate } from './claim-template.js';
import type { SimulatedPool } from './pool.js';

/** The values that a label can have in a template, judged by that label alone, as Karpenter does. */
function valuesIn({ pool, requirements }: ClaimTemplate, key: string): string[] {
  const constraint = requirements.get(key);
  const index = labelIndex(pool.catalog, key, pool.settings);
  const known = index && [...index].flatMap(([value, types]) => (value !== undefined && types ? value : []));
  if (constraint && !constraint.complement) return [...constraint.values].filter((value) => !index || index.get(value));
  if (key === LABEL.region && !known) return ['unknown'];
  return (known ?? []).filter((value) => !constraint || allows(constraint, value));
}

/** The domains of a topology key in all pools, whether or not a pod could use them. Static pools give only their nodes'. */
export function domainsOf(pools: readonly SimulatedPool[], key: string, tolerations?: readonly Toleration[]): string[] {
  const templates = pools
    .filter(({ taints }) => !tolerations || !untolerated(taints, tolerations))
    .flatMap(({ isStatic, active, root }) => (isStatic ? [...active] : (root ?? [])));
  return [...new Set(templates.flatMap((template) => valuesIn(template, key)))];
}
