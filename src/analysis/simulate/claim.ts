import type { TypeSet } from '../../catalog/catalog.js';
import { unmetMinValues } from '../../catalog/match.js';
import { clash, type HostPort } from '../../karpenter/pods/ports.js';
import type { ClaimTemplate } from './claim-template.js';
import type { PodHost } from './host.js';
import type { Pod, Replica } from './pod.js';
import type { TopologyGroup } from './topology-group.js';

/** A node that is being planned. Each pod narrows the types that it can be. */
export class Claim implements PodHost {
  readonly pods: Replica[] = [];
  readonly used = new Map<string, number>();
  readonly repelling = new Set<TopologyGroup>();
  ports: readonly HostPort[] = [];
  types: TypeSet;
  /** Its template after its first pod, by which it took its place in a placement group or a reservation. */
  opening: ClaimTemplate;
  private keepsMinValues: boolean;

  /** With `strictMinValues` off, a node that cannot meet `minValues` with its first pod goes without. */
  constructor(
    public traits: ClaimTemplate,
    private readonly strictMinValues: boolean,
  ) {
    this.types = traits.types & traits.pool.limits.allowed();
    this.opening = traits;
    this.keepsMinValues = traits.pool.hasMinValues;
  }

  /** The types that would be left with one more pod, were the node moved to `target`. None where it does not fit. */
  typesWith({ requests, ports }: Pod, target: ClaimTemplate): TypeSet {
    if (!target.mayHold(this.used, requests) || clash(ports, this.ports)) return 0n;
    const { pool } = target;
    const types = this.types & target.types & pool.holding(this.used, requests, ports);
    const isBound = this.keepsMinValues && (this.strictMinValues || this.pods.length > 0);
    if (types && isBound && missesMinValues(types, target)) return 0n;
    // Karpenter launches no type without a price. Where only those fit, it may know a price that karpctl lacks.
    const priced = this.pods.length === 0 ? types & pool.priced : types;
    return priced === types || !priced || (this.keepsMinValues && missesMinValues(priced, target)) ? types : priced;
  }

  take(replica: Replica, target: ClaimTemplate, types: TypeSet): void {
    if (this.pods.length > 0) this.traits.leave();
    else {
      this.keepsMinValues &&= !missesMinValues(types, target);
      this.opening = target;
    }
    this.traits = target;
    this.types = types;
    const { requests, ports } = replica.pod;
    this.pods.push(replica);
    for (const [name, amount] of requests) this.used.set(name, (this.used.get(name) ?? 0) + amount);
    if (ports.length > 0) this.ports = [...this.ports, ...ports];
    target.enter(this);
  }
}

function missesMinValues(types: TypeSet, { pool }: ClaimTemplate): boolean {
  return unmetMinValues(pool.catalog, types, pool.requirements, pool.settings).length > 0;
}
