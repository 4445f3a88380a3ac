// The zones, and other domains, that a pod may take next.

import { LABEL } from '../../karpenter/labels.js';
import type { Lane } from './lane.js';
import { admits, type Gate, type Tally } from './tally.js';

export interface Choice {
  readonly key: string;
  /** The emptiest first. */
  readonly values: readonly string[];
  /** Where the pod is only counted by others, a node without the label will do too. */
  readonly isOptional: boolean;
}

/** One choice for each topology key but the hostname. A pod that others count settles its node's domain as well. */
export function choicesOf(
  gates: readonly Gate[],
  countedIn: readonly Tally[],
  domainsOf: (key: string) => readonly string[],
): Choice[] {
  const tallies = [...gates.map(({ tally }) => tally), ...countedIn].filter(({ isPerNode }) => !isPerNode);
  const leading = tallies.filter(
    ({ term }, index) => tallies.findIndex((each) => each.term.key === term.key) === index,
  );
  return leading.map((tally) => {
    const { key } = tally.term;
    const own = gates.filter((gate) => gate.tally.term.key === key);
    const values = own.reduce((left, gate) => {
      const floor = gate.tally.floor(gate.tally.domains);
      return left.filter((domain) => admits(gate, domain, floor));
    }, domainsOf(key));
    const isOptional = own.length === 0;
    return { key, values: values.toSorted((a, b) => tally.countIn(a) - tally.countIn(b)), isOptional };
  });
}

/** The lanes that settle every choice, best first. */
export function* settled(lane: Lane, choices: readonly Choice[], from = 0): Generator<Lane, void, void> {
  const choice = choices[from];
  if (!choice) return yield lane;
  let hasLabel = false;
  for (const value of choice.values) {
    const pinned = lane.pin(choice.key, value);
    hasLabel ||= pinned !== undefined;
    if (pinned) yield* settled(pinned, choices, from + 1);
  }
  if (!hasLabel && choice.isOptional) yield* settled(lane, choices, from + 1);
}

/** For a new node. One in a placement group takes its zone at once, from those in which the group has room. */
export function withGroupRoom({ pool }: Lane, choices: readonly Choice[]): readonly Choice[] {
  return pool.group ? [...choices, { key: LABEL.zone, values: pool.openZones(), isOptional: false }] : choices;
}
