import { allows } from '../../karpenter/constraint.js';
import { HOSTNAME_LABEL } from '../../karpenter/labels.js';
import { labelSearch, selects } from '../../karpenter/pods/selector.js';
import { requirementsId } from '../../karpenter/requirements.js';
import type { Claim } from './claim.js';
import { domainsOf } from './domains.js';
import type { Pod } from './pod.js';
import type { SimulatedPool } from './pool.js';
import { cached } from './sizes.js';
import { TopologyGroup, type TopologyRule } from './topology-group.js';
import { termsOf, type Term } from './terms.js';

export const NAMESPACE_LABEL = 'kubernetes.io/metadata.name';

/** A pod's part in the topology. */
export interface PodTopology {
  readonly rules: TopologyRule[];
  readonly countedIn: TopologyGroup[];
}

interface Entry {
  readonly group: TopologyGroup;
  readonly selected: ReadonlySet<Pod>;
  /** For a required anti-affinity: where the pods that have the term are, which binds the pods that it selects. */
  inverse?: TopologyGroup;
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
  private readonly byPod = new Map<Pod, PodTopology>();
  private readonly entries = new Map<string, Entry>();
  private readonly domains = new Map<string, string[]>();
  private readonly search: (term: Term) => Pod[];
  private nextId = 0;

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

  of(pod: Pod): PodTopology {
    return cached(this.byPod, pod, () => ({ rules: [], countedIn: [] }));
  }

  record(pod: Pod, claim: Claim): void {
    for (const group of this.of(pod).countedIn) group.record(claim);
  }

  /** Every value of a key that some pool has. */
  domainsOf(key: string): readonly string[] {
    return key === HOSTNAME_LABEL ? [] : cached(this.domains, key, () => domainsOf(this.pools, key));
  }

  private newGroup(term: Term, pod: Pod): TopologyGroup {
    const { key, spread } = term;
    const honorsTaints = spread?.nodeTaintsPolicy === 'Honor' && key !== HOSTNAME_LABEL;
    const all = honorsTaints ? domainsOf(this.pools, key, pod.tolerations) : this.domainsOf(key);
    const isAllowed = (domain: string): boolean =>
      pod.terms.map((each) => each.get(key)).some((wanted) => !wanted || allows(wanted, domain));
    return new TopologyGroup(this.nextId++, term, pod, spread ? all.filter(isAllowed) : all);
  }

  private add(term: Term, pod: Pod): void {
    const entry = cached(this.entries, termId(term, pod), (): Entry => {
      const group = this.newGroup(term, pod);
      const selected = new Set(this.search(term));
      for (const each of selected) this.of(each).countedIn.push(group);
      return { group, selected };
    });
    const { isRequired } = term;
    this.of(pod).rules.push({ group: entry.group, isCounted: entry.selected.has(pod), isRequired, isInverse: false });
    if (term.kind !== 'anti-affinity' || !isRequired) return;
    if (!entry.inverse) {
      const group = (entry.inverse = this.newGroup(term, pod));
      for (const each of entry.selected)
        this.of(each).rules.push({ group, isCounted: false, isRequired, isInverse: true });
    }
    this.of(pod).countedIn.push(entry.inverse);
  }
}
