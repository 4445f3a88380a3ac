// The config's own maps of free keys are not Helm values, so YAML 1.1 must not change what was typed in them.

import type { Report } from '../../base/diagnostics/diagnostic.js';
import { locateUnder, type Located } from '../../base/diagnostics/origin.js';
import type { Path } from '../../base/diagnostics/path.js';
import { getKey, isMap, withPath, type Value, type ValueMap } from '../../base/tree.js';
import { codes } from './codes.js';

/** A map with each bare key as it was typed: `n`, not `false`. */
export function keysAsTyped<T>(
  { value, locate }: Located<Readonly<Record<string, T>>>,
  at: Path = [],
): [string, T, string][] {
  return Object.entries(value).map(([key, item]) => [locate([...at, key], 'key').origin?.spelling ?? key, item, key]);
}

function asTyped(value: Value, path: Path, source: Located<unknown>, report: Report): Value {
  if (Array.isArray(value)) return value.map((item, index) => asTyped(item, [...path, index], source, report));
  if (isMap(value)) {
    const entries = keysAsTyped({ value, locate: source.locate }, path);
    return Object.fromEntries(
      entries.map(([typed, item, key]) => [typed, asTyped(item, [...path, key], source, report)]),
    );
  }
  if (typeof value === 'string' || value === null) return value;
  const site = source.locate(path);
  const typed = site.origin?.spelling ?? String(value);
  if (typeof value !== 'boolean') return typed === String(value) ? value : typed;
  if (typed.toLowerCase() !== String(value)) {
    const message = `YAML reads ${typed} as the boolean ${value}, and a template prints it so.`;
    report(codes.booleanVariable, { ...site, message, fix: `Write ${value}, or "${typed}" in quotes for the text.` });
  }
  return value;
}

/** The config's `vars`, and over them those of `--var`, in which `a.b` reaches into a map. */
function ownVariables(vars: Located<ValueMap>, flags: Readonly<Record<string, string>>, report: Report): ValueMap {
  return Object.entries(flags).reduce(
    (all, [name, value]) => withPath(all, getKey(all, name) === undefined ? name.split('.') : [name], value),
    asTyped(vars.value, [], vars, report) as ValueMap,
  );
}

/** The variables of templates and of the backend: `env`, `name` and `region`, and over them the user's own. */
export function templateVariables(
  { value, locate }: Located<ValueMap>,
  {
    env,
    vars = {},
  }: { readonly env?: string | undefined; readonly vars?: Readonly<Record<string, string>> | undefined },
  report: Report,
): ValueMap {
  const known = Object.entries({ env, name: value.name, region: value.region }).filter(([, text]) => text != null);
  const written = { value: isMap(value.vars) ? value.vars : {}, locate: locateUnder(locate, ['vars']) };
  return { ...(Object.fromEntries(known) as ValueMap), ...ownVariables(written, vars, report) };
}
