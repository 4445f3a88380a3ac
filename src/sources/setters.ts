// An unknown value equals itself, which holds only while nothing that may fill it changes.

import { relative } from 'node:path';
import { listed } from '../base/diagnostics/wording.js';
import { unknownNames } from '../base/unknown.js';
import type { FileTree, Source, Unread } from './form.js';
import { concernsNodes } from './plain.js';
import { withSlashes } from './revision.js';
import { glance } from './tree.js';

const SCRIPT_ENDING = /\.(sh|bash|env|envrc|mk|tf|tfvars|properties)$|[/\\]Makefile$/;
/** Flux takes its variables from a Kustomization, a ConfigMap or a Secret. */
const FLUX_VARIABLES = /\bsubstitute:|kind: *(ConfigMap|Secret)\b|configMapGenerator:/;

/** The files that seem to give a value to a placeholder of the pools and classes. Only those lines of them count. */
export function settersOf({ files }: FileTree, sources: readonly Source[]): Unread[] {
  const objects = sources.flatMap(({ documents }) => documents.filter(concernsNodes).map(({ value }) => value));
  const names = unknownNames(objects).flatMap((name) => /^(\w+)(?::?[-=].*)?$/.exec(name)?.[1] ?? []);
  if (names.length === 0) return [];
  const lines = new RegExp(`^[ \\t-]*(?:export +)?["']?(${names.join('|')})["']? *[:?]?[:=].*`, 'gm');
  return files.flatMap((file) => {
    const isScript = SCRIPT_ENDING.test(file);
    const text = isScript || /\.ya?ml$/.test(file) ? (glance(file) ?? '') : '';
    const found = isScript || FLUX_VARIABLES.test(text) ? [...text.matchAll(lines)].map(([, name = '']) => name) : [];
    // Every object has these keys.
    const set = [...new Set(found)].filter((name) => isScript || !['name', 'namespace', 'kind'].includes(name));
    if (set.length === 0) return [];
    const reason = `It sets ${listed(set, 'and', 5)}, which the manifests hold as a placeholder. Fill in each side, and compare those.`;
    return { file, reason, onlyIfChanged: true, lines };
  });
}

const SETTINGS_ENDING = /\.(toml|ini|env|conf|cfg|properties|ya?ml|json|tfvars|hcl)$/i;

/** What a program or a template reads is not known, so beside one, any settings that are named for Karpenter may feed it. */
export function inputsOfUnread({ root, files }: FileTree, unread: readonly Unread[]): Unread[] {
  const opaque = unread.find(({ onlyIfChanged, errors, digest }) => !onlyIfChanged && !errors && digest === undefined);
  if (!opaque) return [];
  const reason = `It is named for Karpenter, and may be an input of ${withSlashes(relative(root, opaque.file))}, which was not read.`;
  const isNamed = (file: string): boolean => /karpenter|node[-_]?(pool|class)/i.test(file.slice(root.length));
  return files
    .filter((file) => SETTINGS_ENDING.test(file) && isNamed(file) && !/^["']?kind["']?:/m.test(glance(file) ?? ''))
    .map((file) => ({ file, reason, onlyIfChanged: true }));
}
