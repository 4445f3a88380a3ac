import { COLON, END, HASH, isBreak, isGap, SPACE, TAB, type Cursor } from './cursor.js';
import { QUOTE_IT, tabProblem, YamlProblem } from './problem.js';
import { Kind, type Tape } from './tape.js';

const NEVER_STARTS_PLAIN = new Set([...',[]{}#&*!|>%@`'].map((character) => character.charCodeAt(0)));
const BLOCK_HEADER = /[|>](?:[+-]([1-9])?|([1-9])[+-]?)?[ \t]*/y;

/** Finds the end of the scalar at the cursor. `indent` is the column of the block map or list that holds it. */
export function scanScalar(cursor: Cursor, tape: Tape, indent: number, inFlow: boolean): void {
  const first = cursor.text[cursor.offset];
  if (first === '"' || first === "'") scanQuoted(cursor, tape);
  else if (!inFlow && (first === '|' || first === '>')) scanBlock(cursor, tape, indent);
  else if (startsPlain(cursor, inFlow)) scanPlain(cursor, tape, indent, inFlow);
  else throw new YamlProblem(cursor.offset, `A key or a value cannot start with "${first}" here.`, QUOTE_IT);
}

function startsPlain(cursor: Cursor, inFlow: boolean): boolean {
  const first = cursor.text[cursor.offset];
  if (first === '?' || first === ':') return !inFlow && !isGap(cursor.peek(1));
  return first === '-' ? !isGap(cursor.peek(1)) : !NEVER_STARTS_PLAIN.has(cursor.peek());
}

/** One of `,?[]{}`. */
function endsFlowWord(code: number): boolean {
  return code === 44 || code === 63 || code === 91 || code === 93 || code === 123 || code === 125;
}

function scanPlain(cursor: Cursor, tape: Tape, indent: number, inFlow: boolean): void {
  const { offset: start, lineStart: firstLine } = cursor;
  let end = start;
  let lastLine = firstLine;
  for (;;) {
    const wordStart = cursor.offset;
    let code = cursor.peek();
    while (!isGap(code) && !(code === COLON && isGap(cursor.peek(1))) && !(inFlow && endsFlowWord(code))) {
      cursor.offset++;
      code = cursor.peek();
    }
    if (cursor.offset === wordStart) break;
    end = cursor.offset;
    lastLine = cursor.lineStart;
    for (; code !== END && isGap(code); code = cursor.peek()) {
      if (code === TAB && cursor.lineStart !== lastLine && cursor.column <= indent) throw tabProblem(cursor.offset);
      if (isBreak(code)) cursor.skipBreak();
      else cursor.offset++;
    }
    if (code === HASH || (!inFlow && cursor.column <= indent) || cursor.atMarker()) break;
  }
  cursor.keyAllowed = cursor.lineStart !== lastLine;
  tape.add(lastLine === firstLine ? Kind.plain : Kind.multiLinePlain, start, end);
}

function scanQuoted(cursor: Cursor, tape: Tape): void {
  const start = cursor.offset;
  const quote = cursor.peek();
  const escape = cursor.text[start] === '"' ? 92 : quote;
  for (cursor.offset++; ;) {
    const code = cursor.peek();
    if (code === escape && (escape === quote ? cursor.peek(1) === quote : !isBreak(cursor.peek(1)))) cursor.offset += 2;
    else if (code === quote) break;
    else if (code !== END && !isBreak(code)) cursor.offset++;
    else {
      if (code !== END) cursor.skipBreak();
      if (code === END || cursor.atMarker()) {
        throw new YamlProblem(start, 'This quote is never closed.', `End the text with ${cursor.text[start]}.`);
      }
    }
  }
  cursor.keyAllowed = false;
  tape.add(Kind.quoted, start, ++cursor.offset);
}

function scanBlock(cursor: Cursor, tape: Tape, parentIndent: number): void {
  const start = cursor.offset;
  const header = cursor.take(BLOCK_HEADER);
  if (cursor.peek() === HASH) cursor.skipToBreak();
  if (isBreak(cursor.peek())) cursor.skipBreak();
  else if (cursor.peek() !== END) {
    const message = `The text of a block starts on the line after "${cursor.text[start]}".`;
    throw new YamlProblem(cursor.offset, message, 'Move it to the next line, or put the whole value in quotes.');
  }
  const stated = header?.[1] ?? header?.[2];
  let indent = stated ? Math.max(parentIndent, 0) + Number(stated) : Infinity;
  const widest = skipEmptyLines(cursor, indent);
  if (!stated) indent = Math.max(widest, parentIndent + 1, 1);
  while (cursor.column === indent && cursor.peek() !== END) {
    cursor.skipToBreak();
    if (cursor.peek() === END) break;
    cursor.skipBreak();
    skipEmptyLines(cursor, indent);
  }
  cursor.keyAllowed = true;
  tape.add(Kind.block, start, cursor.peek() === END ? cursor.offset : cursor.lineStart, indent);
}

/** Moves to the next line of a block that has text, past its indentation. Returns the widest indentation seen. */
function skipEmptyLines(cursor: Cursor, indent: number): number {
  for (let widest = 0; ; cursor.skipBreak()) {
    while (cursor.column < indent && cursor.peek() === SPACE) cursor.offset++;
    widest = Math.max(widest, cursor.column);
    if (cursor.column < indent && cursor.peek() === TAB) throw tabProblem(cursor.offset);
    if (!isBreak(cursor.peek())) return widest;
  }
}
