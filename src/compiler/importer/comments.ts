// The comments of the sources, each moved to where its field went in the config.

import { CST, Lexer } from 'yaml';
import { lineText, originAt, type SourceFile } from '../../base/diagnostics/origin.js';
import type { Path } from '../../base/diagnostics/path.js';
import { isMap, type Value } from '../../base/tree.js';
import type { Document } from '../../karpenter/document.js';
import { entryPath } from '../../karpenter/fields.js';
import { SETTING_KIND } from '../config/documents/identify.js';
import { entryKindOf } from './objects.js';
import { extraKey } from './values.js';
import type { Comment } from './yaml-style.js';

/** For editors and from Helm. They would be wrong in a config. */
const DIRECTIVE = /^(yaml-language-server:|yamllint |Source: )/;
const NOT_CODE = /^\s*(#.*)?$/;
const SEPARATOR = /^\s*(---|\.\.\.)(\s|$)/;

interface Remark {
  readonly line: number;
  readonly text: string;
  readonly isBeside: boolean;
}

/** What an object has in one file. */
interface Span {
  /** By line: the path in the values of the outermost field that starts there. */
  readonly fields: Map<number, Path>;
  readonly entry: Path;
}

/** HCL writes a comment as YAML does, so one lexer finds those around a heredoc and those in it. */
function remarksIn(file: SourceFile): Remark[] {
  const remarks: Remark[] = [];
  let offset = 0;
  let isScalar = false;
  for (const token of new Lexer().lex(file.text)) {
    if (token.startsWith('#') && !isScalar) {
      const { line, column } = originAt(file, offset);
      const text = token
        .slice(1)
        .replace(/^ /, '')
        .replace(/[\p{Cc}\u2028\u2029\ufeff\ufffe\uffff]/gu, ' ')
        .trimEnd();
      const isBeside =
        lineText(file, line)
          .slice(0, column - 1)
          .trim() !== '';
      if (!DIRECTIVE.test(text)) remarks.push({ line, text, isBeside });
    }
    isScalar = token === CST.SCALAR;
    if (![CST.SCALAR, CST.DOCUMENT, CST.FLOW_END].includes(token)) offset += token.length;
  }
  return remarks;
}

function* pathsIn(value: Value | undefined, path: Path = []): Generator<Path> {
  if (!Array.isArray(value) && !isMap(value)) return;
  for (const [step, part] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
    yield [...path, step];
    yield* pathsIn(part, [...path, step]);
  }
}

function destination(object: Document, path: Path): Path {
  const { kind, metadata } = object.value;
  const entryKind = entryKindOf(object);
  const [root, ...rest] = path;
  if (kind === SETTING_KIND) return ['instanceTypeSettings', metadata.name, ...(root === 'spec' ? rest : [])];
  if (!entryKind) return ['extraObjects', extraKey(object), ...path];
  const inEntry = root === 'spec' ? entryPath(entryKind, rest) : undefined;
  const isOwnMetadata = root === 'metadata' && rest.length > 0 && rest[0] !== 'name';
  return [entryKind.section, metadata.name, ...(inEntry ?? (isOwnMetadata ? path : []))];
}

function spansOf(object: Document): Map<SourceFile, Span> {
  const spans = new Map<SourceFile, Span>();
  for (const path of pathsIn(object.value)) {
    const { origin } = object.locate(path, 'key');
    if (origin?.kind !== 'file' || origin.file.confidential) continue;
    const span = spans.get(origin.file) ?? { fields: new Map<number, Path>(), entry: destination(object, []) };
    spans.set(origin.file, span);
    if (!span.fields.has(origin.line)) span.fields.set(origin.line, destination(object, path));
  }
  return spans;
}

/** The lines of an object, with the comments above it and, up to the end of its document, below it. */
function extent(file: SourceFile, { fields }: Span): { first: number; last: number } {
  const lines = [...fields.keys()].sort((a, b) => a - b);
  const end = originAt(file, file.text.length).line;
  const is = (line: number, pattern: RegExp): boolean => pattern.test(lineText(file, line));
  let first = lines[0] ?? 1;
  let last = lines.at(-1) ?? 1;
  const block = /\.tf$/.test(file.path) ? /^(resource|data|locals|module)\b/ : undefined;
  while (block && first > 1 && !is(first, block)) first--;
  while (first > 1 && is(first - 1, NOT_CODE)) first--;
  let top = first;
  while (top > 1 && (is(top - 1, NOT_CODE) || is(top - 1, SEPARATOR))) top--;
  let bottom = last;
  while (bottom < end && is(bottom + 1, NOT_CODE)) bottom++;
  if (bottom === end || is(bottom + 1, SEPARATOR)) last = bottom;
  return { first: top === 1 ? top : first, last };
}

function placed(file: SourceFile, span: Span, remarks: ReadonlyMap<number, Remark>): Comment[] {
  const { first, last } = extent(file, span);
  const comments: Comment[] = [];
  let next = span.entry;
  for (let line = last; line >= first; line--) {
    next = span.fields.get(line) ?? next;
    const remark = remarks.get(line);
    if (remark) comments.push({ path: next, text: remark.text, isBeside: remark.isBeside && span.fields.has(line) });
  }
  return comments.reverse();
}

/** The paths are those of the values. A comment whose field the config lacks belongs to the nearest one above. */
export function sourceComments(objects: readonly Document[]): Comment[] {
  const byFile = new Map<SourceFile, Map<number, Remark>>();
  return objects.flatMap((object) =>
    [...spansOf(object)].flatMap(([file, span]) => {
      const remarks = byFile.get(file) ?? new Map(remarksIn(file).map((each) => [each.line, each]));
      byFile.set(file, remarks);
      return remarks.size > 0 ? placed(file, span, remarks) : [];
    }),
  );
}
