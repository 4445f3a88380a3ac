// What the formats for pull requests have in common.

import { relative, resolve, sep } from 'node:path';
import type { Diagnostic } from './diagnostic.js';
import { describeOrigin } from './origin.js';
import { formatPath } from './path.js';

/** A file's path as a repository spells it: from the checkout's root, with forward slashes on every system. */
export function repositoryPath(path: string, root: string): string {
  return relative(root, resolve(path)).split(sep).join('/') || '.';
}

/** All of a diagnostic but its file and line, which an annotation shows by where it stands. */
export function annotationText({ message, origin, path, object, fix }: Diagnostic): string {
  const where = [object, path?.length && formatPath(path), origin && origin.kind !== 'file' && describeOrigin(origin)];
  const place = where.filter(Boolean).join(', ');
  return [message, place && `At: ${place}`, fix && `Fix: ${fix}`].filter(Boolean).join('\n');
}
