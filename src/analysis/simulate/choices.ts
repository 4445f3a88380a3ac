// The zones, and other domains, that a pod may take next.

import { LABEL } from '../../karpenter/labels.js';
import type { ClaimTemplate } from './claim-template.js';
import { admits, type TopologyRule, type TopologyGroup } from './topology-group.js';

export interface Choice {
  readonly key: string;
  /** The emptiest first. */
  readonly values: readonly string[];
  /** Where the pod is only counted by others, a node without the label will do too. */
  readonly isOptional: boolean;
}

/** One choice for each topology key but the hostname. A pod that others count settles its node's domain as well. */
export function choicesOf(
  rules: readonly TopologyRule[],
  countedIn: readonly TopologyGroup[],
  domainsOf: (key: string) => readonly string[],
): Choice[] {
  const groups = [...rules.map(({ group }) => group), ...countedIn].filter(({ isPerNode }) => !isPerNode);
  const leading = groups.filter(({ term }, index) => groups.findIndex((each) => each.term.key === term.key) === index);
  return leading.map((group) => {
    const { key } = group.term;
    const own = rules.filter((rule) => rule.group.term.key === key);
    const values = own.reduce((left, rule) => {
      const floor = rule.group.floor(rule.group.domains);
      return left.filter((domain) => admits(rule, domain, floor));
    }, domainsOf(key));
    const isOptional = own.length === 0;
    return { key, values: values.toSorted((a, b) => group.countIn(a) - group.countIn(b)), isOptional };
  });
}

/** The templates that settle every choice, best first. */
export function* settled(
  template: ClaimTemplate,
  choices: readonly Choice[],
  from = 0,
): Generator<ClaimTemplate, void, void> {
  const choice = choices[from];
  if (!choice) return yield template;
  let hasLabel = false;
  for (const value of choice.values) {
    const pinned = template.pin(choice.key, value);
    hasLabel ||= pinned !== undefined;
    if (pinned) yield* settled(pinned, choices, from + 1);
  }
  if (!hasLabel && choice.isOptional) yield* settled(template, choices, from + 1);
}

/** For a new node. One in a placement group takes its zone at once, from those in which the group has room. */
export function withGroupRoom({ pool }: ClaimTemplate, choices: readonly Choice[]): readonly Choice[] {
  return pool.placementGroup ? [...choices, { key: LABEL.zone, values: pool.openZones(), isOptional: false }] : choices;
}
