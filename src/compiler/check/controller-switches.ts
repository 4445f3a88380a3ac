import { getPath, type ValueMap } from '../../base/tree.js';
import { envValue } from '../../catalog/settings.js';
import type { Config } from '../config/config.js';

/** Each switch's place in the controller's values, and the variable through which the chart passes it on. */
const SWITCHES = {
  nodeRepair: { setting: 'featureGates.nodeRepair', variable: 'FEATURE_GATES' },
  spotToSpotConsolidation: { setting: 'featureGates.spotToSpotConsolidation', variable: 'FEATURE_GATES' },
  legacyNodeRepair: { setting: 'legacyNodeRepair', variable: 'LEGACY_NODE_REPAIR' },
  nodeClassCEL: { setting: 'awsFeatureGates.nodeClassCEL', variable: 'AWS_FEATURE_GATES' },
  draNVIDIAGPU: { setting: 'awsFeatureGates.draNVIDIAGPU', variable: 'AWS_FEATURE_GATES' },
} as const;

/** Whether the controller's values turn on a switch that is off by default. `controller.env` beats a setting. */
export function isSwitchedOn(values: ValueMap, name: keyof typeof SWITCHES): boolean {
  const { setting, variable } = SWITCHES[name];
  const own = envValue(getPath(values, ['controller', 'env']), variable);
  if (typeof own === 'string') return new RegExp(`(^|\\b${name}=)true\\b`, 'i').test(own);
  const value = getPath(values, ['settings', ...setting.split('.')]);
  return value === true || value === 'true';
}

/** Whether the config installs the controller, so that a switch which its values lack is surely off. */
export function knowsController({ form, terraform }: Config): boolean {
  return form === 'module' && terraform.controller !== false;
}

/** Whether the controller's values are in view: in a config that installs it, or in a release beside the manifests. */
export function seesControllerValues(config: Config): boolean {
  return knowsController(config) || (config.form === 'manifests' && config.layers.controller.length > 0);
}
