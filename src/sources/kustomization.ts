// What a kustomization names, read without Kustomize.

import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { isFolder } from '../base/files/read.js';
import { isMap, type Value } from '../base/tree.js';
import { readFirstMap } from './manifests.js';
import { KUSTOMIZATION_NAMES } from './plain.js';
import { textOf } from './tree.js';

export interface Kustomization {
  readonly file: string;
  readonly isComponent: boolean;
  /** Its resources and bases. One that is a folder stands as the folder's kustomization file. */
  readonly resources: readonly string[];
  /** Every other file or kustomization that it names: components, patches, transformers. */
  readonly modifiers: readonly string[];
  /** Whether it can change a Karpenter object, or only lists them. */
  readonly transforms: boolean;
  readonly hasCharts: boolean;
  /** The first thing that Kustomize would have to download. */
  readonly remote: string | undefined;
}

const LISTS = ['resources', 'bases'];
const PLUGINS = ['transformers', 'generators', 'validators'];
const INERT = [
  ...LISTS,
  'apiVersion',
  'kind',
  'metadata',
  'namespace',
  'images',
  'replicas',
  'configMapGenerator',
  'secretGenerator',
  'generatorOptions',
  'sortOptions',
  'helmCharts',
  'helmGlobals',
];
/** The keys whose texts Kustomize loads as files or folders. */
const LOADED = [
  ...LISTS,
  ...PLUGINS,
  'components',
  'patchesStrategicMerge',
  'path',
  'files',
  'envs',
  'env',
  'crds',
  'configurations',
];
const REMOTE = /:\/\/|^git[@:]|^[\w.-]+@[\w.-]+:|^github\.com[/:]|\?(ref|version)=/i;

function loadedBy(value: Value | undefined, key = ''): string[] {
  if (typeof value === 'string') return LOADED.includes(key) ? [value] : [];
  if (Array.isArray(value)) return value.flatMap((item) => loadedBy(item, key));
  return isMap(value) ? Object.entries(value).flatMap(([name, item]) => loadedBy(item, name)) : [];
}

export function isKustomization(file: string): boolean {
  return KUSTOMIZATION_NAMES.some((name) => join(dirname(file), name) === file);
}

function target(file: string, entry: string): string {
  const path = resolve(dirname(file), entry);
  return (isFolder(path) ? KUSTOMIZATION_NAMES.map((name) => join(path, name)).find(existsSync) : undefined) ?? path;
}

export function readKustomization(file: string): Kustomization {
  const written = readFirstMap(file)?.value;
  const under = (keys: readonly string[]): string[] => keys.flatMap((key) => loadedBy(written?.[key], key));
  const entries = loadedBy(written).filter((entry) => !entry.includes('\n'));
  const local = (some: readonly string[]): string[] =>
    some.filter((entry) => !REMOTE.test(entry)).map((entry) => target(file, entry));
  const resources = local(under(LISTS));
  // The configuration of a plugin can name files too.
  const plugins = under(PLUGINS).map((entry) => (entry.includes('\n') ? entry : textOf(target(file, entry))));
  const isEmpty = (value: Value): boolean => value === null || (Array.isArray(value) && value.length === 0);
  return {
    file,
    isComponent: written?.kind === 'Component',
    resources,
    modifiers: local(entries).filter((path) => !resources.includes(path)),
    transforms: !written || Object.entries(written).some(([key, value]) => !INERT.includes(key) && !isEmpty(value)),
    hasCharts: Array.isArray(written?.helmCharts) && written.helmCharts.length > 0,
    remote: entries.find((entry) => REMOTE.test(entry)) ?? /\S*:\/\/\S*/.exec(plugins.join('\n'))?.[0],
  };
}
