import { allows } from '../../karpenter/constraint.js';
import { HOSTNAME_LABEL } from '../../karpenter/labels.js';
import { labelSearch, selects } from '../../karpenter/pods/selector.js';
import { requirementsId } from '../../karpenter/requirements.js';
import type { Claim } from './claim.js';
import { domainsOf } from './domains.js';
import type { Pod } from './pod.js';
import type { SimulatedPool } from './pool.js';
import { cached } from './sizes.js';
import { Tally, type Gate } from './tally.js';
import { termsOf, type Term } from './terms.js';

export const NAMESPACE_LABEL = 'kubernetes.io/metadata.name';

/** A pod's part in the topology. */
export interface Ties {
  readonly gates: Gate[];
  readonly countedIn: Tally[];
}

interface Entry {
  readonly tally: Tally;
  readonly selected: ReadonlySet<Pod>;
  /** For a required anti-affinity: where the pods that have the term are, which binds the pods that it selects. */
  inverse?: Tally;
}

/** What makes two terms count the same pods on the same nodes. */
function termId({ kind, key, selector, namespaces, namespaceSelector, spread }: Term, pod: Pod): string {
  const nodes = spread && [
    ...[spread.maxSkew, spread.minDomains, spread.nodeAffinityPolicy, pod.terms.map(requirementsId)],
    spread.nodeTaintsPolicy === 'Honor' && pod.tolerations,
  ];
  return JSON.stringify([kind, key, selector, namespaces, namespaceSelector, nodes]);
}

/** Who counts whom, for all spread constraints and affinities. */
export class Topology {
  private readonly ties = new Map<Pod, Ties>();
  private readonly entries = new Map<string, Entry>();
  private readonly domains = new Map<string, string[]>();
  private readonly search: (term: Term) => Pod[];
  private tallies = 0;

  constructor(
    pods: readonly Pod[],
    private readonly pools: readonly SimulatedPool[],
    respectsPreferences: boolean,
  ) {
    const search = labelSearch(pods.map((pod) => ({ pod, labels: pod.workload.labels })));
    this.search = ({ selector, namespaces, namespaceSelector }) =>
      search(selector)
        .map(({ pod }) => pod)
        .filter(
          ({ workload: { namespace } }) =>
            namespaces.includes(namespace) || selects(namespaceSelector, { [NAMESPACE_LABEL]: namespace }),
        );
    for (const pod of pods) {
      for (const term of termsOf(pod.workload)) if (term.isRequired || respectsPreferences) this.add(term, pod);
    }
  }

  of(pod: Pod): Ties {
    return cached(this.ties, pod, () => ({ gates: [], countedIn: [] }));
  }

  record(pod: Pod, claim: Claim): void {
    for (const tally of this.of(pod).countedIn) tally.record(claim);
  }

  /** Every value of a key that some pool has. */
  domainsOf(key: string): readonly string[] {
    return key === HOSTNAME_LABEL ? [] : cached(this.domains, key, () => domainsOf(this.pools, key));
  }

  private newTally(term: Term, pod: Pod): Tally {
    const { key, spread } = term;
    const honorsTaints = spread?.nodeTaintsPolicy === 'Honor' && key !== HOSTNAME_LABEL;
    const all = honorsTaints ? domainsOf(this.pools, key, pod.tolerations) : this.domainsOf(key);
    const isAllowed = (domain: string): boolean =>
      pod.terms.map((each) => each.get(key)).some((wanted) => !wanted || allows(wanted, domain));
    return new Tally(this.tallies++, term, pod, spread ? all.filter(isAllowed) : all);
  }

  private add(term: Term, pod: Pod): void {
    const entry = cached(this.entries, termId(term, pod), (): Entry => {
      const [tally, selected] = [this.newTally(term, pod), new Set(this.search(term))];
      for (const each of selected) this.of(each).countedIn.push(tally);
      return { tally, selected };
    });
    const { isRequired } = term;
    this.of(pod).gates.push({ tally: entry.tally, isCounted: entry.selected.has(pod), isRequired, isInverse: false });
    if (term.kind !== 'anti-affinity' || !isRequired) return;
    if (!entry.inverse) {
      const tally = (entry.inverse = this.newTally(term, pod));
      for (const each of entry.selected)
        this.of(each).gates.push({ tally, isCounted: false, isRequired, isInverse: true });
    }
    this.of(pod).countedIn.push(entry.inverse);
  }
}
