import type { TypeSet } from '../catalog/catalog.js';
import { allowedZones, matchTypes } from '../catalog/match.js';
import { constraintOf, isEmpty } from '../karpenter/constraint.js';
import { LABEL } from '../karpenter/labels.js';
import { conflicts, incompatibleLabels, intersectRequirements, type Requirements } from '../karpenter/requirements.js';
import type { Claim } from './claim.js';
import type { Pool } from './pool.js';
import { cached } from './sizes.js';

/** For each number of pods, how many of a lane's nodes a kind of pod has already passed over. */
export type Cursor = number[];

/**
 * The nodes of one pool that are held to the same requirements. Labels, taints and zones are judged once for a lane
 * rather than for each node, and that keeps a simulation linear.
 */
export class Lane {
  /** By number of pods, in order of arrival. A node that has moved on stays in the list, and is skipped. */
  private readonly byCount: { claims: Claim[]; first: number }[] = [];
  private size = 0;
  private readonly narrowed = new Map<string, Lane | undefined>();
  private readonly ceilings = new Map<string, number>();

  private constructor(
    readonly pool: Pool,
    readonly requirements: Requirements,
    readonly types: TypeSet,
  ) {}

  static of(pool: Pool, requirements: Requirements): Lane | undefined {
    const zones = requirements.get(LABEL.zone);
    if (zones && isEmpty(zones)) return undefined;
    if (allowedZones(pool.catalog, requirements)?.length === 0) return undefined;
    const types = matchTypes(pool.catalog, requirements, pool.settings);
    return types === 0n ? undefined : new Lane(pool, requirements, types);
  }

  /** Where a node goes once it is also held to `more`. `id` must tell those requirements from all others. */
  narrow(id: string, more: Requirements): Lane | undefined {
    return cached(this.narrowed, id, () => {
      const { pool, requirements } = this;
      const clashes = incompatibleLabels(pool.requirements, more, pool.settings.minor).concat(
        conflicts(requirements, more),
      );
      return clashes.length > 0 ? undefined : pool.lane(intersectRequirements(requirements, more));
    });
  }

  /** Settles one label. */
  pin(key: string, value: string): Lane | undefined {
    const id = `${key}=${value}`;
    return this.narrowed.has(id)
      ? this.narrowed.get(id)
      : this.narrow(id, new Map([[key, constraintOf('In', [value])]]));
  }

  /** A label's value, once it is settled. */
  valueOf(key: string): string | undefined {
    const constraint = this.requirements.get(key);
    return constraint?.values.size === 1 && !constraint.complement ? [...constraint.values][0] : undefined;
  }

  /** The most of a resource that any of its types has for pods. */
  ceiling(resource: string): number {
    return (
      this.ceilings.get(resource) ??
      cached(this.ceilings, resource, () => this.pool.roomFor(resource).highestAmong(this.types))
    );
  }

  enter(claim: Claim): void {
    (this.byCount[claim.pods.length] ??= { claims: [], first: 0 }).claims.push(claim);
    if (this.size++ === 0) this.pool.active.add(this);
  }

  leave(): void {
    if (--this.size === 0) this.pool.active.delete(this);
  }

  /**
   * What `attempt` gives for the first node with the fewest pods, and fewer than `below`, that it accepts. A node that
   * refuses a pod does so until it changes, and then it is listed anew, so the cursor never has to go back.
   */
  find<T>(cursor: Cursor, below: number, attempt: (claim: Claim) => T | undefined): T | undefined {
    for (let count = 0; count < Math.min(below, this.byCount.length); count++) {
      const list = this.byCount[count];
      if (!list) continue;
      for (let at = Math.max(cursor[count] ?? 0, list.first); at < list.claims.length; cursor[count] = ++at) {
        const claim = list.claims[at];
        if (claim?.lane !== this || claim.pods.length !== count) {
          if (at === list.first) list.first++;
          continue;
        }
        const result = attempt(claim);
        if (result) return result;
      }
    }
    return undefined;
  }
}
