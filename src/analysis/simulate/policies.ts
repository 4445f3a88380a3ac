import { envValue } from '../../catalog/settings.js';
import type { Lowered } from '../../compiler/lower/fleet.js';
import { getPath, type Value } from '../../base/tree.js';

/** The controller's settings that change how it schedules. */
export interface Policies {
  readonly respectsPreferences: boolean;
  readonly strictMinValues: boolean;
}

/** A version before `since` reads neither the setting nor its variable. */
function setting({ controller, version }: Lowered, name: string, variable: string, since: number): Value | undefined {
  if (version.minor < since) return undefined;
  const env = getPath(controller.value, ['controller', 'env']);
  return envValue(env, variable) ?? getPath(controller.value, ['settings', name]);
}

export function policiesOf(lowered: Lowered): Policies {
  return {
    respectsPreferences: setting(lowered, 'preferencePolicy', 'PREFERENCE_POLICY', 4) !== 'Ignore',
    strictMinValues: setting(lowered, 'minValuesPolicy', 'MIN_VALUES_POLICY', 6) !== 'BestEffort',
  };
}
