import { labelRequirements, requirementsOf, type Requirements } from '../requirements.js';
import type { Requirement } from '../types.js';
import type { PodSpec } from './shapes.js';

type Term = { readonly matchExpressions?: readonly unknown[] | undefined };

export function termRequirements({ matchExpressions = [] }: Term): Requirement[] {
  return matchExpressions as Requirement[];
}

/** The node selector with each term of the required node affinity. A node must meet one of them. */
export function nodeTerms({ nodeSelector, affinity }: Pick<PodSpec, 'nodeSelector' | 'affinity'>): Requirements[] {
  const terms = affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms ?? [];
  return (terms.length > 0 ? terms : [{}]).map((term) =>
    requirementsOf([...labelRequirements(nodeSelector), ...termRequirements(term)]),
  );
}
