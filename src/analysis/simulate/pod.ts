import { demandOf, type Demand } from '../../catalog/demand.js';
import type { Amounts } from '../../karpenter/pods/requests.js';
import type { Workload } from '../../karpenter/pods/workload.js';
import type { StringMap } from '../../karpenter/types.js';

/** What pods that are alike ask of a node. */
export interface Pod extends Demand {
  readonly workload: Workload;
  /** Of the workload: `web`, or `shop/web` outside the default namespace. */
  readonly name: string;
  readonly labels: Readonly<StringMap>;
  /** How many volumes it attaches through each CSI driver. */
  readonly attachments?: Amounts | undefined;
}

export interface Replica {
  readonly pod: Pod;
  readonly name: string;
}

/** Pods that are alike and wait for a node: those from `next` on. */
export interface Queued {
  readonly pod: Pod;
  readonly replicas: readonly Replica[];
  next: number;
}

export function qualifiedName({ namespace, name }: Workload): string {
  return namespace === 'default' ? name : `${namespace}/${name}`;
}

/** The pods of manifests. Real names end in a random suffix, except for a StatefulSet's. */
export function queueOf(workloads: readonly Workload[], taken = new Set<string>()): Queued[] {
  return workloads.flatMap((workload) => {
    const { kind, spec, labels, volumes } = workload;
    const own = qualifiedName(workload);
    let name = own;
    for (let twin = 1; taken.has(name); twin++) name = `${own}-${kind.toLowerCase()}${twin > 1 ? twin : ''}`;
    taken.add(name);
    return volumes.map(({ from, ties }, index) => {
      const pod = { ...demandOf(spec, ties), workload, name, labels };
      const length = (volumes[index + 1]?.from ?? workload.replicas) - from;
      const replicas = Array.from({ length }, (_, at) => ({
        pod,
        name: kind === 'Pod' ? name : `${name}-${from + at}`,
      }));
      return { pod, replicas, next: 0 };
    });
  });
}

/** Karpenter's queue: the most CPU first, then the most memory. */
export function bySize({ pod: { requests: a } }: Queued, { pod: { requests: b } }: Queued): number {
  return (b.get('cpu') ?? 0) - (a.get('cpu') ?? 0) || (b.get('memory') ?? 0) - (a.get('memory') ?? 0);
}

export function queued(replicas: Iterable<Replica>): Queued[] {
  const byPod = new Map<Pod, Replica[]>();
  for (const replica of replicas) if (!byPod.get(replica.pod)?.push(replica)) byPod.set(replica.pod, [replica]);
  return [...byPod].map(([pod, some]) => ({ pod, replicas: some, next: 0 })).sort(bySize);
}

export function waiting(queue: readonly Queued[]): Replica[] {
  return queue.flatMap(({ replicas, next }) => replicas.slice(next));
}
