import { getPath } from '../../base/tree.js';
import { holdsUnknown } from '../../base/unknown.js';
import type { Catalog } from '../../catalog/catalog.js';
import type { FleetLaunch } from '../../catalog/reach.js';
import {
  controllerSettings,
  envValue,
  nodeSettings,
  autoModeSettings,
  type NodeSettings,
} from '../../catalog/settings.js';
import { loadCatalog, loadPrices } from '../../catalog/store.js';
import { isAutoModePool } from '../../karpenter/auto-mode.js';
import { has } from '../../karpenter/features.js';
import type { Config } from '../config/config.js';
import type { LoweringContext, Fleet } from './fleet.js';
import { installsController } from './wiring.js';

const catalogs = new WeakMap<Config, Catalog>();

/** The table saved for the config's region, or else the shipped one. It is read once for each config. */
export function catalogOf(config: Config): Catalog {
  let catalog = catalogs.get(config);
  if (!catalog) catalogs.set(config, (catalog = loadCatalog(config.folder, config.region)));
  return catalog;
}

/** karpctl switches the gate on for an overlay, unless the user has set it. In another's controller it may be on. */
function readsOverlays({ config, version, controller }: LoweringContext): boolean {
  if (!has(version, 'nodeOverlays')) return false;
  if (config.form !== 'module' || config.terraform.controller === false) return true;
  const gates = envValue(getPath(controller.value, ['controller', 'env']), 'FEATURE_GATES');
  const setting = gates ?? getPath(controller.value, ['settings', 'featureGates', 'nodeOverlay']);
  if (setting === undefined) return installsController(config);
  return (
    holdsUnknown(setting) ||
    setting === true ||
    (typeof setting === 'string' && /(^|\bNodeOverlay=)true\b/i.test(setting))
  );
}

export function launchOf(fleet: Fleet, context: LoweringContext): FleetLaunch {
  const { config, version, controller } = context;
  const overlays = fleet.extras.map(({ value }) => value).filter(({ kind }) => kind === 'NodeOverlay');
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
    readsOverlays: readsOverlays(context),
    overlays: readsOverlays(context) ? overlays : [],
    prices: (region) => loadPrices(catalogOf(config), config.region ?? region),
    settingsOf,
    settingsFor,
  };
}
