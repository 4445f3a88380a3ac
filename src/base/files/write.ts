import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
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

interface WriteOptions {
  readonly mode?: number;
  /** Waits until the bytes are on the disk. */
  readonly flush?: boolean;
  /** Whether a missing folder is made, which is the default. */
  readonly makeFolders?: boolean;
  /** Words a failure. */
  readonly fault?: (path: string, error: NodeJS.ErrnoException) => KarpctlError;
}

/** Writes files by path, all or none: each goes to a temporary file first, and only then do they take their places. */
export function writeFiles(
  files: ReadonlyMap<string, string | Buffer>,
  { makeFolders = true, fault = cannotWrite, ...options }: WriteOptions = {},
): void {
  const temporary = (path: string): string => `${path}.${process.pid}.tmp`;
  const folders = new Set<string>();
  const created: string[] = [];
  let current = '';
  try {
    for (const [path, content] of files) {
      current = path;
      const folder = dirname(path);
      const made = makeFolders && !folders.has(folder) && mkdirSync(folder, { recursive: true });
      folders.add(folder);
      if (made) created.push(made);
      created.push(temporary(path));
      writeFileSync(temporary(path), content, options);
    }
    for (current of files.keys()) renameSync(temporary(current), current);
  } catch (error) {
    for (const path of created.filter((each) => existsSync(each))) rmSync(path, { recursive: true, force: true });
    throw fault(current, error as NodeJS.ErrnoException);
  }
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
