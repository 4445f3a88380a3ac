import { HOSTNAME_LABEL } from '../../karpenter/labels.js';
import { untolerated } from '../../karpenter/pods/taints.js';
import { incompatibleLabels } from '../../karpenter/requirements.js';
import type { Claim } from './claim.js';
import type { ClaimTemplate } from './claim-template.js';
import type { Pod } from './pod.js';
import { cached } from './sizes.js';
import type { Term } from './terms.js';

/** A value of a topology key. A node is its own hostname. */
export type Domain = string | Claim;

/** Before every version, so that no label counts as well known, and a template must itself have what a term needs. */
const NO_KNOWN_LABELS = -1;

/** As in Karpenter: how many selected pods each domain of a key holds. Equal terms of several workloads share a group. */
export class TopologyGroup {
  readonly counts = new Map<Domain, number>();
  private covered: Map<ClaimTemplate, boolean> | undefined;

  /** `domains` are those that Karpenter knows of. `owner` is a pod that has the term. */
  constructor(
    readonly id: number,
    readonly term: Term,
    readonly owner: Pod,
    readonly domains: readonly string[],
  ) {}

  get isPerNode(): boolean {
    return this.term.key === HOSTNAME_LABEL;
  }

  countIn(domain: Domain): number {
    return this.counts.get(domain) ?? 0;
  }

  domainOf(claim: Claim): Domain | undefined {
    return this.isPerNode ? claim : claim.template.valueOf(this.term.key);
  }

  /** A spread counts only the nodes that its pod's own node affinity allows, unless its policies say otherwise. */
  covers(template: ClaimTemplate): boolean {
    const { spread } = this.term;
    if (!spread) return true;
    return cached((this.covered ??= new Map<ClaimTemplate, boolean>()), template, () => {
      const { terms, tolerations } = this.owner;
      if (spread.nodeTaintsPolicy === 'Honor' && untolerated(template.pool.taints, tolerations)) return false;
      if (spread.nodeAffinityPolicy === 'Ignore') return true;
      return terms.some((term) => incompatibleLabels(template.requirements, term, NO_KNOWN_LABELS).length === 0);
    });
  }

  record(claim: Claim): void {
    const domain = this.domainOf(claim);
    if (domain !== undefined && this.covers(claim.template)) this.counts.set(domain, this.countIn(domain) + 1);
  }

  /** What skew is measured from: the emptiest of these domains, or zero while they are fewer than `minDomains`. */
  floor(domains: readonly Domain[]): number {
    if (!this.term.spread || domains.length < (this.term.spread.minDomains ?? 1)) return 0;
    return domains.reduce((least: number, domain) => Math.min(least, this.countIn(domain)), Infinity);
  }
}

/** A topology group as a condition on one kind of pod. */
export interface TopologyRule {
  readonly group: TopologyGroup;
  /** Whether the pod counts in the group itself. */
  readonly isCounted: boolean;
  readonly isRequired: boolean;
  /** Whether it is another pod's anti-affinity that keeps this one away. */
  readonly isInverse: boolean;
}

export function admits({ group, isCounted }: TopologyRule, domain: Domain, floor: number): boolean {
  const { kind, spread } = group.term;
  const count = group.countIn(domain);
  if (spread) return count + Number(isCounted) - floor <= spread.maxSkew;
  // The first of the pods that attract each other may go anywhere.
  return kind === 'affinity' ? count > 0 || (isCounted && group.counts.size === 0) : count === 0;
}
