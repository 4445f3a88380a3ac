import type { Lowered } from '../lower/fleet.js';
import { getPath, type Value } from '../values/value.js';

/** The controller's settings that change how it schedules. */
export interface Policies {
  readonly respectsPreferences: boolean;
  readonly strictMinValues: boolean;
}

/** A variable in `controller.env` comes last in the pod, so it wins. A version before `since` reads neither. */
function setting({ controller, version }: Lowered, name: string, variable: string, since: number): Value | undefined {
  if (version.minor < since) return undefined;
  const env = getPath(controller.value, ['controller', 'env']);
  const entry = Array.isArray(env) ? env.findLast((each) => getPath(each, ['name']) === variable) : undefined;
  return getPath(entry, ['value']) ?? getPath(controller.value, ['settings', name]);
}

export function policiesOf(lowered: Lowered): Policies {
  return {
    respectsPreferences: setting(lowered, 'preferencePolicy', 'PREFERENCE_POLICY', 4) !== 'Ignore',
    strictMinValues: setting(lowered, 'minValuesPolicy', 'MIN_VALUES_POLICY', 6) !== 'BestEffort',
  };
}
