import type { Catalog } from '../../catalog/catalog.js';
import type { FleetLaunch } from '../../catalog/reach.js';
import { controllerSettings, nodeSettings, autoModeSettings, type NodeSettings } from '../../catalog/settings.js';
import { loadCatalog, loadPrices } from '../../catalog/store.js';
import { isAutoModePool } from '../../karpenter/auto-mode.js';
import type { Config } from '../config/config.js';
import type { LoweringContext, Fleet } from './fleet.js';

const catalogs = new WeakMap<Config, Catalog>();

/** The table saved for the config's region, or else the shipped one. It is read once for each config. */
export function catalogOf(config: Config): Catalog {
  let catalog = catalogs.get(config);
  if (!catalog) catalogs.set(config, (catalog = loadCatalog(config.folder, config.region)));
  return catalog;
}

export function launchOf(fleet: Fleet, { config, version, controller }: LoweringContext): FleetLaunch {
  const shared = { ...version, ...controllerSettings(fleet.controllerValues, controller.value) };
  const strategies = new Map(fleet.placementGroups.map(({ name, strategy }) => [name, strategy]));
  const settingsFor: FleetLaunch['settingsFor'] = (spec) =>
    nodeSettings(spec, { ...shared, placementStrategy: strategies.get(spec?.placementGroupSelector?.name ?? '') });
  const byClass = new Map(fleet.nodeClasses.map(({ value }) => [value.metadata.name, settingsFor(value.spec)]));
  const classless = settingsFor(undefined);
  const ofAutoMode = new Map<string, NodeSettings>();
  const settingsOf: FleetLaunch['settingsOf'] = (pool) => {
    const { name } = pool.spec.template.spec.nodeClassRef;
    if (!isAutoModePool(pool)) return byClass.get(name) ?? classless;
    const settings = ofAutoMode.get(name) ?? autoModeSettings(pool, fleet.extras);
    ofAutoMode.set(name, settings);
    return settings;
  };
  return {
    catalog: catalogOf(config),
    pools: fleet.nodePools.map(({ value }) => value),
    minor: version.minor,
    zones: config.zones,
    prices: (region) => loadPrices(catalogOf(config), config.region ?? region),
    settingsOf,
    settingsFor,
  };
}
