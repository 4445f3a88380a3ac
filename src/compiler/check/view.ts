import { watchingGaps } from '../../base/gaps.js';
import type { TypeSet } from '../../catalog/catalog.js';
import { matchTypes } from '../../catalog/match.js';
import type { FleetLaunch } from '../../catalog/reach.js';
import type { NodeSettings } from '../../catalog/settings.js';
import type { Located } from '../../base/diagnostics/origin.js';
import { isAutoModePool } from '../../karpenter/auto-mode.js';
import { poolRequirements, type Requirements } from '../../karpenter/requirements.js';
import type { EC2NodeClass, NodePool } from '../../karpenter/types.js';
import type { LoweringContext, Fleet } from '../lower/fleet.js';
import { launchOf } from '../lower/launch.js';
import { knowsTypes } from './unknowns.js';

/** What a pool can launch. */
export interface PoolLaunch {
  readonly requirements: Requirements;
  readonly settings: NodeSettings;
  /** The types that its requirements and its class allow. */
  readonly types: TypeSet;
}

/** What many rules ask of one fleet, worked out once. */
export interface FleetView extends FleetLaunch {
  readonly classOf: (pool: NodePool) => Located<EC2NodeClass> | undefined;
  /** Without the pools whose types depend on an unknown value. */
  readonly poolsOf: (nodeClass: EC2NodeClass) => readonly Located<NodePool>[];
  readonly launchOf: (pool: NodePool) => PoolLaunch;
}

/** Whether one view serves both fleets, as it does where no pass has changed a pool or a class. */
export function launchesAlike(a: Fleet, b: Fleet): boolean {
  const isSame = (list: readonly unknown[], other: readonly unknown[]): boolean =>
    list.length === other.length && list.every((each, index) => each === other[index]);
  return (
    a.controllerValues === b.controllerValues &&
    (['nodePools', 'nodeClasses', 'placementGroups'] as const).every((field) => isSame(a[field], b[field]))
  );
}

export function viewOf(fleet: Fleet, context: LoweringContext): FleetView {
  const launch = launchOf(fleet, context);
  const className = (pool: NodePool): string => (isAutoModePool(pool) ? '' : pool.spec.template.spec.nodeClassRef.name);
  const classes = new Map(fleet.nodeClasses.map((each) => [each.value.metadata.name, each]));
  const pools = new Map<string, Located<NodePool>[]>();
  for (const pool of fleet.nodePools.filter(({ value, written }) => !written || knowsTypes(value))) {
    const name = className(pool.value);
    if (!pools.get(name)?.push(pool)) pools.set(name, [pool]);
  }
  const launches = new Map<NodePool, PoolLaunch>();
  return {
    ...launch,
    classOf: (pool) => classes.get(className(pool)),
    poolsOf: ({ metadata }) => pools.get(metadata.name) ?? [],
    launchOf: (pool) => {
      let known = launches.get(pool);
      if (!known) {
        // A gap only ever leaves more types, so what follows from there being too few is certain.
        known = watchingGaps(() => {
          const requirements = poolRequirements(pool);
          const settings = launch.settingsOf(pool);
          return { requirements, settings, types: matchTypes(launch.catalog, requirements, settings) };
        });
        launches.set(pool, known);
      }
      return known;
    },
  };
}
