import { labelRequirements, requirementsOf, type Requirements } from '../requirements.js';
import type { Requirement } from '../types.js';
import type { PodSpec } from './shapes.js';

type Term = { readonly matchExpressions?: readonly unknown[] | undefined };

/** What a pod asks of a node's labels. */
export interface NodeChoice {
  /** The node selector with each term of the required node affinity. A node must meet one of them. */
  readonly terms: readonly Requirements[];
  /** The terms of the preferred node affinity, heaviest first. */
  readonly preferences: readonly Requirements[];
}

function termRequirements({ matchExpressions = [] }: Term): Requirement[] {
  return matchExpressions as Requirement[];
}

export function heaviestFirst<T extends { weight: number }>(preferences: readonly T[] = []): T[] {
  return preferences.toSorted((a, b) => b.weight - a.weight);
}

export function nodeChoice({ nodeSelector, affinity }: Pick<PodSpec, 'nodeSelector' | 'affinity'>): NodeChoice {
  const terms = affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms ?? [];
  return {
    terms: (terms.length > 0 ? terms : [{}]).map((term) =>
      requirementsOf([...labelRequirements(nodeSelector), ...termRequirements(term)]),
    ),
    preferences: heaviestFirst(affinity?.nodeAffinity?.preferredDuringSchedulingIgnoredDuringExecution).map(
      ({ preference }) => requirementsOf(termRequirements(preference)),
    ),
  };
}
