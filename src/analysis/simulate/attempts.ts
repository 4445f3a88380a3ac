// The ever looser forms in which Karpenter tries a pod.

import { placesOf } from '../../catalog/reach.js';
import type { Toleration } from '../../karpenter/pods/shapes.js';
import { intersectRequirements, requirementsId, type Requirements } from '../../karpenter/requirements.js';
import type { Pod } from './pod.js';
import type { TopologyRule } from './topology-group.js';

export interface Attempt {
  /** Tells its requirements and tolerations from all others. */
  readonly id: string;
  readonly requirements: Requirements;
  readonly requirementsId: string;
  readonly tolerations: readonly Toleration[];
  readonly rules: readonly TopologyRule[];
}

function attempt(
  requirements: Requirements,
  tolerations: readonly Toleration[],
  rules: readonly TopologyRule[],
): Attempt {
  const id = requirementsId(requirements);
  return { id: id + JSON.stringify(tolerations), requirements, requirementsId: id, tolerations, rules };
}

/** Karpenter takes out the first soft constraint, and puts the last of all in its place. */
function spreadsInDroppingOrder(rules: readonly TopologyRule[]): TopologyRule[] {
  const spreads = rules.filter(({ group }) => group.term.spread);
  const dropped: TopologyRule[] = [];
  for (let at: number; (at = spreads.findIndex(({ isRequired }) => !isRequired)) >= 0;) {
    const last = spreads.splice(-1);
    dropped.push(...(at < spreads.length ? spreads.splice(at, 1, ...last) : last));
  }
  return dropped;
}

/**
 * Karpenter gives up one thing at a time: each required node affinity term but the last, then preferred pod affinity,
 * anti-affinity and node affinity, each heaviest first, then soft spread constraints, and last PreferNoSchedule taints.
 */
export function attemptsOf(pod: Pod, all: readonly TopologyRule[], respectsPreferences: boolean): Attempt[] {
  const preferences = respectsPreferences ? [...pod.preferences] : [];
  const attempts: Attempt[] = [];
  let term: Requirements = new Map();
  let rules = all;
  const add = (tolerations = pod.ownTolerations): void => {
    const [heaviest] = preferences;
    const terms = [heaviest ? intersectRequirements(term, heaviest) : term];
    for (const place of placesOf({ terms, volumes: pod.volumes })) attempts.push(attempt(place, tolerations, rules));
  };
  const drop = (rule: TopologyRule): void => {
    rules = rules.filter((each) => each !== rule);
    add();
  };
  for (term of pod.terms) add();
  for (const kind of ['affinity', 'anti-affinity']) {
    all.filter(({ group, isRequired }) => !isRequired && group.term.kind === kind).forEach(drop);
  }
  while (preferences.shift()) add();
  spreadsInDroppingOrder(all).forEach(drop);
  add(pod.tolerations);
  return attempts;
}

/** The pod under each of its terms, with nothing that it could do without. */
export function lastResorts(pod: Pod, all: readonly TopologyRule[]): Attempt[] {
  const rules = all.filter(({ isRequired }) => isRequired);
  return placesOf(pod).map((place) => attempt(place, pod.tolerations, rules));
}
