// A pod's spread constraints and affinity terms, in one form.

import { LABEL, normalizeLabel } from '../../karpenter/labels.js';
import { heaviestFirst } from '../../karpenter/pods/node-terms.js';
import type { LabelSelector, PodAffinityTerm, SpreadConstraint } from '../../karpenter/pods/shapes.js';
import type { Workload } from '../../karpenter/pods/workload.js';
import { getKey } from '../../base/tree.js';

export interface Term {
  readonly kind: 'spread' | 'affinity' | 'anti-affinity';
  readonly key: string;
  readonly isRequired: boolean;
  readonly selector: LabelSelector | undefined;
  readonly namespaces: readonly string[];
  readonly namespaceSelector?: LabelSelector | undefined;
  readonly spread?: SpreadConstraint;
}

/** A zone's id divides nodes just as its name does. */
function keyOf(topologyKey: string): string {
  return topologyKey === LABEL.zoneId ? LABEL.zone : normalizeLabel(topologyKey);
}

/** Adds the pod's own values of `matchLabelKeys` and `mismatchLabelKeys` to the selector. */
function selectorOf(term: Omit<PodAffinityTerm, 'topologyKey'>, { labels }: Workload): LabelSelector | undefined {
  const { labelSelector, matchLabelKeys = [], mismatchLabelKeys = [] } = term;
  const own = (keys: readonly string[], operator: 'In' | 'NotIn'): NonNullable<LabelSelector['matchExpressions']> =>
    keys.flatMap((key) => {
      const value = getKey(labels, key);
      return value === undefined ? [] : { key, operator, values: [value] };
    });
  const added = [...own(matchLabelKeys, 'In'), ...own(mismatchLabelKeys, 'NotIn')];
  return labelSelector && { ...labelSelector, matchExpressions: [...(labelSelector.matchExpressions ?? []), ...added] };
}

/** Preferences of one kind come with the heaviest first, and spread constraints in their own order. */
export function termsOf(workload: Workload): Term[] {
  const { spec, namespace } = workload;
  const affinities = (kind: Term['kind'], field: 'podAffinity' | 'podAntiAffinity'): Term[] => {
    const read = (term: PodAffinityTerm, isRequired: boolean): Term => {
      const { topologyKey, namespaces = [], namespaceSelector } = term;
      const within = namespaces.length > 0 || namespaceSelector ? namespaces : [namespace];
      const selector = selectorOf(term, workload);
      return { kind, key: keyOf(topologyKey), isRequired, selector, namespaces: within, namespaceSelector };
    };
    const affinity = spec.affinity?.[field];
    return [
      ...(affinity?.requiredDuringSchedulingIgnoredDuringExecution ?? []).map((term) => read(term, true)),
      ...heaviestFirst(affinity?.preferredDuringSchedulingIgnoredDuringExecution).map(({ podAffinityTerm }) =>
        read(podAffinityTerm, false),
      ),
    ];
  };
  const spreads = (spec.topologySpreadConstraints ?? []).map((spread): Term => ({
    kind: 'spread',
    key: keyOf(spread.topologyKey),
    isRequired: spread.whenUnsatisfiable === 'DoNotSchedule',
    selector: selectorOf(spread, workload),
    namespaces: [namespace],
    spread,
  }));
  return [...spreads, ...affinities('affinity', 'podAffinity'), ...affinities('anti-affinity', 'podAntiAffinity')];
}
