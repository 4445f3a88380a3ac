import { cached } from '../../base/cached.js';
import { getKey } from '../../base/tree.js';
import type { Catalog, TypeSet } from '../../catalog/catalog.js';
import type { PoolRoom } from '../../catalog/room.js';
import { has } from '../../karpenter/features.js';
import { amountsOf, type Amounts } from '../../karpenter/pods/requests.js';
import type { NodePool } from '../../karpenter/types.js';
import { TypesByAmount } from './amounts.js';

const NODES = 'nodes';

/** What is left of a pool's limits. */
export class Limits {
  /** After the nodes that run. */
  readonly remaining: Map<string, number>;
  /** What the planned nodes could take at most. */
  private readonly pledged = new Map<string, number>();
  private readonly sizes = new Map<string, { largest: TypesByAmount; smallest: TypesByAmount }>();
  private isShut = false;

  constructor(
    { spec }: NodePool,
    private readonly catalog: Catalog,
    private readonly room: PoolRoom,
  ) {
    this.remaining = new Map(amountsOf(spec.limits));
    if (spec.replicas === undefined && !has(room.settings.minor, 'dynamicNodeLimit')) this.remaining.delete(NODES);
  }

  private sizesOf(resource: string): { largest: TypesByAmount; smallest: TypesByAmount } {
    return cached(this.sizes, resource, () => {
      const by = (sign: number): TypesByAmount =>
        new TypesByAmount(this.catalog, (type) =>
          resource === NODES ? sign : sign * (getKey(this.room.capacity(type), resource) ?? 0),
        );
      return { largest: by(1), smallest: by(-1) };
    });
  }

  /** The types that one limit still allows for a new node. */
  allowedBy(resource: string): TypeSet {
    const left = this.remaining.get(resource);
    if (left === undefined) return this.catalog.all;
    return this.sizesOf(resource).smallest.atLeast((this.pledged.get(resource) ?? 0) - left);
  }

  allowed(): TypeSet {
    let types = this.isShut ? 0n : this.catalog.all;
    for (const resource of this.remaining.keys()) types &= this.allowedBy(resource);
    return types;
  }

  /** Until a node launches, Karpenter counts the largest type that it could be. */
  pledge(types: TypeSet): void {
    for (const resource of this.remaining.keys())
      this.pledged.set(
        resource,
        (this.pledged.get(resource) ?? 0) + this.sizesOf(resource).largest.highestAmong(types),
      );
  }

  /** Karpenter creates no NodeClaim while a pool is over a limit, even to replace the node that takes it over. */
  shutIfExceeded(): void {
    this.isShut = [...this.remaining.values()].some((left) => left < 0);
  }

  endRound(): void {
    this.pledged.clear();
    this.isShut = false;
  }

  /** Counts a node that comes, or with -1 one that goes. */
  charge(capacity: Amounts, nodes: 1 | -1): void {
    for (const [resource, left] of this.remaining)
      this.remaining.set(resource, left - nodes * (resource === NODES ? 1 : (capacity.get(resource) ?? 0)));
  }
}
