import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { failure, type KarpctlError } from '../diagnostics/diagnostic.js';
import { displayPath } from './read.js';
import { codes } from '../codes.js';

const CAUSES: Record<string, string> = {
  EACCES: 'permission is denied',
  EPERM: 'permission is denied',
  EROFS: 'the file system is read-only',
  ENOSPC: 'the disk is full',
  EISDIR: 'it is a folder',
  ENOTDIR: 'a file stands where a folder belongs',
  EEXIST: 'a file stands where a folder belongs',
};

export function cannotWrite(path: string, error: unknown): KarpctlError {
  const { code = '', message } = error as NodeJS.ErrnoException;
  return failure(codes.cannotWrite, {
    message: `Cannot write ${displayPath(path)}: ${CAUSES[code] ?? message}.`,
    fix: 'Mend that, or choose another folder.',
  });
}

/** Writes texts by path, all or none: each goes to a temporary file first, and only then do they take their places. */
export function writeFiles(files: ReadonlyMap<string, string>): void {
  const temporary = (path: string): string => `${path}.${process.pid}.tmp`;
  const folders = new Set<string>();
  const created: string[] = [];
  let current = '';
  try {
    for (const [path, text] of files) {
      current = path;
      const folder = folders.has(dirname(path)) ? undefined : mkdirSync(dirname(path), { recursive: true });
      folders.add(dirname(path));
      if (folder !== undefined) created.push(folder);
      writeFileSync(temporary(path), text);
      created.push(temporary(path));
    }
  } catch (error) {
    for (const path of created.reverse()) rmSync(path, { recursive: true, force: true });
    throw cannotWrite(current, error);
  }
  for (const path of files.keys()) renameSync(temporary(path), path);
}
