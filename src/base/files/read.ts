import { isUtf8 } from 'node:buffer';
import { closeSync, existsSync, fstatSync, openSync, readdirSync, readSync, statSync, type Dirent } from 'node:fs';
import { isAbsolute, relative, resolve } from 'node:path';
import { failure, KarpctlError } from '../diagnostics/diagnostic.js';
import { originAt, type Site, type SourceFile } from '../diagnostics/origin.js';
import { codes } from '../codes.js';
import { LIMITS } from '../limits.js';
import { byText } from '../tree.js';

export type Encoding = 'utf-8' | 'utf-16le' | 'utf-16be';

const STDIN = '-';
const CHUNK_BYTES = 64 * 1024;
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
export function readSource(path: string, namedAt?: Site): SourceFile {
  const shown = displayPath(path);
  const bytes = readBytes(path, namedAt);
  const encoding = encodingByMark(bytes);
  const text = decode(bytes, encoding, shown, namedAt).replace(/^\uFEFF/, '');

  const file = { path: shown, text, ...(mayHoldSecret(text) && { confidential: true }) };
  encodings.set(file, encoding);
  return file;
}

/** Judged by the text alone, since an excerpt could show the secret even where the file is too broken to read. */
function mayHoldSecret(text: string): boolean {
  return text.includes('set_sensitive') && /^(?![ \t]*#).*set_sensitive/m.test(text);
}

/** How a file that `readSource` gave was saved. */
export function encodingOf(file: SourceFile): Encoding {
  return encodings.get(file) ?? 'utf-8';
}

/** The bytes of a file, or of standard input for `-`, up to the size limit. */
export function readBytes(path: string, namedAt?: Site): Buffer {
  try {
    if (path === STDIN) return (stdin ??= readAll(0, path, namedAt));
    const descriptor = openSync(path, 'r');
    try {
      return readAll(descriptor, path, namedAt);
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

/** Reads in chunks, since a pipe does not know its size. */
function readAll(descriptor: number, path: string, namedAt: Site | undefined): Buffer {
  const chunks: Buffer[] = [];
  let total = 0;
  for (let expected = fstatSync(descriptor).size; Math.max(total, expected) <= LIMITS.fileBytes; expected = 0) {
    const chunk = Buffer.allocUnsafe(Math.max(expected, CHUNK_BYTES));
    const length = readWaiting(descriptor, chunk);
    if (length === 0) return Buffer.concat(chunks);
    chunks.push(length < CHUNK_BYTES ? Buffer.from(chunk.subarray(0, length)) : chunk.subarray(0, length));
    total += length;
  }
  throw failure(codes.limitExceeded, {
    ...namedAt,
    message: `${displayPath(path)} is larger than ${LIMITS.fileBytes / 2 ** 20} MB, the most that karpctl reads.`,
    fix: 'Check that this is the file you meant, or split it.',
  });
}

/** A pipe that does not block says EAGAIN until its writer is ready. */
function readWaiting(descriptor: number, chunk: Buffer): number {
  for (;;) {
    try {
      return readSync(descriptor, chunk);
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code === 'EOF') return 0;
      if (code !== 'EAGAIN') throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
    }
  }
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

function encodingByMark(bytes: Buffer): Encoding {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return 'utf-16le';
  return bytes[0] === 0xfe && bytes[1] === 0xff ? 'utf-16be' : 'utf-8';
}

function decode(bytes: Buffer, encoding: Encoding, path: string, namedAt: Site | undefined): string {
  const refuse = (message: string, site = namedAt): KarpctlError =>
    failure(codes.fileEncoding, {
      ...site,
      message,
      fix: 'Check that this is the file you meant, and save it as UTF-8.',
    });
  if (encoding !== 'utf-8') {
    const text =
      bytes.length % 2 ? '\0' : (encoding === 'utf-16be' ? Buffer.from(bytes).swap16() : bytes).toString('utf16le');
    if (text.includes('\0') || /\p{Cs}/u.test(text)) throw refuse(`${path} starts as UTF-16, but is not UTF-16 text.`);
    return text;
  }
  if (bytes.includes(0)) {
    const wide = /^(?:(?:[\t-~]\0)+|(?:\0[\t-~])+)$/.test(bytes.toString('latin1', 0, 8));
    throw refuse(wide ? `${path} looks like UTF-16 without a byte order mark.` : `${path} is a binary file, not text.`);
  }
  const text = bytes.toString('utf8');
  if (isUtf8(bytes)) return text;
  throw refuse(`${path} is not UTF-8. It may have been saved as Latin-1 or Windows-1252.`, {
    origin: originAt({ path, text, confidential: true }, text.indexOf('\uFFFD')),
  });
}
