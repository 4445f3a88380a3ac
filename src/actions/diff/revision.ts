import { existsSync } from 'node:fs';
import { relative } from 'node:path';
import { failure } from '../../base/diagnostics/diagnostic.js';
import type { Located, Site } from '../../base/diagnostics/origin.js';
import { displayPath, isFolder } from '../../base/files/read.js';
import type { CompileOptions } from '../../compiler/compile.js';
import { findConfig } from '../../compiler/config/find.js';
import { codes } from '../../sources/codes.js';
import { realPath, withRevision, withSlashes, type Revision } from '../../sources/revision.js';
import { readInput, type Input } from './input.js';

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

/** The same options, with the files that they name taken from the revision. */
function inRevision(options: CompileOptions, { relocate, folder }: Revision): CompileOptions {
  const moved = (path: string): string => (path === '-' ? path : withSlashes(relative('.', relocate(path))) || '.');
  const unnamed = (): string | undefined => (isFolder(folder) && findConfig(folder) ? folder : undefined);
  return {
    ...options,
    config: options.config === undefined ? unnamed() : moved(options.config),
    relocate,
    values: options.values?.map(moved),
    varFiles: options.varFiles?.map(moved),
    setFile: options.setFile?.map((flag) => flag.replace(/(?<!\\)=([^,]+)/g, (_, path: string) => `=${moved(path)}`)),
  };
}

/** Reads the same input as `options` name, with every file as it is in a Git revision. */
export function readRevision(name: string, options: CompileOptions): Promise<Input> {
  const path = realPath(options.config ?? '.');
  return withRevision(name, path, async (revision) => {
    checkPresent(path, revision.relocate(path), name);
    return renamed(await readInput(inRevision(options, revision)), revision.rename);
  });
}
