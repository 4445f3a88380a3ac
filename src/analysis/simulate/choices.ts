// The zones, and other domains, that a pod may take next.

import { cached } from '../../base/cached.js';
import { LABEL } from '../../karpenter/labels.js';
import type { ClaimTemplate } from './claim-template.js';
import { admits, type TopologyRule } from './topology-group.js';

export interface Choice {
  readonly key: string;
  /** The emptiest first. */
  readonly values: readonly string[];
  /** An anti-affinity leaves a node every domain that it allows, and the launch takes the cheapest. */
  readonly staysOpen?: boolean;
}

/** One choice for each topology key but the hostname. */
export function choicesOf(rules: readonly TopologyRule[], domainsOf: (key: string) => readonly string[]): Choice[] {
  const byKey = new Map<string, TopologyRule[]>();
  for (const rule of rules) if (!rule.group.isPerNode) cached(byKey, rule.group.term.key, () => []).push(rule);
  return [...byKey].map(([key, own]) => {
    const values = own.reduce((left, rule) => {
      const floor = rule.group.floor(rule.group.domains);
      return left.filter((domain) => admits(rule, domain, floor));
    }, domainsOf(key));
    const leading = own.find(({ group }) => group.term.kind !== 'anti-affinity')?.group;
    if (!leading) return { key, values, staysOpen: true };
    return { key, values: values.toSorted((a, b) => leading.countIn(a) - leading.countIn(b)) };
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
  const { key, values, staysOpen } = choice;
  for (const some of staysOpen && values.length > 0 ? [values] : values.map((value) => [value])) {
    const pinned = template.pin(key, ...some);
    if (pinned) yield* settled(pinned, choices, from + 1);
  }
}

/** For a new node. One in a placement group takes its zone at once, from those in which the group has room. */
export function withGroupRoom({ pool }: ClaimTemplate, choices: readonly Choice[]): readonly Choice[] {
  return pool.placementGroup ? [...choices, { key: LABEL.zone, values: pool.openZones() }] : choices;
}
