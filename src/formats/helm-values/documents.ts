import { codes as baseCodes } from '../../base/codes.js';
import { failure, type Report } from '../../base/diagnostics/diagnostic.js';
import type { Located } from '../../base/diagnostics/origin.js';
import { codes } from './codes.js';
import { LIMITS } from '../../base/limits.js';
import type { Encoding } from '../../base/files/read.js';
import type { Value } from '../../base/tree.js';
import type { OriginAt } from './yaml/locate.js';
import { documentsProblem } from './yaml/problem.js';
import { readFirstDocument } from './yaml/read.js';

/** A values text, and where its offsets were written. */
export interface ValuesText {
  readonly text: string;
  readonly originAt: OriginAt;
}

/** A line that is more than a comment, a document marker or a directive. */
const CONTENT = /^(?!%)(?:(?:---|\.\.\.)[ \t]+)?(?!(?:---|\.\.\.)(?:\s|$))[ \t]*(?=[^\s#])/m;
const LINE_BUFFER_BYTES = 4096;

/** Reads the first document alone, as `reader` does, and warns of all that it thereby drops. */
export function firstDocument({ text, originAt }: ValuesText, reader: string, report: Report): Located<Value>[] {
  const { document, end } = readFirstDocument(text, { originAt, report });
  const dropped = CONTENT.exec(text.slice(end));
  if (dropped) {
    const isDocument = /^(?:---|\.\.\.|%)/.test(text.slice(end, end + 3));
    report(codes.valuesIgnored, {
      origin: originAt(end + dropped.index + dropped[0].length),
      message: isDocument
        ? `${reader} reads only the first document of this file, and drops the rest.`
        : `The document ends above this line, and ${reader} drops the rest.`,
      fix: isDocument
        ? 'Remove the line that divides them, or give each document a file of its own.'
        : 'Give all top-level keys the same indentation.',
    });
  }
  return document ? [document] : [];
}

/** Helm 4 cuts a file at each line that starts with `---` before it reads any YAML, and ends the last line. */
export function helm4Documents(source: ValuesText, encoding: Encoding, report: Report): Located<Value>[] {
  const { originAt } = source;
  if (encoding === 'utf-16be' && source.text.endsWith('\n')) return firstDocument(source, 'Helm 4', report);
  if (encoding !== 'utf-8') {
    const message = 'Helm 4 cannot read this file, which is saved as UTF-16.';
    throw failure(baseCodes.fileEncoding, { origin: originAt(0), message, fix: 'Save it as UTF-8.' });
  }
  const text = withLastLineEnded(source, report);
  const pieces: [start: number, end: number][] = [];
  let start = 0;
  for (const { 0: line, index } of text.matchAll(/(?<![^\n])---[^\n]*\n/g)) {
    if (!/^---\s*(?:#|$)/.test(line)) {
      const message = 'Helm 4 takes nothing but a comment after "---" at the start of a line.';
      throw failure(codes.yamlSyntax, { origin: originAt(index), message, fix: 'Move the rest to the next line.' });
    }
    if (index === start) continue;
    if (pieces.push([start, index]) >= LIMITS.documents) {
      const { code, message, fix } = documentsProblem(index);
      throw failure(code, { origin: originAt(index), message, fix });
    }
    start = index + line.length;
  }
  pieces.push([start, text.length]);
  return pieces.flatMap(([from, to]) =>
    firstDocument({ text: text.slice(from, to), originAt: (offset) => originAt(from + offset) }, 'Helm 4', report),
  );
}

function withLastLineEnded({ text, originAt }: ValuesText, report: Report): string {
  const lastLine = text.lastIndexOf('\n') + 1;
  if (lastLine === text.length) return text;
  if (Buffer.byteLength(text.slice(lastLine)) % LINE_BUFFER_BYTES !== 0) return `${text}\n`;
  report(codes.valuesIgnored, {
    origin: originAt(lastLine),
    message: `Helm 4 drops a last line that has no line end and is a multiple of ${LINE_BUFFER_BYTES} bytes long.`,
    fix: 'End the file with a newline.',
  });
  return text.slice(0, lastLine);
}
