import { existsSync } from 'node:fs';
import { relative } from 'node:path';
import { failure } from '../../base/diagnostics/diagnostic.js';
import type { Located } from '../../base/diagnostics/origin.js';
import { displayPath, isFolder } from '../../base/files/read.js';
import type { CompileOptions } from '../../compiler/compile.js';
import { findConfig } from '../../compiler/config/find.js';
import { codes } from '../../sources/codes.js';
import type { Found } from '../../sources/find.js';
import { withSlashes, type Revision } from '../../sources/revision.js';
import { readInput, type Input } from './input.js';

function renaming({ rename }: Revision): <T>(located: Located<T>) => Located<T> {
  return ({ value, locate }) => ({ value, locate: (path, part) => rename(locate(path, part)) });
}

export function renamedSources(found: Found, revision: Revision): Found {
  const one = renaming(revision);
  const sources = found.sources.map(({ documents, controller, ...source }) => ({
    ...source,
    documents: documents.map(one),
    controller: controller && {
      version: controller.version && one(controller.version),
      values: controller.values && one(controller.values),
    },
  }));
  return { ...found, sources };
}

function renamed(input: Input, revision: Revision): Input {
  const one = renaming(revision);
  const { nodePools, nodeClasses, extras, controller, settings } = input.side;
  return {
    ...input,
    workloads: input.workloads?.map(one),
    side: {
      ...input.side,
      nodePools: nodePools.map(one),
      nodeClasses: nodeClasses.map(one),
      extras: extras?.map(one),
      controller: controller && one(controller),
      settings: settings && one(settings),
    },
  };
}

/** A config that is missing may only have moved, so it never counts as a cluster without pools. */
export function checkPresent(path: string, { name: revision, relocate }: Revision): void {
  const copy = relocate(path);
  const wasConfig = (): boolean =>
    !isFolder(path) || findConfig(path)?.syntax !== 'yaml' || findConfig(copy) !== undefined;
  if (existsSync(copy) && wasConfig()) return;
  throw failure(codes.git, {
    message: `The commit "${revision}" has no config at ${displayPath(path)}.`,
    fix: 'If the config has moved, check that commit out elsewhere and name both sides: karpctl diff OLD NEW.',
  });
}

/** The same options, with the files that they name taken from the revision. */
export function inRevision<T extends CompileOptions>(options: T, { relocate, folder }: Revision): T {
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
export function readRevision(revision: Revision, options: CompileOptions): Promise<Input> {
  return revision.reading(async () => renamed(await readInput(inRevision(options, revision)), revision));
}
