import type { Expression, TemplatePart, TextPart } from './ast.js';
import { readChild, readLoop } from './expression.js';
import type { SyntaxNode } from './grammar.js';
import { MAX_NESTING } from './mask/index.js';
import { childrenOfType, type TreeText } from './tree.js';

/** Literal text, up to a line end. Strip markers and `<<-` each work on one such run, never across two. */
interface Run {
  readonly type: 'run';
  start: number;
  raw: string;
}

type Piece = Run | SyntaxNode;

const NESTING = new Set(['template_directive', 'template_for', 'template_if']);
const ESCAPES: Readonly<Record<string, string>> = { n: '\n', r: '\r', t: '\t' };

const isRun = (piece: Piece | undefined): piece is Run => piece?.type === 'run';

/** The `${ }` and `%{ }` of a template, in the order written. */
function markers(node: SyntaxNode, text: TreeText, depth = 0): SyntaxNode[] {
  if (depth > MAX_NESTING)
    throw text.error(node.start, 'This is nested too deeply.', 'Move the inner parts into locals.');
  return node.children.flatMap((child) => {
    if (NESTING.has(child.type)) return markers(child, text, depth + 1);
    return child.type.startsWith('template_') && child.type !== 'template_literal' ? [child] : [];
  });
}

function piecesOf(node: SyntaxNode, text: TreeText, range: { start: number; end: number }): Piece[] {
  const pieces: Piece[] = [];
  let start = range.start;
  const addRuns = (end: number): void => {
    for (const line of text.slice(start, end).matchAll(/[^\n]*\n|[^\n]+/g)) {
      pieces.push({ type: 'run', start: start + line.index, raw: line[0] });
    }
  };
  for (const marker of markers(node, text)) {
    addRuns(marker.start);
    pieces.push(marker);
    start = marker.end;
  }
  addRuns(range.end);
  return pieces;
}

function dropStart(run: Run, length: number): void {
  run.start += length;
  run.raw = run.raw.slice(length);
}

function applyStripMarkers(pieces: readonly Piece[], text: TreeText, isQuoted: boolean): void {
  const space = isQuoted ? /\\[nrt]|\\.|[^]/g : /[^]/g;
  const isSpace = (unit: string): boolean => /^(?:\s|\\[nrt])$/.test(unit);
  pieces.forEach((piece, index) => {
    if (isRun(piece)) return;
    const before = pieces[index - 1];
    const after = pieces[index + 1];
    if (isRun(before) && text.slice(piece.start + 2, piece.start + 3) === '~') {
      const units = before.raw.match(space) ?? [];
      before.raw = units.slice(0, units.findLastIndex((unit) => !isSpace(unit)) + 1).join('');
    }
    if (isRun(after) && text.slice(piece.end - 2, piece.end - 1) === '~') {
      dropStart(after, (isQuoted ? /^(?:\s|\\[nrt])*/ : /^\s*/).exec(after.raw)?.[0].length ?? 0);
    }
  });
}

/** `<<-` removes the smallest indent from every line that is not blank. It sees the text after the strip markers. */
function removeIndent(pieces: readonly Piece[]): void {
  const indented: Run[] = [];
  let smallest = Infinity;
  pieces.forEach((piece, index) => {
    const before = pieces[index - 1];
    if (before && !(isRun(before) && before.raw.endsWith('\n'))) return;
    if (!isRun(piece)) smallest = 0;
    else if (piece.raw.trim() !== '' || !piece.raw.endsWith('\n')) {
      smallest = Math.min(smallest, piece.raw.length - piece.raw.trimStart().length);
      indented.push(piece);
    }
  });
  for (const run of indented) dropStart(run, smallest);
}

function unescape(escape: string): string {
  if (!escape.startsWith('\\')) return escape.slice(1);
  if (escape.length > 2) return String.fromCodePoint(parseInt(escape.slice(2), 16));
  return ESCAPES[escape.charAt(1)] ?? escape.charAt(1);
}

function textPart({ start, raw }: Run, text: TreeText, isQuoted: boolean): TextPart {
  const escapes = isQuoted ? /\$\$\{|%%\{|\\(?:u[\da-fA-F]{4}|U[\da-fA-F]{8}|.)/g : /\$\$\{|%%\{/g;
  return {
    kind: 'text',
    text: raw.replace(escapes, unescape),
    within(offset) {
      let written = offset;
      for (const { 0: escape, index } of raw.matchAll(escapes)) {
        if (index >= written) break;
        written += escape.length - unescape(escape).length;
      }
      return text.origin(start + written);
    },
  };
}

/** Takes pieces up to and including the `else`, `endif` or `endfor` that ends the current directive. */
function nest(
  pieces: Iterator<Piece, undefined>,
  text: TreeText,
  isQuoted: boolean,
): { parts: TemplatePart[]; end?: string } {
  const parts: TemplatePart[] = [];
  for (let piece = pieces.next().value; piece; piece = pieces.next().value) {
    if (isRun(piece)) parts.push(textPart(piece, text, isQuoted));
    else if (piece.type === 'template_interpolation') {
      if (childrenOfType(piece, 'expression').length === 0) {
        throw text.error(piece.start, 'This interpolation is empty.', 'Write $${ for a literal ${.');
      }
      parts.push({ kind: 'insert', value: readChild(piece, text), origin: text.origin(piece.start) });
    } else if (piece.type === 'template_for_start') {
      parts.push({ kind: 'for', loop: readLoop(piece, text), body: nest(pieces, text, isQuoted).parts });
    } else if (piece.type === 'template_if_intro') {
      const yes = nest(pieces, text, isQuoted);
      const no = yes.end === 'template_else_intro' ? nest(pieces, text, isQuoted).parts : [];
      parts.push({ kind: 'if', condition: readChild(piece, text), yes: yes.parts, no });
    } else return { parts, end: piece.type };
  }
  return { parts };
}

/** Reads a quoted string, a heredoc or a whole template file, all of which the grammar sees as quoted strings. */
export function readTemplate(node: SyntaxNode, text: TreeText): Expression {
  const heredoc = text.masked.heredocs.get(node.start - text.shift);
  const isQuoted = !heredoc && node.start >= text.shift;
  const range = heredoc
    ? { start: heredoc.start + text.shift, end: heredoc.end + text.shift }
    : { start: node.start + 1, end: node.end - 1 };
  const pieces = piecesOf(node, text, range);
  applyStripMarkers(pieces, text, isQuoted);
  if (heredoc && text.slice(node.start, node.start + 3) === '<<-') removeIndent(pieces);
  return { kind: 'template', origin: text.origin(node.start), parts: nest(pieces.values(), text, isQuoted).parts };
}
