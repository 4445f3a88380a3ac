import { HOSTNAME_LABEL } from '../../karpenter/labels.js';
import { untolerated } from '../../karpenter/pods/taints.js';
import { incompatibleLabels } from '../../karpenter/requirements.js';
import type { Claim } from './claim.js';
import type { Lane } from './lane.js';
import type { Pod } from './pod.js';
import { cached } from './sizes.js';
import type { Term } from './terms.js';

/** A value of a topology key. A node is its own hostname. */
export type Domain = string | Claim;

/** Before every version, so that no label counts as well known, and a lane must itself have what a term needs. */
const NO_KNOWN_LABELS = -1;

/** How many pods of some kind each domain of a topology key holds. Equal terms of several workloads share one. */
export class Tally {
  readonly counts = new Map<Domain, number>();
  private covered: Map<Lane, boolean> | undefined;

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
    return this.isPerNode ? claim : claim.lane.valueOf(this.term.key);
  }

  /** A spread counts only the nodes that its pod's own node affinity allows, unless its policies say otherwise. */
  covers(lane: Lane): boolean {
    const { spread } = this.term;
    if (!spread) return true;
    return cached((this.covered ??= new Map<Lane, boolean>()), lane, () => {
      const { terms, tolerations } = this.owner;
      if (spread.nodeTaintsPolicy === 'Honor' && untolerated(lane.pool.taints, tolerations)) return false;
      if (spread.nodeAffinityPolicy === 'Ignore') return true;
      return terms.some((term) => incompatibleLabels(lane.requirements, term, NO_KNOWN_LABELS).length === 0);
    });
  }

  record(claim: Claim): void {
    const domain = this.domainOf(claim);
    if (domain !== undefined && this.covers(claim.lane)) this.counts.set(domain, this.countIn(domain) + 1);
  }

  /** What skew is measured from: the emptiest of these domains, or zero while they are fewer than `minDomains`. */
  floor(domains: readonly Domain[]): number {
    if (!this.term.spread || domains.length < (this.term.spread.minDomains ?? 1)) return 0;
    return domains.reduce((least: number, domain) => Math.min(least, this.countIn(domain)), Infinity);
  }
}

/** A tally as a condition on one kind of pod. */
export interface Gate {
  readonly tally: Tally;
  /** Whether the pod counts in the tally itself. */
  readonly isCounted: boolean;
  readonly isRequired: boolean;
  /** Whether it is another pod's anti-affinity that keeps this one away. */
  readonly isInverse: boolean;
}

export function admits({ tally, isCounted }: Gate, domain: Domain, floor: number): boolean {
  const { kind, spread } = tally.term;
  const count = tally.countIn(domain);
  if (spread) return count + Number(isCounted) - floor <= spread.maxSkew;
  // The first of a group of pods that attract each other may go anywhere.
  return kind === 'affinity' ? count > 0 || (isCounted && tally.counts.size === 0) : count === 0;
}
