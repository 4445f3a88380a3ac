import type { Origin } from '../../../base/diagnostics/origin.js';
import { asString } from '../language/convert.js';
import { unsupported } from '../language/errors.js';
import {
  checkSize,
  checkTextLength,
  childrenOf,
  isMapping,
  isSequence,
  joinTexts,
  type HclString,
  type HclValue,
} from '../language/value.js';

/** Past this column, a quoted string goes on to the next line at a space. */
const WIDTH = 80;
/** In bytes. A longer key is written after `? `. */
const LONGEST_SIMPLE_KEY = 128;
const UNPRINTABLE = /[^\n -~\u00a0-\ud7ff\ue000-\ufefe\uff00-\ufffd]/u;
/** Printable ASCII with no space to break at, and nothing to escape. */
const NEEDS_NO_CARE = /^[!#-[\]-~]*$/;
/** A character that takes two units of a text, and one column. */
const PAIRED = /[\ud800-\udbff]./g;
const LINE_BREAK = /[\n\r\u0085\u2028\u2029]/;
const ESCAPES = new Map(
  [...'\0\x07\b\t\n\v\f\r\x1b"\\\x85\u2028\u2029'].map((char, index) => [char, '0abtnvfre"\\NLP'[index]]),
);

function escaped(char: string): string {
  if (ESCAPES.has(char)) return `\\${ESCAPES.get(char)}`;
  if (!UNPRINTABLE.test(char)) return char;
  const hex = (char.codePointAt(0) ?? 0).toString(16).toUpperCase();
  if (hex.length <= 2) return `\\x${hex.padStart(2, '0')}`;
  return hex.length <= 4 ? `\\u${hex.padStart(4, '0')}` : `\\U${hex.padStart(8, '0')}`;
}

/** Writes the very bytes of Terraform's `yamlencode`: they may be a node's user data, where any change replaces it. */
class Writer {
  readonly pieces: (HclString & { value: string })[] = [];
  private column = 0;
  private size = 0;

  put(text: string, origin: Origin | undefined, within?: HclString['within']): void {
    checkSize((this.size += text.length));
    const last = this.pieces.at(-1);
    if (last && last.origin === origin && !last.within && !within) last.value += text;
    else this.pieces.push({ kind: 'string', value: text, origin, within });
    const lineEnd = text.lastIndexOf('\n');
    this.column = (lineEnd < 0 ? this.column : 0) + text.slice(lineEnd + 1).replace(PAIRED, ' ').length;
  }

  /** Moves to a column, on a new line unless only dashes stand before it on this one. */
  indentTo(indent: number, sameLine: boolean, origin: Origin | undefined): void {
    if (!sameLine && this.column > 0) this.put('\n', this.pieces.at(-1)?.origin);
    this.put(' '.repeat(indent - this.column), origin);
  }

  private quoted(text: string, indent: number | undefined, origin: Origin | undefined): void {
    if (NEEDS_NO_CARE.test(text)) return this.put(`"${text}"`, origin);
    checkTextLength(text);
    const chars = [...text];
    let written = '"';
    let column = this.column + 1;
    chars.forEach((char, index) => {
      const isBreak =
        char === ' ' && column > WIDTH && index > 0 && index < chars.length - 1 && chars[index - 1] !== ' ';
      const piece =
        isBreak && indent !== undefined
          ? `\n${' '.repeat(indent)}${chars[index + 1] === ' ' ? '\\' : ''}`
          : escaped(char);
      column = piece.startsWith('\n') ? piece.length - 1 : column + piece.length;
      written += piece;
    });
    this.put(`${written}"`, origin);
  }

  private literal({ value: text, within }: HclString, indent: number, origin: Origin | undefined): void {
    const keep = text === '\n' || text.endsWith('\n\n') ? '+' : '';
    const chomping = text.endsWith('\n') ? keep : '-';
    this.put(`|${/^[ \n]/.test(text) ? '2' : ''}${chomping}\n`, origin);
    for (const { 0: line, index } of text.matchAll(/[^\n]*\n|[^\n]+/g)) {
      if (line !== '\n') this.put(' '.repeat(indent), origin);
      this.put(line, origin, (offset) => within?.(index + offset));
    }
  }

  private entry(key: string, value: HclValue, indent: number, origin: Origin | undefined): void {
    const keyOrigin = value.keyOrigin ?? origin;
    if (!LINE_BREAK.test(key) && Buffer.byteLength(key) <= LONGEST_SIMPLE_KEY) {
      this.quoted(key, undefined, keyOrigin);
      this.put(':', keyOrigin);
      return this.node(value, indent, 'key', origin);
    }
    this.put('?', keyOrigin);
    this.node({ kind: 'string', value: key }, indent, 'dash', keyOrigin);
    this.indentTo(indent, false, keyOrigin);
    this.put(':', keyOrigin);
    this.node(value, indent, 'dash', origin);
  }

  /** `parent` is the indent of the key or the dash that the value follows. */
  node(value: HclValue, parent: number, after: 'start' | 'key' | 'dash', inherited: Origin | undefined): void {
    const origin = value.origin ?? inherited;
    const indent = after === 'start' || (after === 'key' && isSequence(value)) ? parent : parent + 2;
    if (childrenOf(value).length > 0) {
      const entries = isMapping(value)
        ? [...value.entries]
        : childrenOf(value).map((item) => [undefined, item] as const);
      return entries.forEach(([key, item], index) => {
        this.indentTo(indent, index === 0 && after === 'dash', origin);
        if (key !== undefined) return this.entry(key, item, indent, origin);
        this.put('-', item.origin ?? origin);
        this.node(item, indent, 'dash', origin);
      });
    }
    if (after !== 'start') this.put(' ', origin);
    if (isMapping(value)) return this.put('{}', origin);
    if (isSequence(value)) return this.put('[]', origin);
    if (value.kind !== 'string') return this.put(value.kind === 'null' ? 'null' : asString(value), origin);
    if (value.value.includes('\n') && /[\u2028\u2029]/.test(value.value))
      throw unsupported('yamlencode() of mixed line separators');
    const isBlock = value.value.includes('\n') && !UNPRINTABLE.test(value.value) && !/ (?:\n|$)/.test(value.value);
    if (isBlock) this.literal(value, parent + 2, origin);
    else this.quoted(value.value, parent + 2, origin);
  }
}

export function encodeYaml(value: HclValue): HclString {
  const writer = new Writer();
  writer.node(value, 0, 'start', undefined);
  writer.indentTo(0, false, undefined);
  if (['null', 'bool', 'number'].includes(value.kind)) writer.put('...\n', undefined);
  return joinTexts(writer.pieces);
}
