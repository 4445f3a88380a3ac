// What the formats for pull requests have in common.

import { relative, resolve, sep } from 'node:path';
import type { Diagnostic } from './diagnostic.js';
import { describeOrigin, type FileOrigin } from './origin.js';
import { formatPath } from './path.js';

/** A file's path as a repository spells it: from the checkout's root, with forward slashes on every system. */
export function repositoryPath(path: string, root: string): string {
  return relative(root, resolve(path)).split(sep).join('/') || '.';
}

/** The line that an annotation can stand at. A flag has none, and neither has standard input. */
export function annotatedPlace({ origin }: Diagnostic): FileOrigin | undefined {
  return origin?.kind === 'file' && origin.file.path !== '<stdin>' ? origin : undefined;
}

/** All of a diagnostic but its file and line, which an annotation shows by where it stands. */
export function annotationText(diagnostic: Diagnostic): string {
  const { message, origin, path, object, fix } = diagnostic;
  const where = [
    object,
    path?.length && formatPath(path),
    origin && !annotatedPlace(diagnostic) && describeOrigin(origin),
  ];
  const place = where.filter(Boolean).join(', ');
  return [message, place && `At: ${place}`, fix && `Fix: ${fix}`].filter(Boolean).join('\n');
}
