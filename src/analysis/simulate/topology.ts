import { cached } from '../../base/cached.js';
import { labelSearch, selects } from '../../karpenter/pods/selector.js';
import { requirementsId } from '../../karpenter/requirements.js';
import type { StringMap } from '../../karpenter/types.js';
import type { Domains } from './domains.js';
import type { PodHost } from './host.js';
import type { Pod } from './pod.js';
import { termsOf, type Term } from './terms.js';
import { TopologyGroup, type Domain, type TopologyRule } from './topology-group.js';

export const NAMESPACE_LABEL = 'kubernetes.io/metadata.name';

/** A pod's part in the topology. */
export interface PodTopology {
  readonly rules: TopologyRule[];
  readonly countedIn: TopologyGroup[];
}

export interface PodPopulation {
  /** The pods that may need a node. */
  readonly moving: ReadonlySet<Pod>;
  readonly staying: readonly Pod[];
  /** Each namespace's labels. */
  readonly namespaces: ReadonlyMap<string, Readonly<StringMap>> | undefined;
}

interface Entry {
  readonly selected: ReadonlySet<Pod>;
  group?: TopologyGroup;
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

function searchOf({ moving, staying, namespaces: labelsOf }: PodPopulation): (term: Term) => Pod[] {
  const all = [...moving, ...staying];
  const byNamespace = new Map<string, Pod[]>();
  for (const pod of all) cached(byNamespace, pod.workload.namespace, () => []).push(pod);
  const searches = new Map<string | undefined, (selector: Term['selector']) => Pod[]>();
  const search = (selector: Term['selector'], name?: string): Pod[] =>
    cached(searches, name, () => labelSearch(name === undefined ? all : (byNamespace.get(name) ?? [])))(selector);
  return ({ selector, namespaces, namespaceSelector }) => {
    if (!namespaceSelector) return namespaces.flatMap((name) => search(selector, name));
    return search(selector).filter(
      ({ workload: { namespace } }) =>
        namespaces.includes(namespace) ||
        selects(namespaceSelector, { ...labelsOf?.get(namespace), [NAMESPACE_LABEL]: namespace }),
    );
  };
}

/** Who counts whom, for all spread constraints and affinities. */
export class Topology {
  private readonly byPod = new Map<Pod, PodTopology>();
  private readonly entries = new Map<string, Entry>();
  private readonly search: (term: Term) => Pod[];
  /** What was counted on planned nodes, whose domains their launch may still change. */
  private readonly planned: { groups: TopologyGroup[]; domains: Domain[] } = { groups: [], domains: [] };
  private nextId = 0;

  constructor(
    population: PodPopulation,
    readonly domains: Domains,
    respectsPreferences: boolean,
  ) {
    this.search = searchOf(population);
    const terms = new Map<Pod['workload'], Term[]>();
    for (const pod of [...population.moving, ...population.staying]) {
      const moves = population.moving.has(pod);
      for (const term of cached(terms, pod.workload, () => termsOf(pod.workload))) {
        const repels = term.kind === 'anti-affinity' && term.isRequired;
        const binds = moves && (term.isRequired || respectsPreferences);
        if (!repels && !binds) continue;
        const entry = cached(this.entries, termId(term, pod), () => ({ selected: new Set(this.search(term)) }));
        if (binds) this.bind(entry, term, pod);
        if (repels) this.repel(entry, term, pod);
      }
    }
  }

  of(pod: Pod): PodTopology {
    return this.byPod.get(pod) ?? cached(this.byPod, pod, () => ({ rules: [], countedIn: [] }));
  }

  /** Counts a pod that comes to a running node, or with -1 one that leaves it. */
  record(pod: Pod, host: PodHost, pods: 1 | -1): void {
    for (const group of this.of(pod).countedIn) for (const domain of group.domainsAt(host)) group.add(domain, pods);
  }

  recordPlanned(pod: Pod, host: PodHost): void {
    for (const group of this.of(pod).countedIn) {
      for (const domain of group.domainsAt(host)) {
        group.add(domain, 1);
        this.planned.groups.push(group);
        this.planned.domains.push(domain);
      }
    }
  }

  forgetPlanned(): void {
    const { groups, domains } = this.planned;
    domains.forEach((domain, index) => groups[index]?.add(domain, -1));
    groups.length = domains.length = 0;
  }

  private newGroup(term: Term, pod: Pod, isInverse: boolean): TopologyGroup {
    return new TopologyGroup(this.nextId++, term, pod, isInverse, (group) => this.domains.of(term.key, group));
  }

  private bind(entry: Entry, term: Term, pod: Pod): void {
    if (!entry.group) {
      entry.group = this.newGroup(term, pod, false);
      for (const each of entry.selected) this.of(each).countedIn.push(entry.group);
    }
    const { group, selected } = entry;
    this.of(pod).rules.push({ group, isCounted: selected.has(pod), isRequired: term.isRequired, isInverse: false });
  }

  private repel(entry: Entry, term: Term, pod: Pod): void {
    if (!entry.inverse) {
      entry.inverse = this.newGroup(term, pod, true);
      const rule = { group: entry.inverse, isCounted: false, isRequired: true, isInverse: true };
      for (const each of entry.selected) this.of(each).rules.push(rule);
    }
    this.of(pod).countedIn.push(entry.inverse);
  }
}
