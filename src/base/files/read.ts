import {
  closeSync,
  existsSync,
  fstatSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  statSync,
  type Dirent,
} from 'node:fs';
import { isAbsolute, relative, resolve } from 'node:path';
import { failure, KarpctlError } from '../diagnostics/diagnostic.js';
import { originAt, type Site, type SourceFile } from '../diagnostics/origin.js';
import { codes } from '../codes.js';
import { LIMITS } from '../limits.js';
import { byText } from '../tree.js';

export type Encoding = 'utf-8' | 'utf-16le' | 'utf-16be';

const STDIN = '-';
const MARKS: Readonly<Record<string, Encoding>> = { fffe: 'utf-16le', feff: 'utf-16be' };
const encodings = new WeakMap<SourceFile, Encoding>();

/** Standard input can be read once, but several merges may need it. */
let stdin: Buffer | undefined;

/** A path as messages show it: relative to the working folder. */
export function displayPath(path: string): string {
  if (path === STDIN) return '<stdin>';
  const shown = relative(process.cwd(), resolve(path)) || '.';
  return isAbsolute(path) && shown.startsWith('..') && path.length < shown.length ? path : shown;
}

/** Reads and decodes a text file, or standard input for `-`. `namedAt` is where the user named it. */
export function readSource(path: string, namedAt?: Site, most: number = LIMITS.fileBytes): SourceFile {
  const shown = displayPath(path);
  const bytes = readBytes(path, namedAt, most);
  const encoding = MARKS[bytes.toString('hex', 0, 2)] ?? 'utf-8';
  const text = decode(bytes, encoding, shown, namedAt);

  const file = { path: shown, text, ...(mayHoldSecret(text) && { confidential: true }) };
  encodings.set(file, encoding);
  return file;
}

/** Judged by the text alone, since an excerpt could show the secret even where the file is broken or the key misspelt. */
function mayHoldSecret(text: string): boolean {
  return /set[-_ ]?sens/i.test(text) && /^(?![ \t]*#).*set[-_ ]?sens/im.test(text);
}

/** How a file that `readSource` gave was saved. */
export function encodingOf(file: SourceFile): Encoding {
  return encodings.get(file) ?? 'utf-8';
}

/** The bytes of a file, or of standard input for `-`, up to the size limit. */
export function readBytes(path: string, namedAt?: Site, most: number = LIMITS.fileBytes): Buffer {
  try {
    if (path === STDIN) return (stdin ??= readAll(blockingStdin(), path, namedAt, most));
    const descriptor = openSync(path, 'r');
    try {
      return readAll(descriptor, path, namedAt, most);
    } finally {
      closeSync(descriptor);
    }
  } catch (error) {
    if (error instanceof KarpctlError) throw error;
    throw failure(codes.unreadableFile, { ...namedAt, ...whyUnreadable(path, error as NodeJS.ErrnoException) });
  }
}

export function isFolder(path: string): boolean {
  return existsSync(path) && statSync(path).isDirectory();
}

/** A folder's entries, by name. */
export function readFolder(path: string, namedAt?: Site): Dirent[] {
  try {
    return readdirSync(path, { withFileTypes: true }).sort((a, b) => byText(a.name, b.name));
  } catch (error) {
    throw failure(codes.unreadableFile, { ...namedAt, ...whyUnreadable(path, error as NodeJS.ErrnoException) });
  }
}

/** Node, or the program that made the pipe, may have set it not to wait for its writer. Only its handle can undo that. */
function blockingStdin(): number {
  // eslint-disable-next-line no-restricted-properties -- this is no prompt: the caller named `-` as a file
  (process.stdin as { _handle?: { setBlocking(blocks: boolean): void } })._handle?.setBlocking(true);
  return 0;
}

function readAll(descriptor: number, path: string, namedAt: Site | undefined, most: number): Buffer {
  const stats = fstatSync(descriptor);
  if (stats.size <= most) {
    if (stats.isFile()) return readFileSync(descriptor);
    // A pipe does not know its size, and may never end. The unused part of the buffer is never given memory.
    const bytes = Buffer.allocUnsafe(most + 1);
    for (let total = 0; total < bytes.length;) {
      const length = readSync(descriptor, bytes, total, bytes.length - total, null);
      if (length === 0) return bytes.subarray(0, total);
      total += length;
    }
  }
  throw failure(codes.limitExceeded, {
    ...namedAt,
    message: `${displayPath(path)} is larger than ${most / 2 ** 20} MB, the most that karpctl reads.`,
    fix: 'Check that this is the file you meant, or split it.',
  });
}

function whyUnreadable(path: string, error: NodeJS.ErrnoException): { message: string; fix: string } {
  const shown = displayPath(path);
  if (/^[a-z][a-z\d+.-]+:\/\//i.test(path)) {
    return { message: `${path} is a URL, and karpctl works offline.`, fix: 'Download the file, and give its path.' };
  }
  switch (error.code) {
    case 'ENOENT':
    case 'ENOTDIR':
      return {
        message: `The file ${shown} does not exist.`,
        fix: 'Check the path. In a file it is relative to that file, and in a flag to the working folder.',
      };
    case 'EISDIR':
      return { message: `${shown} is a folder, where a file is needed.`, fix: 'Name a file in it.' };
    case 'EACCES':
    case 'EPERM':
      return { message: `You have no permission to read ${shown}.`, fix: 'Check its owner and mode.' };
    default:
      return { message: `${shown} cannot be read (${error.code ?? error.message}).`, fix: 'Check the path.' };
  }
}

function decode(bytes: Buffer, encoding: Encoding, path: string, namedAt: Site | undefined): string {
  const refuse = (cause: string, site = namedAt): KarpctlError =>
    failure(codes.fileEncoding, {
      ...site,
      message: `${path} ${encoding === 'utf-8' ? cause : 'starts as UTF-16, but is not UTF-16 text'}.`,
      fix: 'Check that this is the file you meant, and save it as UTF-8.',
    });
  try {
    const text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
    if (!text.includes('\0')) return text;
  } catch {
    // What follows names the cause.
  }
  if (bytes.includes(0)) throw refuse('is a binary file, or UTF-16 without a byte order mark');
  const shown = { path, text: bytes.toString(), confidential: true };
  const origin = originAt(shown, shown.text.indexOf('\uFFFD'));
  throw refuse('is not UTF-8. It may have been saved as Latin-1 or Windows-1252', { origin });
}
