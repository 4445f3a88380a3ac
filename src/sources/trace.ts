// Helm and Kustomize do not say where a value came from, so its line is found by its keys.

import { originAt, type FileOrigin, type SourceFile } from '../base/diagnostics/origin.js';
import type { Path } from '../base/diagnostics/path.js';

export function escaped(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

/** A comment line does not count. */
function search(text: string, source: string, from: number): number | undefined {
  const pattern = new RegExp(source, 'g');
  pattern.lastIndex = from;
  for (const { index } of text.matchAll(pattern))
    if (
      !text
        .slice(text.lastIndexOf('\n', index) + 1, index)
        .trimStart()
        .startsWith('#')
    )
      return index;
  return undefined;
}

/** Follows a path's keys down a text from an offset. Gives the last key that it found, and how many it did not. */
export function followKeys(file: SourceFile, path: Path, from = 0): { origin: FileOrigin; missing: number } {
  const keys = path.filter((step) => typeof step === 'string');
  let at = from;
  let found = 0;
  for (const key of keys) {
    const next = search(file.text, `(?<![\\w./-])${escaped(key)}["']?:`, at);
    if (next === undefined) break;
    at = next;
    found++;
  }
  return { origin: originAt(file, at), missing: keys.length - found };
}

/** Where a text spells out a scalar as a whole word, from an offset on. */
export function findScalar(file: SourceFile, value: unknown, from = 0): FileOrigin | undefined {
  if (typeof value !== 'string' && typeof value !== 'number') return undefined;
  const [line = ''] = String(value).split('\n');
  const at = line === '' ? undefined : search(file.text, `(?<![\\w./@-])${escaped(line)}(?![\\w./@:-])`, from);
  return at === undefined ? undefined : originAt(file, at);
}
