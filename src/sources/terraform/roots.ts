// Picks the root modules that are worth evaluating, by a glance at their text.

import { dirname, join, resolve } from 'node:path';
import { attempt } from '../../base/diagnostics/diagnostic.js';
import { isFolder, readFolder } from '../../base/files/read.js';
import type { FileTree } from '../form.js';
import { holdsObjects } from '../signs.js';
import { glance, ignore, isWithin } from '../tree.js';

const INSTALLS = /^\s*resource\s+"?(?:kubectl_manifest|kubernetes_manifest|helm_release|local_file)\b/m;
const LOCAL_SOURCE = /\bsource\s*=\s*"(\.\.?[/\\][^"]*)"/g;
const PATH_UPWARDS = /"(?:\$\{path\.\w+\}\/|\.\/)?((?:\.\.\/)+[\w.@ /-]*)/g;
const COMMENT = /^\s*(?:#|\/\/).*|^\s*\/\*[^]*?\*\//gm;

export function withoutComments(text: string): string {
  return text.replace(COMMENT, '');
}

export function terraformFilesIn(folder: string): string[] {
  const entries = isFolder(folder) ? (attempt(ignore, () => readFolder(folder)) ?? []) : [];
  return entries.flatMap(({ name }) => (/^[^.].*\.tf$/.test(name) ? join(folder, name) : []));
}

/** What the text of a module's files shows. */
interface ModuleSigns {
  /** It applies manifests or installs a chart. */
  readonly installs: boolean;
  readonly mentions: boolean;
  readonly calls: readonly string[];
  /** The files and folders outside its own that it names. */
  readonly reaches: readonly string[];
}

function signsOf(folder: string, files: readonly string[]): ModuleSigns {
  const text = withoutComments(files.map((file) => glance(file) ?? '').join('\n'));
  const paths = (pattern: RegExp): string[] =>
    [...text.matchAll(pattern)].map(([, path = '']) => resolve(folder, path));
  const calls = paths(LOCAL_SOURCE);
  return {
    installs: INSTALLS.test(text),
    mentions: /karpenter|kubernetes-platform/i.test(text) || holdsObjects(text),
    calls,
    reaches: paths(PATH_UPWARDS).filter((path) => !calls.includes(path)),
  };
}

/** The modules in and around a tree. */
export class ModuleIndex {
  private readonly filesByFolder = new Map<string, string[]>();
  private readonly signs = new Map<string, ModuleSigns>();

  constructor(private readonly tree: FileTree) {
    for (const file of tree.files.filter((each) => each.endsWith('.tf'))) {
      const files = this.filesByFolder.get(dirname(file)) ?? [];
      this.filesByFolder.set(dirname(file), files);
      files.push(file);
    }
  }

  private signsOf(folder: string): ModuleSigns {
    const signs = this.signs.get(folder) ?? signsOf(folder, this.filesByFolder.get(folder) ?? terraformFilesIn(folder));
    this.signs.set(folder, signs);
    return signs;
  }

  /** A module, and all the local ones below it. */
  private family(folder: string): string[] {
    const family = new Set([folder]);
    for (const each of family) for (const called of this.signsOf(each).calls) family.add(called);
    return [...family];
  }

  /** Whether a module, or one that it calls, may hold something of Karpenter's. */
  mayHold(folder: string): boolean {
    return this.family(folder).some((each) => this.signsOf(each).installs || this.signsOf(each).mentions);
  }

  private concerns(root: string): boolean {
    const signs = this.family(root).map((each) => ({ folder: each, ...this.signsOf(each) }));
    if (signs.some(({ mentions }) => mentions)) return true;
    if (!signs.some(({ installs }) => installs)) return false;
    const places = signs.flatMap(({ folder, reaches }) => [folder, ...reaches]);
    return places.some(
      (place) => !isWithin(this.tree.root, place) || this.tree.candidates.some((file) => file.startsWith(place)),
    );
  }

  /** The folders that no other module calls, and that may have to do with Karpenter. */
  roots(): string[] {
    const folders = [...this.filesByFolder.keys()];
    const called = new Set(folders.flatMap((folder) => this.signsOf(folder).calls.filter((each) => each !== folder)));
    return folders.filter((folder) => !called.has(folder) && this.concerns(folder));
  }

  /** The `.tfvars` files at or below a root that Terraform loads only where a flag names them. */
  variableFiles(root: string): string[] {
    const ownerOf = (path: string): string =>
      path === root || this.filesByFolder.has(path) ? path : ownerOf(dirname(path));
    const isLoaded = (file: string): boolean =>
      dirname(file) === root && /[/\\](terraform|[^/\\]*\.auto)\.tfvars(\.json)?$/.test(file);
    return this.tree.files
      .filter((file) => /\.tfvars(\.json)?$/.test(file) && isWithin(root, file))
      .filter((file) => ownerOf(dirname(file)) === root && !isLoaded(file))
      .filter((file) => !/backend|example|sample/i.test(file.slice(root.length)));
  }
}
