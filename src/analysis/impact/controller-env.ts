// The controller's chart turns settings into environment variables, and an entry of `controller.env` wins over them.

import type { Path } from '../../base/diagnostics/path.js';
import { equal, getPath, withPath, type Value, type ValueMap } from '../../base/tree.js';
import type { Spot } from './differences.js';

export const CA_BUNDLE = ['settings', 'clusterCABundle'];
export const ENV_FROM = ['controller', 'envFrom'];
const ENV = ['controller', 'env'];

/** The variables that reach running nodes, each with its setting. */
const SETTINGS = {
  CLUSTER_CA_BUNDLE: CA_BUNDLE,
  CLUSTER_NAME: ['settings', 'clusterName'],
  AWS_REGION: undefined,
} as const satisfies Record<string, Path | undefined>;

function envOf(values: ValueMap): Value[] {
  const env = getPath(values, ENV);
  return Array.isArray(env) ? env : [];
}

/** Where a variable gets its value. A map is a `valueFrom`. */
export function variableIn(values: ValueMap, name: keyof typeof SETTINGS): Spot {
  const env = envOf(values);
  const index = env.findLastIndex((entry) => getPath(entry, ['name']) === name);
  const key = getPath(env[index], ['valueFrom']) ? 'valueFrom' : 'value';
  const path = index < 0 ? SETTINGS[name] : [...ENV, index, key];
  return { value: (path && getPath(values, path)) || undefined, path: path ?? ENV };
}

export function givenAt(values: ValueMap | undefined, path: Path): Value | undefined {
  const value = getPath(values, path);
  return value && !equal(value, []) ? value : undefined;
}

/** The part of the controller's values that can reach running nodes. `defaults` are its chart's. */
export function nodeFacing(values: ValueMap | undefined, defaults?: ValueMap): ValueMap {
  const part = [CA_BUNDLE, SETTINGS.CLUSTER_NAME, ENV, ENV_FROM].reduce<ValueMap>((result, path) => {
    const value = givenAt(values, path) ?? givenAt(defaults, path);
    return value === undefined ? result : withPath(result, path, value);
  }, {});
  const env = envOf(part).filter((entry) => Object.keys(SETTINGS).some((name) => name === getPath(entry, ['name'])));
  return withPath(part, ENV, env);
}
