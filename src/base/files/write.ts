import {
  copyFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { failure, type KarpctlError } from '../diagnostics/diagnostic.js';
import { displayPath } from './read.js';
import { codes } from '../codes.js';

const CAUSES: Record<string, string> = {
  EACCES: 'permission is denied',
  EPERM: 'permission is denied',
  EROFS: 'the file system is read-only',
  ENOSPC: 'the disk is full',
  EDQUOT: 'the disk quota is used up',
  EBUSY: 'it is in use, or a mount point',
  EISDIR: 'it is a folder',
  ELOOP: 'its symbolic links lead in a circle',
  ENOENT: 'its folder does not exist',
  ENOTDIR: 'a file stands where a folder belongs',
  EEXIST: 'a file stands where a folder belongs',
};

/** Why a file could not be written, as the end of a sentence. */
export function writeCause(error: unknown): string {
  const { code = '', message } = error as NodeJS.ErrnoException;
  return CAUSES[code] ?? message;
}

export function cannotWrite(path: string, error: unknown, verb: 'write' | 'remove' = 'write'): KarpctlError {
  return failure(codes.cannotWrite, {
    message: `Cannot ${verb} ${displayPath(path)}: ${writeCause(error)}.`,
    fix: 'Mend that, or choose another folder.',
  });
}

interface WriteOptions {
  readonly mode?: number;
  /** Waits until the bytes are on the disk. */
  readonly flush?: boolean;
  /** Whether a missing folder is made, which is the default. */
  readonly makeFolders?: boolean;
  /** Files that go in the same step. */
  readonly remove?: readonly string[];
  /** Words a failure. */
  readonly fault?: (path: string, error: NodeJS.ErrnoException) => KarpctlError;
}

const newCopy = (path: string): string => `${path}.${process.pid}.tmp`;
const oldCopy = (path: string): string => `${path}.${process.pid}.old.tmp`;

/** The outermost folder on the way to a file that does not exist yet. */
function firstMissing(path: string): string | undefined {
  const folder = dirname(path);
  return folder === path || existsSync(folder) ? undefined : (firstMissing(folder) ?? folder);
}

function discard(paths: readonly string[]): void {
  for (const path of paths.filter((each) => existsSync(each))) rmSync(path, { recursive: true, force: true });
}

/**
 * Writes and removes files, all or none. All that needs room on the disk comes first, and each later step is a rename
 * that can be undone.
 */
export function writeFiles(
  files: ReadonlyMap<string, string | Buffer>,
  { makeFolders = true, remove = [], fault, ...options }: WriteOptions = {},
): void {
  const paths = [...files.keys()];
  const temporary = [...paths, ...remove].flatMap((path) => [newCopy(path), oldCopy(path)]);
  const folders: string[] = [];
  const changed: string[] = [];
  let current = '';
  try {
    for (const [path, content] of files) {
      current = path;
      const missing = makeFolders ? firstMissing(path) : undefined;
      if (missing !== undefined) {
        folders.push(missing);
        mkdirSync(dirname(path), { recursive: true });
      }
      writeFileSync(newCopy(path), content, options);
      // No step follows the last file's, so that one is never undone.
      if (path !== paths.at(-1) && existsSync(path)) copyFileSync(path, oldCopy(path));
    }
    for (current of remove) {
      renameSync(current, oldCopy(current));
      changed.push(current);
    }
    for (current of paths) {
      renameSync(newCopy(current), current);
      changed.push(current);
    }
  } catch (error) {
    for (const path of changed) {
      if (existsSync(oldCopy(path))) renameSync(oldCopy(path), path);
      else rmSync(path, { force: true });
    }
    discard([...temporary, ...folders]);
    throw (
      fault?.(current, error as NodeJS.ErrnoException) ??
      cannotWrite(current, error, files.has(current) ? 'write' : 'remove')
    );
  }
  for (const path of changed) rmSync(oldCopy(path), { force: true });
}

/** As `writeFiles`, for what another program writes: `fill` gets an empty folder, whose entries then move to `folder`. */
export async function writeFolder(folder: string, fill: (staging: string) => Promise<void>): Promise<void> {
  mkdirSync(dirname(folder), { recursive: true });
  const staging = mkdtempSync(join(dirname(folder), `.${basename(folder)}-`));
  try {
    await fill(staging);
    mkdirSync(folder, { recursive: true });
    for (const name of readdirSync(staging)) {
      rmSync(join(folder, name), { recursive: true, force: true });
      renameSync(join(staging, name), join(folder, name));
    }
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
}
