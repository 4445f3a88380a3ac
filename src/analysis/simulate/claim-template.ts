import { cached } from '../../base/cached.js';
import type { TypeSet } from '../../catalog/catalog.js';
import { allowedZones, matchTypes } from '../../catalog/match.js';
import { constraintOf, isEmpty } from '../../karpenter/constraint.js';
import { LABEL } from '../../karpenter/labels.js';
import {
  conflicts,
  incompatibleLabels,
  intersectRequirements,
  type Requirements,
} from '../../karpenter/requirements.js';
import type { Amounts } from '../../karpenter/pods/requests.js';
import type { Taint } from '../../karpenter/types.js';
import type { Claim } from './claim.js';
import type { SimulatedPool } from './pool.js';
import type { NodeFilter } from './node-filter.js';
import type { NodeTraits } from './host.js';

/** For each number of pods, how many of a template's nodes a kind of pod has already passed over. */
export type SkipCounts = number[];

/** The nodes with one number of pods, in order of arrival. One that has moved on stays in the list, and is skipped. */
interface Bucket {
  readonly claims: Claim[];
  /** The nodes before this index have moved on. */
  first: number;
  /** No node of the bucket uses less than this. */
  readonly least: Map<string, number>;
}

/**
 * Karpenter's NodeClaimTemplate: a pool, requirements and the types that meet them, with the nodes that are held to
 * them. Labels, taints and zones are judged once for a template, not for each node, which keeps a simulation linear.
 */
export class ClaimTemplate implements NodeTraits {
  private byCount: Bucket[] = [];
  private size = 0;
  private readonly refused = new Map<NodeFilter, SkipCounts>();
  private readonly narrowed = new Map<string, ClaimTemplate | undefined>();
  private readonly ceilings = new Map<string, number>();

  private constructor(
    readonly pool: SimulatedPool,
    readonly requirements: Requirements,
    readonly types: TypeSet,
  ) {}

  static of(pool: SimulatedPool, requirements: Requirements): ClaimTemplate | undefined {
    const zones = requirements.get(LABEL.zone);
    if (zones && isEmpty(zones)) return undefined;
    if (allowedZones(pool.catalog, requirements)?.length === 0) return undefined;
    const types = matchTypes(pool.catalog, requirements, pool.settings);
    return types === 0n ? undefined : new ClaimTemplate(pool, requirements, types);
  }

  get taints(): readonly Taint[] {
    return this.pool.taints;
  }

  /** Where a node goes once it is also held to `more`. `id` must tell those requirements from all others. */
  narrow(id: string, more: Requirements): ClaimTemplate | undefined {
    return cached(this.narrowed, id, () => {
      const { pool, requirements } = this;
      const clashes = incompatibleLabels(pool.requirements, more, pool.settings.minor).concat(
        conflicts(requirements, more),
      );
      return clashes.length > 0 ? undefined : pool.template(intersectRequirements(requirements, more));
    });
  }

  /** Settles one label, or leaves it these few values. */
  pin(key: string, ...values: readonly string[]): ClaimTemplate | undefined {
    const id = `${key}=${values.join()}`;
    return this.narrowed.has(id)
      ? this.narrowed.get(id)
      : this.narrow(id, new Map([[key, constraintOf('In', values)]]));
  }

  valueOf(key: string): string | undefined {
    const constraint = this.requirements.get(key);
    return constraint?.values.size === 1 && !constraint.complement ? [...constraint.values][0] : undefined;
  }

  /** Whether the template's largest amounts could hold both. This is a quick first test, and a type may still be lacking. */
  mayHold(used: Amounts, more: Amounts): boolean {
    for (const [name, amount] of more) if (amount + (used.get(name) ?? 0) > this.ceiling(name)) return false;
    return true;
  }

  /** The most of a resource that any of the template's types has for pods. */
  private ceiling(resource: string): number {
    return (
      this.ceilings.get(resource) ??
      cached(this.ceilings, resource, () => this.pool.roomFor(resource).highestAmong(this.types))
    );
  }

  enter(claim: Claim): void {
    const { claims, least } = (this.byCount[claim.pods.length] ??= {
      claims: [],
      first: 0,
      least: new Map(claim.used),
    });
    claims.push(claim);
    for (const [name, amount] of least) least.set(name, Math.min(amount, claim.used.get(name) ?? 0));
    if (this.size++ > 0) return;
    this.pool.active.add(this);
    this.pool.used.add(this);
  }

  leave(): void {
    if (--this.size === 0) this.pool.active.delete(this);
  }

  /** Forgets its nodes, which have launched or were given up. */
  clear(): void {
    this.byCount = [];
    this.size = 0;
    this.refused.clear();
  }

  /**
   * The nodes with fewer than `below` pods that pass the filter and may have room, the emptiest first. A node
   * that refuses a pod does so until it changes, and then it is listed anew, so no cursor ever has to go back.
   */
  *candidates(
    filter: NodeFilter,
    hasRoom: (used: Amounts) => boolean,
    cursor: SkipCounts = [],
    below = Infinity,
  ): Generator<Claim> {
    const refused = filter.attraction ? [] : cached(this.refused, filter, (): SkipCounts => []);
    for (let count = 0; count < Math.min(below, this.byCount.length); count++) {
      const bucket = this.byCount[count];
      if (!bucket || bucket.first === bucket.claims.length) continue;
      let known = Math.max(refused[count] ?? 0, bucket.first);
      let at = Math.max(cursor[count] ?? 0, known);
      if (at === bucket.claims.length || !hasRoom(bucket.least)) continue;
      for (; at < bucket.claims.length; cursor[count] = ++at) {
        const claim = bucket.claims[at];
        const isHere = claim?.traits === this && claim.pods.length === count;
        if (!isHere && at === bucket.first) bucket.first++;
        if (isHere && filter.passes(claim)) yield claim;
        else if (at === known) refused[count] = ++known;
      }
    }
  }
}
