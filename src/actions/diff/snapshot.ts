// `--snapshot`: holds a comparison against a cluster's nodes, and rehearses it there.

import type { Environment, FleetImpact, ImpactOptions, PoolImpact, Side } from '../../analysis/impact/types.js';
import { claimsOf, withRehearsal } from '../../analysis/rehearse/impact.js';
import type { Lowered } from '../../compiler/lower/fleet.js';
import type { ClusterState } from '../../karpenter/cluster-state.js';
import type { ClusterInventory } from '../../karpenter/cluster/inventory.js';
import { readSnapshot } from '../../sources/snapshot.js';
import { checkSameCluster, controllerVersionOf, redactorOf } from '../cluster/open.js';
import { liveObjects, staged, withoutConfig } from '../cluster/staging.js';
import { misuse } from '../codes.js';
import type { DiffOptions } from '../options.js';

/** The options as they are passed down, with the snapshot that they name. */
export interface StagedOptions extends DiffOptions {
  readonly stage?: SnapshotStage | undefined;
}

interface Compared {
  /** The new side. */
  readonly side: Side;
  readonly lowered?: Lowered | undefined;
  readonly environment?: Environment | undefined;
}

/** A diff may compare many clusters. Each comparison offers itself, and the one of the snapshot's cluster is rehearsed. */
export class SnapshotStage {
  private readonly inventory: ClusterInventory;
  private readonly state: ClusterState;
  private readonly now: Date;
  private readonly offered: Compared[] = [];

  constructor(paths: readonly string[]) {
    ({ inventory: this.inventory, state: this.state } = readSnapshot(paths));
    this.now = new Date();
    if (this.state.nodes) return;
    throw misuse(
      'The snapshot holds no Node or NodeClaim, so there is nothing to rehearse on.',
      'Save one with "karpctl snapshot".',
    );
  }

  /** What the comparison needs to count nodes, if it is of this cluster. */
  offer(compared: Compared): Pick<ImpactOptions, 'nodeClaims' | 'now'> {
    this.offered.push(compared);
    return this.isOwn(compared) ? { nodeClaims: claimsOf(this.state), now: this.now } : {};
  }

  async rehearse(impact: FleetImpact): Promise<FleetImpact> {
    const [own, second] = this.offered.filter((each) => this.isOwn(each));
    if (second) {
      throw misuse(
        'This diff covers several clusters, and karpctl cannot tell which one the snapshot was taken from.',
        "Choose one with --env, or name that cluster's folder.",
      );
    }
    if (!own) checkSameCluster(this.inventory, this.offered[0]?.side.cluster?.name);
    if (!own) return impact;
    const { side, environment = null } = own;
    const source = impact.pools.find(({ claims }) => claims)?.source;
    const isOwn = (pool: PoolImpact): boolean =>
      this.offered.length === 1 || ((pool.environment ?? null) === environment && pool.source === source);
    const pools = impact.pools.filter(isOwn);
    const compared = new Set(pools.map(({ name }) => name));
    const others = liveObjects(this.state).filter(
      ({ value }) => value.kind !== 'NodePool' || !compared.has(value.metadata.name),
    );
    const base = own.lowered ?? (await withoutConfig(side.version ?? controllerVersionOf(this.inventory)));
    const lowered = { ...base, fleet: { ...base.fleet, extras: side.extras ?? [] } };
    const redactor = redactorOf(own.lowered);
    const config = staged(lowered, [...side.nodePools, ...side.nodeClasses, ...others]);
    const rehearsed = withRehearsal({ ...impact, pools }, config, this.state, {
      now: this.now,
      hide: (text) => redactor.hide(text),
    });
    const snapshot = { takenAt: this.state.takenAt, ignore: lowered.config.ignore };
    return { ...impact, snapshot, pools: [...rehearsed.pools, ...impact.pools.filter((pool) => !isOwn(pool))] };
  }

  private isOwn({ side }: Compared): boolean {
    const name = this.inventory.cluster?.name;
    return !name || side.cluster?.name === undefined || side.cluster.name === name;
  }
}
