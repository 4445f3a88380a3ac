import type { Located } from '../../../base/diagnostics/origin.js';
import { startsWith, type Path } from '../../../base/diagnostics/path.js';
import type { MapLayer } from '../../../formats/helm-values/layer.js';
import { getPath, isMap, setKey, withPath, type Value, type ValueMap } from '../../../base/tree.js';
import { ENTRY_KINDS, LOWERED_KEYS, objectPath, type EntryKind } from '../../../karpenter/fields.js';
import type { Document } from '../../../karpenter/document.js';
import { SETTING_KIND } from './identify.js';
import { authoredMetadata } from './metadata.js';

/** Drops the maps on the way to `path` that moving a key out has emptied. */
function without(spec: ValueMap, path: Path): ValueMap {
  const rest = withPath(spec, path, undefined);
  const parent = getPath(rest, path.slice(0, -1));
  return path.length > 1 && isMap(parent) && Object.keys(parent).length === 0 ? without(rest, path.slice(0, -1)) : rest;
}

/** Spreads a `spec` over an entry's ordinary keys, wherever `fits` allows. The rest stays under `spec`. */
export function spreadSpec(kind: EntryKind, spec: ValueMap, fits: (key: string, value: Value) => boolean): ValueMap {
  const entry: ValueMap = {};
  let rest = spec;
  const lowered = LOWERED_KEYS[kind.section].map((key): [string, Path] => [key, [key]]);
  for (const [key, path] of [...kind.fields, ...lowered]) {
    const value = getPath(spec, path);
    if (value === undefined || !fits(key, value)) continue;
    entry[key] = value;
    rest = without(rest, path);
  }
  return Object.keys(rest).length > 0 ? { ...entry, spec: rest } : entry;
}

interface Placed {
  readonly at: readonly [section: string, name: string];
  readonly value: Value;
  readonly documentPath: (path: Path) => Path;
}

function place({ value: document }: Document): Placed {
  const { name, namespace, ...metadata } = authoredMetadata(document.metadata);
  const spec = document.spec as ValueMap;
  const entryKind = ENTRY_KINDS.find(
    ({ kind, apiVersion }) => kind === document.kind && apiVersion === document.apiVersion,
  );
  if (entryKind) {
    const value = { metadata, ...spreadSpec(entryKind, spec, () => true) };
    return {
      at: [entryKind.section, document.metadata.name],
      value,
      documentPath: (path) => objectPath(entryKind, path),
    };
  }
  if (document.kind === SETTING_KIND) {
    const documentPath = (path: Path): Path => (path.length > 0 ? ['spec', ...path] : ['metadata', 'name']);
    return { at: ['instanceTypeSettings', document.metadata.name], value: spec, documentPath };
  }
  const { apiVersion, kind } = document;
  const value = { apiVersion, kind, metadata: authoredMetadata(document.metadata), spec };
  return { at: ['extraObjects', `${kind}-${document.metadata.name}`], value, documentPath: (path) => path };
}

/** The documents as one layer of values, so that `values` and `set` can override them like any other. */
export function documentLayer(documents: readonly Document[]): MapLayer {
  const value: Record<string, ValueMap> = {};
  const sources = new Map<string, Placed & { document: Document }>();
  for (const document of documents) {
    const placed = place(document);
    const [section, name] = placed.at;
    setKey((value[section] ??= {}), name, placed.value);
    sources.set(`${section}/${name}`, { ...placed, document });
  }
  const values: Located<ValueMap> = {
    value,
    locate: (path, part) => {
      const source =
        sources.get(`${path[0]}/${path[1]}`) ?? [...sources.values()].find(({ at }) => startsWith(at, path));
      if (!source) return { path };
      return { ...source.document.locate(source.documentPath(path.slice(2)), path.length > 2 ? part : 'value'), path };
    },
  };
  return { kind: 'map', name: 'the documents under resources', values };
}
