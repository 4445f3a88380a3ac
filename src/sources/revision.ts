// A Git revision's files are read from a copy, whose place must show in no message.

import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { KarpctlError, type Diagnostic } from '../base/diagnostics/diagnostic.js';
import type { Site } from '../base/diagnostics/origin.js';
import { isFolder } from '../base/files/read.js';
import { codes } from './codes.js';
import { withCheckout, type Checkout } from './git.js';

/** A revision of the repository, for as long as its copy lasts. */
export interface Revision {
  /** As the user wrote it. */
  readonly name: string;
  /** The root of the work tree. */
  readonly top: string;
  /** Runs `work`, whose errors then name the revision. */
  readonly reading: <T>(work: () => Promise<T>) => Promise<T>;
  /** Where the copy has a path of the work tree. Any other path stays as it is. */
  readonly relocate: (path: string) => string;
  /** The copy of the working folder. */
  readonly folder: string;
  /** Names a file of the copy as Git would: `main:infra/pools.yaml`. */
  readonly rename: <T extends Site>(site: T) => T;
}

export function withSlashes(path: string): string {
  return path.split(sep).join('/');
}

/** A file that is a link stays one, since the revision may have it point elsewhere. */
export function realPath(path: string): string {
  const absolute = resolve(path);
  if (isFolder(absolute)) return realpathSync(absolute);
  return existsSync(dirname(absolute)) ? join(realpathSync(dirname(absolute)), basename(absolute)) : absolute;
}

/** Spells the copy's paths in a text as seen from `folder` in it, so that they read as the user's own. */
function seenFrom(folder: string, root: string, text: string): string {
  const spellings = [relative('.', root), root].map((path) => path.replace(/[^\w-]/g, '\\$&'));
  const paths = new RegExp(`(?:${spellings.join('|')})((?:[\\\\/][^\\s,"]*[^\\s,".:])?)`, 'g');
  // A path ends at a space for the pattern, so a working folder with one is taken off first.
  const own = [relative('.', folder), folder].reduce((each, path) => each.replaceAll(path + sep, ''), text);
  return own.replace(paths, (_, inside: string) => relative(folder, root + inside) || '.');
}

function revisionOf(name: string, { root, top, copyOf }: Checkout): Revision {
  const folder = copyOf(realpathSync('.')) ?? root;
  const rename: Revision['rename'] = (site) => {
    const { origin } = site;
    if (origin?.kind === 'flag') return { ...site, origin: { ...origin, flag: seenFrom(folder, root, origin.flag) } };
    if (origin?.kind !== 'file') return site;
    const inside = relative(root, origin.file.path);
    if (inside.split(sep)[0] === '..' || isAbsolute(inside)) return site;
    return { ...site, origin: { ...origin, file: { ...origin.file, path: `${name}:${withSlashes(inside)}` } } };
  };
  const own = (text: string): string => seenFrom(folder, root, text);
  const inRevision = ({ message, fix, ...rest }: Diagnostic): Diagnostic => {
    const isNamed = rest.origin?.kind === 'file' || rest.code === codes.git.name;
    const lead = isNamed ? '' : `In "${name}": `;
    return rename({ ...rest, message: lead + own(message), fix: fix && own(fix) });
  };
  const reading: Revision['reading'] = (work) =>
    work().catch((error: unknown) => {
      throw error instanceof KarpctlError ? new KarpctlError(error.diagnostics.map(inRevision)) : error;
    });
  return { name, top, folder, rename, reading, relocate: (path) => copyOf(realPath(path)) ?? path };
}

/** Runs `work` on a revision of the repository that holds `path`. */
export function withRevision<T>(name: string, path: string, work: (revision: Revision) => Promise<T>): Promise<T> {
  return withCheckout(isFolder(path) ? path : dirname(path), name, (checkout) => work(revisionOf(name, checkout)));
}
