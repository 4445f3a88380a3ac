import { cached } from '../../base/cached.js';
import type { ClusterBudget, ClusterNode, ClusterPod, ClusterState } from '../../karpenter/cluster-state.js';
import { labelSearch } from '../../karpenter/pods/selector.js';

export function grouped<K, T>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) cached(groups, keyOf(item), () => []).push(item);
  return groups;
}

/** Which pods run on each node, and which PodDisruptionBudgets cover them. */
export class Tenants {
  private readonly byNode: ReadonlyMap<string | undefined, readonly ClusterPod[]>;
  private readonly byPool: ReadonlyMap<string | undefined, readonly ClusterNode[]>;
  private readonly covered = new Map<ClusterBudget, readonly ClusterPod[]>();
  private readonly covering = new Map<ClusterPod, ClusterBudget[]>();

  constructor({ nodes = [], pods = [], budgets = [] }: ClusterState) {
    this.byNode = grouped(pods, ({ node }) => node);
    this.byPool = grouped(nodes, ({ pool }) => pool);
    const byNamespace = grouped(budgets.length > 0 ? pods : [], ({ workload }) => workload.namespace);
    for (const [namespace, own] of grouped(budgets, (budget) => budget.namespace)) {
      const search = labelSearch(byNamespace.get(namespace) ?? []);
      for (const budget of own) {
        const selected = search(budget.selector);
        this.covered.set(budget, selected);
        for (const pod of selected) cached(this.covering, pod, () => []).push(budget);
      }
    }
  }

  nodesOf(pool: string): readonly ClusterNode[] {
    return this.byPool.get(pool) ?? [];
  }

  podsOn({ name }: ClusterNode): readonly ClusterPod[] {
    return this.byNode.get(name) ?? [];
  }

  budgetsOf(pod: ClusterPod): readonly ClusterBudget[] {
    return this.covering.get(pod) ?? [];
  }

  podsUnder(budget: ClusterBudget): readonly ClusterPod[] {
    return this.covered.get(budget) ?? [];
  }
}
