// The one step that finds the sources under a path.

import { existsSync, statSync } from 'node:fs';
import { relative } from 'node:path';
import { reportTo, type Diagnostic } from '../base/diagnostics/diagnostic.js';
import { isFolder } from '../base/files/read.js';
import { withoutAlpha } from './alpha.js';
import { chartForm } from './chart.js';
import { configForm } from './configs.js';
import { foreignForm } from './foreign.js';
import type { Form, Source, SourceOptions, Unread } from './form.js';
import { gitOpsForm } from './gitops.js';
import { clusterVersionsIn } from './kubernetes-version.js';
import { kustomizeForm } from './kustomize.js';
import { concernsNodes, plainForm, readManifestFile } from './plain.js';
import { inputsOfUnread, settersOf } from './setters.js';
import { terraformForm } from './terraform.js';
import { readTree } from './tree.js';

/** A form that includes files comes before the form that would take them alone. */
const FORMS: readonly Form[] = [
  configForm,
  terraformForm,
  gitOpsForm,
  chartForm,
  kustomizeForm,
  plainForm,
  foreignForm,
];

export interface Found {
  /** The absolute folder that was searched, or that of the file. */
  readonly root: string;
  /** Present where one file was named, or `-`. */
  readonly file?: string | undefined;
  readonly sources: readonly Source[];
  readonly unread: readonly Unread[];
  /** Folders that could not be listed. */
  readonly diagnostics: readonly Diagnostic[];
}

/** Standard input can only be manifests. */
function readStream(options: SourceOptions): Found {
  const { documents, warnings, unread } = readManifestFile('-', options, true);
  const sources = unread ? [] : [{ path: '-', documents, diagnostics: warnings, isPlain: true }];
  return { root: process.cwd(), file: '-', sources, unread: unread ? [unread] : [], diagnostics: [] };
}

/** Finds what a file, a folder or standard input (`-`) holds of Karpenter, and what of that cannot be read. */
export async function findSources(path: string, options: SourceOptions): Promise<Found> {
  if (path === '-') return readStream(options);
  const diagnostics: Diagnostic[] = [];
  const tree = readTree(path, reportTo(diagnostics), options.isShallow);
  const accounted = new Set<string>();
  const sources: Source[] = [];
  const unread: Unread[] = [];
  for (const form of isFolder(path) || isRegular(path) ? FORMS : [plainForm]) {
    const result = await form(tree, { ...options, accounted });
    sources.push(...result.sources);
    unread.push(...result.unread, ...(result.doubts ?? []));
    for (const file of [...result.accounted, ...result.unread.map(({ file }) => file)]) accounted.add(file);
  }
  if (options.findsSetters) {
    const doubts = [...settersOf(tree, sources), ...inputsOfUnread(tree, unread)];
    unread.push(...doubts.filter(({ file }) => !accounted.has(file)), ...clusterVersionsIn(tree, sources));
  }
  const alpha = withoutAlpha(sources);
  return {
    root: tree.root,
    file: tree.isFile ? tree.files[0] : undefined,
    sources: alpha.sources,
    unread: [...unread, ...alpha.unread],
    diagnostics,
  };
}

/** A pipe can be read only once, so no form may look at it first. */
function isRegular(path: string): boolean {
  return existsSync(path) && statSync(path).isFile();
}

/** An assumed source counts only where its path installs no pool or class as it stands, in any of the revisions. */
export function withoutAssumed(found: Found, revisions: readonly Found[] = [found]): Found {
  const real = revisions.flatMap(({ root, sources }) =>
    sources.flatMap(({ path, documents, isAssumed }) =>
      !isAssumed && documents.some(concernsNodes) ? relative(root, path) : [],
    ),
  );
  const counts = ({ path, isAssumed }: Source): boolean => !isAssumed || !real.includes(relative(found.root, path));
  return { ...found, sources: found.sources.filter(counts) };
}

/** What was found, but for some paths. */
export function without(found: Found, isLeftOut: (path: string) => boolean): Found {
  return {
    ...found,
    sources: found.sources.filter(({ path }) => !isLeftOut(path)),
    unread: found.unread.filter(({ file }) => !isLeftOut(file)),
  };
}
