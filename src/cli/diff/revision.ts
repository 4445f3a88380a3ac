import { existsSync, mkdirSync, realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import type { CompileOptions } from '../../compiler/compile.js';
import { findConfig } from '../../compiler/config/find.js';
import { failure, KarpctlError } from '../../base/diagnostics/diagnostic.js';
import type { Located, Site } from '../../base/diagnostics/origin.js';
import { displayPath, isFolder } from '../../base/files/read.js';
import { codes } from '../../sources/codes.js';
import { withCheckout, type Checkout } from '../../sources/git.js';
import { readInput, type Input } from './input.js';

function withSlashes(path: string): string {
  return path.split(sep).join('/');
}

/** A file that is a link stays one, since the revision may have it point elsewhere. */
function realPath(path: string): string {
  const absolute = resolve(path);
  if (isFolder(absolute)) return realpathSync(absolute);
  return existsSync(dirname(absolute)) ? join(realpathSync(dirname(absolute)), basename(absolute)) : absolute;
}

/** The same options, with the files that they name taken from the copy, as seen from `folder` in it. */
function inCopy(options: CompileOptions, { copyOf }: Checkout, folder: string): CompileOptions {
  const moved = (path: string): string =>
    path === '-' ? path : withSlashes(relative(folder, copyOf(realPath(path)) ?? resolve(path))) || '.';
  return {
    ...options,
    config: options.config === undefined ? undefined : moved(options.config),
    relocate: (path) => copyOf(realPath(path)) ?? path,
    values: options.values?.map(moved),
    varFiles: options.varFiles?.map(moved),
    setFile: options.setFile?.map((flag) => flag.replace(/(?<!\\)=([^,]+)/g, (_, path: string) => `=${moved(path)}`)),
  };
}

/** Names a file of the copy as Git would: `main:infra/pools.yaml`. */
function renamer(revision: string, { root }: Checkout, folder: string): <T extends Site>(site: T) => T {
  return (site) => {
    const { origin } = site;
    if (origin?.kind !== 'file') return site;
    const inside = relative(root, resolve(folder, origin.file.path));
    if (inside.split(sep)[0] === '..' || isAbsolute(inside)) return site;
    return { ...site, origin: { ...origin, file: { ...origin.file, path: `${revision}:${withSlashes(inside)}` } } };
  };
}

function renamed(input: Input, rename: (site: Site) => Site): Input {
  const one = <T>({ value, locate }: Located<T>): Located<T> => ({
    value,
    locate: (path, part) => rename(locate(path, part)),
  });
  const { nodePools, nodeClasses, extras, controller } = input.side;
  return {
    ...input,
    workloads: input.workloads?.map(one),
    side: {
      ...input.side,
      nodePools: nodePools.map(one),
      nodeClasses: nodeClasses.map(one),
      extras: extras?.map(one),
      controller: controller && one(controller),
    },
  };
}

/** A config that is missing may only have moved, so it never counts as a cluster without pools. */
function checkPresent(path: string, copy: string, revision: string): void {
  const wasConfig = (): boolean => !isFolder(path) || !findConfig(path) || findConfig(copy) !== undefined;
  if (existsSync(copy) && wasConfig()) return;
  throw failure(codes.git, {
    message: `The commit "${revision}" has no config at ${displayPath(path)}.`,
    fix: 'If the config has moved, check that commit out elsewhere and name both sides: karpctl diff OLD NEW.',
  });
}

/** Reads the same input as `options` name, with every file as it is in a Git revision. */
export async function readRevision(revision: string, options: CompileOptions): Promise<Input> {
  const path = realPath(options.config ?? '.');
  return withCheckout(isFolder(path) ? path : dirname(path), revision, async (checkout) => {
    checkPresent(path, checkout.copyOf(path) ?? path, revision);
    const workingFolder = process.cwd();
    const folder = checkout.copyOf(realpathSync(workingFolder)) ?? checkout.root;
    const moved = inCopy(options, checkout, folder);
    const rename = renamer(revision, checkout, folder);
    mkdirSync(folder, { recursive: true });
    // Messages name files relative to the working folder, so from here they read as the user's own.
    process.chdir(folder);
    try {
      return renamed(await readInput(moved), rename);
    } catch (error) {
      if (!(error instanceof KarpctlError)) throw error;
      throw new KarpctlError(
        error.diagnostics.map((each) =>
          each.origin?.kind === 'file' ? rename(each) : { ...each, message: `In "${revision}": ${each.message}` },
        ),
      );
    } finally {
      process.chdir(workingFolder);
    }
  });
}
