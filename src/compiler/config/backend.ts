// The `{{name}}`s in a backend's settings, with which one line serves every environment.

import type { Report } from '../../base/diagnostics/diagnostic.js';
import type { Locate } from '../../base/diagnostics/origin.js';
import type { Path } from '../../base/diagnostics/path.js';
import { closest } from '../../base/diagnostics/wording.js';
import { getPath, isMap, type Value, type ValueMap } from '../../base/tree.js';
import { codes } from './codes.js';

export const BACKEND = ['terraform', 'backend'];

const PLACEHOLDER = /\{\{\s*([A-Za-z_][\w.-]*)\s*\}\}/g;

const HOW_TO_SET = new Map([
  ['env', 'Choose an environment with --env or --all-envs, or give the base config a value: vars: {env: NAME}'],
  ['name', 'Add "name" to the config.'],
  ['region', 'Add "region" to the config. AWS_REGION does not count, since the state must not move with the shell.'],
]);

/** The config's backend, with each placeholder filled from the variables. */
export function filledBackend<T>(backend: T, vars: ValueMap, locate: Locate, report: Report): T {
  function valueOf(written: string, name: string, path: Path): string {
    const value = getPath(vars, [name]) ?? getPath(vars, name.split('.'));
    if (value != null && typeof value !== 'object') return String(value);
    const guess = closest(name, [...HOW_TO_SET.keys(), ...Object.keys(vars)]);
    const typo = guess === undefined || guess === name ? undefined : `Did you mean {{${guess}}}?`;
    const fix = HOW_TO_SET.get(name) ?? typo;
    const message = `The backend uses {{${name}}}, which ${value == null ? 'has no value' : 'is a list or a map'}`;
    report(codes.backendVariable, {
      ...locate(path),
      ...(fix === undefined
        ? { severity: 'warning', message: `${message}, so it stays as it is.`, fix: 'Give it text under "vars".' }
        : { message: `${message}.`, fix }),
    });
    return written;
  }

  function fill(value: Value, path: Path): Value {
    if (typeof value === 'string')
      return value.replace(PLACEHOLDER, (written, name: string) => valueOf(written, name, path));
    if (Array.isArray(value)) return value.map((item, index) => fill(item, [...path, index]));
    if (!isMap(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, fill(item, [...path, key])]));
  }
  return fill(backend as Value, BACKEND) as T;
}
