// What a new node of a pool has for pods. `validate` and the simulator both ask here.

import { cached } from '../base/cached.js';
import { getKey } from '../base/tree.js';
import { has } from '../karpenter/features.js';
import { RESOURCE } from '../karpenter/labels.js';
import { clash, type HostPort } from '../karpenter/pods/ports.js';
import { untolerated } from '../karpenter/pods/taints.js';
import { incompatibleLabels, poolRequirements } from '../karpenter/requirements.js';
import type { NodePool } from '../karpenter/types.js';
import type { Catalog, TypeSet } from './catalog.js';
import type { Demand } from './demand.js';
import type { InstanceType } from './instance-type.js';
import { matchTypes } from './match.js';
import { addedCapacity, overlaysOf, type Overlay } from './overlays.js';
import type { FleetLaunch } from './reach.js';
import { allocatable, capacity, type Resources } from './resources.js';
import type { NodeSettings } from './settings.js';

interface ChargedDaemon {
  readonly daemon: Demand;
  readonly types: TypeSet;
  readonly members: ReadonlySet<InstanceType>;
}

export class PoolRoom {
  readonly settings: NodeSettings;
  readonly overlays: readonly Overlay[];
  private readonly catalog: Catalog;
  private readonly allocatables = new Map<InstanceType, Resources>();
  private charged: ChargedDaemon[] | undefined;

  constructor(
    private readonly pool: NodePool,
    launch: FleetLaunch,
    private readonly allDaemons: readonly Demand[],
  ) {
    this.catalog = launch.catalog;
    this.settings = launch.settingsOf(pool);
    this.overlays = overlaysOf(launch.overlays, pool, this.catalog, this.settings);
  }

  /** What the pool's limits count. */
  capacity(type: InstanceType): Resources {
    return { ...capacity(type, this.settings), ...addedCapacity(this.overlays, type) };
  }

  /** What is unknown is infinite. Only a class tells how large the disk is. */
  allocatable(type: InstanceType): Resources {
    return cached(this.allocatables, type, () => ({
      ...allocatable(type, this.settings),
      ...(this.settings.family === undefined && { [RESOURCE.ephemeralStorage]: Infinity }),
      ...addedCapacity(this.overlays, type),
    }));
  }

  /** A DaemonSet counts whatever the node's zone: on each type that it could run on, or once on the whole pool. */
  get daemons(): readonly ChargedDaemon[] {
    const { pool, catalog, settings } = this;
    const typesOf = ({ terms, tolerations }: Demand): TypeSet => {
      if (untolerated(pool.spec.template.spec.taints, tolerations)) return 0n;
      const met = terms.filter((term) => incompatibleLabels(poolRequirements(pool), term, settings.minor).length === 0);
      if (!has(settings.minor, 'daemonsByType')) return met.length > 0 ? catalog.all : 0n;
      return met.reduce((set, term) => set | matchTypes(catalog, term, settings), 0n);
    };
    return (this.charged ??= this.allDaemons.flatMap((daemon) => {
      const types = typesOf(daemon);
      return types ? { daemon, types, members: new Set(catalog.list(types)) } : [];
    }));
  }

  /** The resources that a type must not be short of, even where no pod asks for them. */
  alwaysCounted(): Set<string> {
    return new Set(['cpu', 'memory', ...this.daemons.flatMap(({ daemon }) => [...daemon.requests.keys()])]);
  }

  /** What a type has of a resource once the DaemonSets run. */
  left(type: InstanceType, resource: string): number {
    return this.daemons.reduce(
      (room, { daemon, members }) => room - (members.has(type) ? (daemon.requests.get(resource) ?? 0) : 0),
      getKey(this.allocatable(type), resource) ?? 0,
    );
  }

  /** The types whose DaemonSets leave these ports free. */
  leavingFree(ports: readonly HostPort[]): TypeSet {
    let types = this.catalog.all;
    for (const each of ports.length > 0 ? this.daemons : []) if (clash(ports, each.daemon.ports)) types &= ~each.types;
    return types;
  }
}
