// The ever looser forms in which Karpenter tries a pod.

import type { Toleration } from '../../karpenter/pods/shapes.js';
import { intersectRequirements, requirementsId, type Requirements } from '../../karpenter/requirements.js';
import type { Pod } from './pod.js';
import type { Gate } from './tally.js';

export interface Attempt {
  readonly requirements: Requirements;
  readonly requirementsId: string;
  readonly tolerations: readonly Toleration[];
  readonly gates: readonly Gate[];
}

function attempt(requirements: Requirements, tolerations: readonly Toleration[], gates: readonly Gate[]): Attempt {
  return { requirements, requirementsId: requirementsId(requirements), tolerations, gates };
}

/** Karpenter takes out the first soft constraint, and puts the last of all in its place. */
function spreadsInDroppingOrder(gates: readonly Gate[]): Gate[] {
  const spreads = gates.filter(({ tally }) => tally.term.spread);
  const dropped: Gate[] = [];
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
export function attemptsOf(pod: Pod, all: readonly Gate[], respectsPreferences: boolean): Attempt[] {
  const { tolerations = [] } = pod.workload.spec;
  const preferences = respectsPreferences ? [...pod.preferences] : [];
  const attempts: Attempt[] = [];
  let [term, gates]: [Requirements, readonly Gate[]] = [new Map(), all];
  const add = (): void => {
    const [heaviest] = preferences;
    attempts.push(attempt(heaviest ? intersectRequirements(term, heaviest) : term, tolerations, gates));
  };
  const drop = (gate: Gate): void => {
    gates = gates.filter((each) => each !== gate);
    add();
  };
  for (term of pod.terms) add();
  for (const kind of ['affinity', 'anti-affinity']) {
    all.filter(({ tally, isRequired }) => !isRequired && tally.term.kind === kind).forEach(drop);
  }
  while (preferences.shift()) add();
  spreadsInDroppingOrder(all).forEach(drop);
  return [...attempts, attempt(term, pod.tolerations, gates)];
}

/** The pod under one of its terms, with nothing that it could do without. */
export function lastResort(pod: Pod, term: Requirements, gates: readonly Gate[]): Attempt {
  return attempt(
    term,
    pod.tolerations,
    gates.filter(({ isRequired }) => isRequired),
  );
}
