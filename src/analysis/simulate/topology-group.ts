import { cached } from '../../base/cached.js';
import { HOSTNAME_LABEL } from '../../karpenter/labels.js';
import { untolerated } from '../../karpenter/pods/taints.js';
import { incompatibleLabels } from '../../karpenter/requirements.js';
import type { PodHost, NodeTraits } from './host.js';
import type { Pod } from './pod.js';
import type { Term } from './terms.js';

/** A value of a topology key. A node is its own hostname. */
export type Domain = string | PodHost;

/** Before every version, so that no label counts as well known, and a template must itself have what a term needs. */
const NO_KNOWN_LABELS = -1;

/** As in Karpenter: how many selected pods each domain of a key holds. Equal terms of several workloads share a group. */
export class TopologyGroup {
  /** Without the empty domains. */
  readonly counts = new Map<Domain, number>();
  readonly isPerNode: boolean;
  private covered: Map<NodeTraits, boolean> | undefined;

  /** `owner` is a pod that has the term. An inverse group counts such pods, and not those that the term selects. */
  constructor(
    readonly id: number,
    readonly term: Term,
    readonly owner: Pod,
    private readonly isInverse: boolean,
    private readonly findDomains: (group: TopologyGroup) => readonly string[],
  ) {
    this.isPerNode = term.key === HOSTNAME_LABEL;
  }

  /** Those that Karpenter measures a spread over. */
  get domains(): readonly string[] {
    return this.term.spread && !this.isPerNode ? this.findDomains(this) : [];
  }

  countIn(domain: Domain): number {
    return this.counts.get(domain) ?? 0;
  }

  /** A spread counts only the nodes that its pod's own node affinity allows, unless its policies say otherwise. */
  covers(traits: NodeTraits): boolean {
    const { spread } = this.term;
    if (!spread) return true;
    const { terms, tolerations } = this.owner;
    if (spread.nodeTaintsPolicy === 'Honor' && untolerated(traits.taints, tolerations)) return false;
    if (spread.nodeAffinityPolicy === 'Ignore' || terms[0]?.size === 0) return true;
    return cached((this.covered ??= new Map<NodeTraits, boolean>()), traits, () =>
      terms.some((term) =>
        incompatibleLabels(traits.requirements, term, NO_KNOWN_LABELS).every((key) => key === HOSTNAME_LABEL),
      ),
    );
  }

  /** Where a pod on this node counts. A planned node that could be in several domains closes all to an anti-affinity. */
  domainsAt(host: PodHost): Iterable<Domain> {
    const { traits } = host;
    if (!this.covers(traits)) return [];
    const domain = this.isPerNode ? host : traits.valueOf(this.term.key);
    if (domain !== undefined) return [domain];
    const open = this.term.kind === 'anti-affinity' ? traits.requirements.get(this.term.key) : undefined;
    return open && !open.complement ? open.values : [];
  }

  add(domain: Domain, pods: 1 | -1): void {
    const count = this.countIn(domain) + pods;
    if (count > 0) this.counts.set(domain, count);
    else this.counts.delete(domain);
    if (!this.isInverse || typeof domain === 'string') return;
    if (count > 0) domain.repelling.add(this);
    else domain.repelling.delete(this);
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
