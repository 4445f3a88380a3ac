import { envValue } from '../../catalog/settings.js';
import type { Lowered } from '../../compiler/lower/fleet.js';
import { getPath, type Value } from '../../base/tree.js';
import { has, type Feature } from '../../karpenter/features.js';

/** The controller's settings that change how it schedules. */
export interface Policies {
  readonly respectsPreferences: boolean;
  readonly strictMinValues: boolean;
}

/** A version without the feature reads neither the setting nor its variable. */
function setting({ controller, version }: Lowered, name: Feature, variable: string): Value | undefined {
  if (!has(version, name)) return undefined;
  const env = getPath(controller.value, ['controller', 'env']);
  return envValue(env, variable) ?? getPath(controller.value, ['settings', name]);
}

export function policiesOf(lowered: Lowered): Policies {
  return {
    respectsPreferences: setting(lowered, 'preferencePolicy', 'PREFERENCE_POLICY') !== 'Ignore',
    strictMinValues: setting(lowered, 'minValuesPolicy', 'MIN_VALUES_POLICY') !== 'BestEffort',
  };
}
