// Changes to a user's own files, which keep every other byte.

import { accessSync, chmodSync, constants, realpathSync, statSync } from 'node:fs';
import { codes } from '../codes.js';
import { failure } from '../diagnostics/diagnostic.js';
import { offsetOf, originAt, type SourceFile } from '../diagnostics/origin.js';
import { encodingOf, readBytes, readSource, type Encoding } from './read.js';
import { cannotWrite, writeFiles } from './write.js';

/** Puts `text` in place of the characters from `start` up to `end`. */
export interface TextEdit {
  readonly file: SourceFile;
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

export function edited(text: string, edits: readonly TextEdit[]): string {
  return edits
    .toSorted((a, b) => b.start - a.start)
    .reduce((result, edit) => result.slice(0, edit.start) + edit.text + result.slice(edit.end), text);
}

function encode(text: string, encoding: Encoding): Buffer {
  if (encoding === 'utf-8') return Buffer.from(text);
  const bytes = Buffer.from(text, 'utf16le');
  return encoding === 'utf-16be' ? bytes.swap16() : bytes;
}

function editedBytes(path: string, edits: readonly TextEdit[]): Buffer {
  const now = readSource(path);
  // The reader of HCL has turned CRLF into LF, so an edit is placed by its line and column.
  if (edits.some(({ file }) => file.text !== now.text && file.text !== now.text.replaceAll('\r\n', '\n'))) {
    throw failure(codes.cannotWrite, {
      message: `${now.path} has changed since karpctl read it, so no file was written.`,
      fix: 'Run the command again.',
    });
  }
  const placed = edits.map((edit) => {
    const at = (offset: number): number => offsetOf({ ...originAt(edit.file, offset), file: now });
    return { ...edit, start: at(edit.start), end: at(edit.end) };
  });
  const encoding = encodingOf(now);
  const bytes = readBytes(path);
  const mark = bytes.subarray(0, bytes.length - encode(now.text, encoding).length);
  return Buffer.concat([mark, encode(edited(now.text, placed), encoding)]);
}

function writable(path: string): string {
  try {
    accessSync(path, constants.W_OK);
    return realpathSync(path);
  } catch (error) {
    throw cannotWrite(path, error);
  }
}

/** Makes all of the edits or none. A file keeps its encoding, its byte order mark, its mode and the links to it. */
export function editFiles(edits: readonly TextEdit[]): void {
  const byPath = new Map<string, Map<number, TextEdit>>();
  for (const edit of edits) {
    const path = writable(edit.file.path);
    byPath.set(path, (byPath.get(path) ?? new Map<number, TextEdit>()).set(edit.start, edit));
  }
  const modes = [...byPath.keys()].map((path) => [path, statSync(path).mode] as const);
  const contents = new Map([...byPath].map(([path, own]) => [path, editedBytes(path, [...own.values()])]));
  writeFiles(contents, { mode: 0o600, flush: true });
  for (const [path, mode] of modes) chmodSync(path, mode);
}
