import type { Catalog } from '../../catalog/catalog.js';
import { controllerSettings, nodeSettings, type NodeSettings } from '../../catalog/settings.js';
import { loadCatalog } from '../../catalog/store.js';
import type { Config } from '../config/config.js';
import type { EC2NodeClassSpec, NodePool } from '../../karpenter/types.js';
import type { LoweringContext, Fleet } from './fleet.js';

/** What the catalog needs to know of a fleet to say what its pools launch. */
export interface FleetLaunch {
  readonly catalog: Catalog;
  /** The settings of a pool's class. Pools of one class get the same object. */
  readonly settingsOf: (pool: NodePool) => NodeSettings;
  /** The settings that any class would have under this fleet's controller. */
  readonly settingsFor: (spec: Partial<EC2NodeClassSpec> | undefined) => NodeSettings;
}

const catalogs = new WeakMap<Config, Catalog>();

/** The table saved for the config's region, or else the shipped one. It is read once for each config. */
export function catalogOf(config: Config): Catalog {
  let catalog = catalogs.get(config);
  if (!catalog) catalogs.set(config, (catalog = loadCatalog(config.folder, config.region)));
  return catalog;
}

export function launchOf(fleet: Fleet, { config, version, controller }: LoweringContext): FleetLaunch {
  const shared = { minor: version.minor, ...controllerSettings(fleet.controllerValues, controller.value) };
  const strategies = new Map(fleet.placementGroups.map(({ name, strategy }) => [name, strategy]));
  const settingsFor: FleetLaunch['settingsFor'] = (spec) =>
    nodeSettings(spec, { ...shared, placementStrategy: strategies.get(spec?.placementGroupSelector?.name ?? '') });
  const byClass = new Map(fleet.nodeClasses.map(({ value }) => [value.metadata.name, settingsFor(value.spec)]));
  const classless = settingsFor(undefined);
  return {
    catalog: catalogOf(config),
    settingsOf: (pool) => byClass.get(pool.spec.template.spec.nodeClassRef.name) ?? classless,
    settingsFor,
  };
}
