import { join } from 'node:path';
import { OUTPUT_NAME } from '../base/files/output-folder.js';
import { attempt, type Report } from '../base/diagnostics/diagnostic.js';
import { locateUnder, type Located, type Site } from '../base/diagnostics/origin.js';
import type { Path } from '../base/diagnostics/path.js';
import { readFolder, readSource, isFolder } from '../base/files/read.js';
import { getPath, isMap, type Value, type ValueMap } from '../base/tree.js';
import { readYaml } from '../formats/helm-values/yaml/read.js';
import { ignore } from './tree.js';

const SKIPPED = ['node_modules', OUTPUT_NAME];

/** The YAML and JSON files below a folder, without hidden ones, an earlier render and the Go templates of a chart. */
export function filesIn(folder: string, report: Report, namedAt?: Site): string[] {
  const entries = attempt(report, () => readFolder(folder, namedAt)) ?? [];
  const isChart = entries.some(({ name }) => name === 'Chart.yaml');
  return entries.flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.name.startsWith('.') || SKIPPED.includes(entry.name) || (isChart && entry.name === 'templates'))
      return [];
    if (entry.isDirectory()) return filesIn(path, report, namedAt);
    return /\.(ya?ml|json)$/i.test(entry.name) ? [path] : [];
  });
}

/** A document's objects: itself, or the items of a list such as `kubectl get -o yaml` prints. */
export function objectsIn({ value, locate }: Located<Value>): Located<ValueMap>[] {
  const within = (items: Value[], ...prefix: string[]): Located<ValueMap>[] =>
    items.flatMap((item, index) => {
      const inItem = locateUnder(locate, [...prefix, index]);
      return objectsIn({ value: item, locate: (path, part) => ({ ...inItem(path, part), path }) });
    });
  if (Array.isArray(value)) return within(value);
  if (!isMap(value)) return [];
  const { apiVersion = null, kind, items } = value;
  if (typeof kind !== 'string' || !kind.endsWith('List') || !Array.isArray(items)) return [{ value, locate }];
  // The items of a typed list, such as a NodePoolList, need not repeat their kind.
  const typed = (item: Value): Value =>
    isMap(item) && !item.kind && !item.apiVersion ? { ...item, apiVersion, kind: kind.slice(0, -'List'.length) } : item;
  return within(items.map(typed), 'items');
}

/** Reads the documents of files, folders and standard input (`-`), of whatever kind. */
export function readManifests(paths: readonly string[], report: Report, namedAt?: Site): Located<ValueMap>[] {
  return paths
    .flatMap((path) => (isFolder(path) ? filesIn(path, report, namedAt) : [path]))
    .flatMap(
      (path) => attempt(report, () => readYaml(readSource(path, namedAt), { report, exactIntegers: true })) ?? [],
    )
    .flatMap(objectsIn);
}

/** The first document of a file that describes others, such as Chart.yaml. Nothing where it is absent or broken. */
export function readFirstMap(path: string): Located<ValueMap> | undefined {
  const [first] = attempt(ignore, () => readYaml(readSource(path))) ?? [];
  return first && isMap(first.value) ? { value: first.value, locate: first.locate } : undefined;
}

/** The text at a path. A bare `1.10` is given as it was typed. */
export function textAt({ value, locate }: Located<ValueMap>, path: Path): Located<string> | undefined {
  const found = getPath(value, path);
  const text = typeof found === 'number' ? (locate(path).origin?.spelling ?? String(found)) : found;
  return typeof text === 'string' ? { value: text, locate: locateUnder(locate, path) } : undefined;
}
