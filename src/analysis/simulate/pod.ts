import type { Amounts } from '../../karpenter/pods/requests.js';
import type { Workload } from '../../karpenter/pods/workload.js';
import type { Fleet } from '../../compiler/lower/fleet.js';
import { demandOf, type Demand } from '../../catalog/reach.js';
import { hostPorts, type HostPort } from './ports.js';

/** What all the pods of one workload ask of a node. */
export interface Pod extends Demand {
  readonly workload: Workload;
  /** Unique among the workloads: `web`, or `shop/web` outside the default namespace. */
  readonly name: string;
  readonly ports: readonly HostPort[];
}

export function podsOf(workloads: readonly Workload[], fleet: Fleet): Pod[] {
  const taken = new Set<string>();
  return workloads.map((workload) => {
    const { namespace, kind, spec } = workload;
    const own = `${namespace === 'default' ? '' : `${namespace}/`}${workload.name}`;
    let name = own;
    for (let twin = 1; taken.has(name); twin++) name = `${own}-${kind.toLowerCase()}${twin > 1 ? twin : ''}`;
    taken.add(name);
    return { ...demandOf(spec, fleet.extras), workload, name, ports: hostPorts(spec) };
  });
}

/** Real names end in a random suffix, except for a StatefulSet's. */
export function replicaName({ name, workload }: Pod, ordinal: number): string {
  return workload.kind === 'Pod' ? name : `${name}-${ordinal}`;
}

/** Karpenter's queue: the most CPU first, then the most memory. */
export function bySize({ requests: a }: { requests: Amounts }, { requests: b }: { requests: Amounts }): number {
  return (b.get('cpu') ?? 0) - (a.get('cpu') ?? 0) || (b.get('memory') ?? 0) - (a.get('memory') ?? 0);
}
