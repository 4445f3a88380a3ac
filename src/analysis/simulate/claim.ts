import type { TypeSet } from '../../catalog/catalog.js';
import type { InstanceType } from '../../catalog/instance-type.js';
import { unmetMinValues } from '../../catalog/match.js';
import { LABEL } from '../../karpenter/labels.js';
import type { ClaimTemplate } from './claim-template.js';
import type { Pod } from './pod.js';
import { clash, type HostPort } from './ports.js';
import { smallestIndex } from './sizes.js';

export interface Replica {
  readonly pod: Pod;
  readonly ordinal: number;
}

/** A node that is being planned. Each pod narrows the types that it can be, and it stands for the smallest of them. */
export class Claim {
  readonly pods: Replica[] = [];
  readonly used = new Map<string, number>();
  ports: readonly HostPort[] = [];
  types: TypeSet;
  /** Absent until the node is opened. */
  type: InstanceType | undefined;
  private typeBit = 0n;
  private keepsMinValues: boolean;

  /** With `strictMinValues` off, a node that cannot meet `minValues` with its first pod goes without. */
  constructor(
    public template: ClaimTemplate,
    private readonly strictMinValues: boolean,
  ) {
    this.types = template.types;
    this.keepsMinValues = template.pool.hasMinValues && !template.pool.isStatic;
  }

  /** The types that would be left with one more pod, were the node moved to `target`. None where it does not fit. */
  typesWith({ requests, ports }: Pod, target: ClaimTemplate): TypeSet {
    if (!target.mayHold(this.used, requests) || clash(ports, this.ports)) return 0n;
    const { pool } = target;
    let types = this.types & target.types & pool.holding(this.used, requests, ports);
    if (types && !(types & this.typeBit)) types &= pool.withinLimits(this.type);
    const isBound = this.keepsMinValues && (this.strictMinValues || this.type !== undefined);
    return types && isBound && missesMinValues(types, target) ? 0n : types;
  }

  /** Narrows the node, and keeps the templates, the pool's limits and its placement group in step. */
  move(target: ClaimTemplate, types: TypeSet, replica?: Replica): void {
    const { pool } = target;
    const before = this.type;
    if (before && target === this.template && !replica) return;
    if (before) this.template.leave();
    else this.open(target, types);
    if (!(types & this.typeBit)) {
      const index = smallestIndex(types);
      this.type = pool.catalog.types[index];
      this.typeBit = 1n << BigInt(index);
      if (this.type) pool.charge(this.type, before);
    }
    this.template = target;
    this.types = types;
    if (replica) this.take(replica);
    target.enter(this);
  }

  /** Settles the type for good. */
  fix(target: ClaimTemplate): void {
    this.keepsMinValues = false;
    this.move(target, (this.types = this.typeBit));
  }

  private open(target: ClaimTemplate, types: TypeSet): void {
    this.keepsMinValues &&= !missesMinValues(types, target);
    const nodes = target.pool.placementGroup?.nodes;
    const zone = target.valueOf(LABEL.zone) ?? '';
    nodes?.set(zone, (nodes.get(zone) ?? 0) + 1);
  }

  private take(replica: Replica): void {
    const { requests, ports } = replica.pod;
    this.pods.push(replica);
    for (const [name, amount] of requests) this.used.set(name, (this.used.get(name) ?? 0) + amount);
    if (ports.length > 0) this.ports = [...this.ports, ...ports];
  }
}

function missesMinValues(types: TypeSet, { pool }: ClaimTemplate): boolean {
  return unmetMinValues(pool.catalog, types, pool.requirements, pool.settings).length > 0;
}
