import { attempt, failure, KarpctlError, type Report } from '../../base/diagnostics/diagnostic.js';
import type { Located, Origin } from '../../base/diagnostics/origin.js';
import { formatPath, type Path } from '../../base/diagnostics/path.js';
import { codes } from './codes.js';
import { inlineJson } from '../../base/json.js';
import type { SetLayer } from './layer.js';
import { getKey, getPath, isMap, type Value, type ValueMap } from '../../base/tree.js';
import { readFirstDocument } from './yaml/read.js';

const WHOLE_NAME = /^(?:[^\\[]|\\[^]|\[[^\\\]]*\])*$/;
const UNKNOWN: Origin = { kind: 'built-in', name: 'a set entry' };

/** A release's `set`, `set_list` and `set_sensitive`, in the order that Terraform's `helm_release` applies them. */
export function releaseSetLayers(release: Located<ValueMap>, report: Report): SetLayer[] {
  return ['set', 'set_list', 'set_sensitive'].flatMap((list) => {
    const entries = getKey(release.value, list);
    if (!Array.isArray(entries)) return [];
    return entries.flatMap((_, index) => attempt(report, () => entryLayer(release, [list, index])) ?? []);
  });
}

/** The provider joins an entry's name and value into one `--set` argument, and escapes nothing. */
function entryLayer(release: Located<ValueMap>, entry: Path): SetLayer {
  const name = textAt(release, [...entry, 'name']);
  const valuePath = [...entry, 'value'];
  const originOf = (path: Path): Origin => {
    const origin = release.locate(path).origin ?? UNKNOWN;
    return entry[0] === 'set_sensitive' ? { ...origin, sensitive: true } : origin;
  };
  const layer = {
    kind: 'set',
    provider: true,
    origin: originOf(valuePath),
    keyOrigin: originOf([...entry, 'name']),
  } as const;
  // A name that ends within an escape or an index would take the start of the secret for a key, and keys are printed.
  if (layer.origin.sensitive && !WHOLE_NAME.test(name)) {
    const fix = 'Close each "[", and write "\\\\" for a backslash.';
    throw failure(codes.setSyntax, { origin: layer.keyOrigin, message: 'This name is not a whole path.', fix });
  }
  const value = getPath(release.value, valuePath);
  if (Array.isArray(value)) {
    const items = value.flatMap((item, index) => (item === null ? [] : textAt(release, [...valuePath, index])));
    return { ...layer, syntax: 'typed', text: `${name}={${items.join(',')}}` };
  }
  const text = textAt(release, valuePath);
  const type = getPath(release.value, [...entry, 'type']);
  if (type !== 'literal') return { ...layer, syntax: type === 'string' ? 'string' : 'typed', text: `${name}=${text}` };
  return { ...layer, syntax: 'json', text: `${formatPath([name])}=${inlineJson(literal(name, text, layer.origin))}` };
}

/** Terraform hands the provider only text, so a bare YAML scalar counts as it was typed. Terraform's null is empty. */
function textAt(release: Located<ValueMap>, path: Path): string {
  const value = getPath(release.value, path);
  if (typeof value === 'string' || value === undefined) return value ?? '';
  const spelling = release.locate(path).origin?.spelling;
  if (value === null) return spelling ? 'null' : '';
  return spelling ?? inlineJson(value);
}

/** Unlike `--set-literal`, the provider's `literal` reads `name: value` as YAML, and never splits the name at dots. */
function literal(name: string, text: string, origin: Origin): Value {
  try {
    const value = readFirstDocument(`${name}: ${text}`, { originAt: () => origin }).document?.value ?? null;
    return isMap(value) ? (getKey(value, name) ?? null) : value;
  } catch (error) {
    if (!(error instanceof KarpctlError)) throw error;
    throw failure(codes.setSyntax, {
      origin,
      message: `Terraform's Helm provider reads a literal entry as the YAML "name: value", and this one is not valid YAML.`,
      fix: 'Put YAML quotes inside the value, or use the type "string" and write "\\," for a comma.',
    });
  }
}
