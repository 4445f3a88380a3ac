import { YamlProblem } from './problem.js';
import type { YamlNode, YamlText } from './tree.js';

/** Told, for each piece of a decoded text, where it starts in that text and where in the source. */
export type Mark = (decodedOffset: number, sourceOffset: number) => void;

const BREAKS = /\r\n|[\r\n\x85\u2028\u2029]/g;
const PLAIN_SPECIALS = /[ \t\r\n\x85\u2028\u2029]+/g;
const SINGLE_SPECIALS = /''|[ \t\r\n\x85\u2028\u2029]+/g;
const DOUBLE_SPECIALS =
  /\\(?:x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|[^\r\n\x85\u2028\u2029])|\\?[ \t\r\n\x85\u2028\u2029]+/g;
const NEEDS_DECODING = /[\\'\r\n\x85\u2028\u2029]/;
/** A line, its end, and the empty lines after it. */
const LINE = /([^\r\n\x85\u2028\u2029]*)(\r\n|[^]|$)(\n*)/y;

// prettier-ignore
const ESCAPES: Readonly<Record<string, string>> = {
  0: '\0', a: '\x07', b: '\b', t: '\t', '\t': '\t', n: '\n', v: '\v', f: '\f', r: '\r', e: '\x1b',
  ' ': ' ', '"': '"', "'": "'", '\\': '\\', N: '\x85', _: '\xa0', L: '\u2028', P: '\u2029',
};

/** The text that a scalar stands for, with its lines folded and its escapes read. */
export function scalarText(
  { text, isJson }: YamlText,
  { kind, start, end, indent = 0 }: YamlNode,
  mark?: Mark,
): string {
  if (kind === 'block') return blockText(text.slice(start, end), start, indent, mark);
  const inner = kind === 'plain' ? text.slice(start, end) : text.slice(start + 1, end - 1);
  if (!mark && !NEEDS_DECODING.test(inner)) return inner;
  if (kind === 'plain') return decode(inner, start, PLAIN_SPECIALS, mark);
  if (text[start] === "'") return decode(inner, start + 1, SINGLE_SPECIALS, mark);
  // As in Go, half of a surrogate pair becomes U+FFFD.
  if (isJson) return decode(inner, start + 1, DOUBLE_SPECIALS, mark, unescapeJson).replace(/\p{Cs}/gu, '\uFFFD');
  return decode(inner, start + 1, DOUBLE_SPECIALS, mark);
}

function unescapeJson(escape: string, offset: number): string {
  return /^\\(?:\/|u....)$/.test(escape) ? (JSON.parse(`"${escape}"`) as string) : unescape(escape, offset);
}

function decode(source: string, start: number, specials: RegExp, mark: Mark | undefined, read = unescape): string {
  let shrunk = 0;
  mark?.(0, start);
  return source.replace(specials, (special: string, at: number) => {
    const text = special[0] === '\\' ? read(special, start + at) : fold(special.replace("''", "'"));
    shrunk += special.length - text.length;
    mark?.(at + special.length - shrunk, start + at + special.length);
    return text;
  });
}

function normalBreak(lineEnd: string): string {
  return lineEnd === '' || lineEnd === '\u2028' || lineEnd === '\u2029' ? lineEnd : '\n';
}

/** One line end becomes a space, and of several the first is dropped. */
function fold(gap: string): string {
  const breaks = gap.match(BREAKS)?.map(normalBreak).join('');
  if (breaks === undefined) return gap;
  return breaks[0] === '\n' ? breaks.slice(1) || ' ' : breaks;
}

function unescape(escape: string, offset: number): string {
  const breaks = escape.match(BREAKS);
  if (breaks) return breaks.slice(1).map(normalBreak).join('');
  if (escape.length > 2) {
    const point = parseInt(escape.slice(2), 16);
    if (point <= 0x10ffff && (point < 0xd800 || point > 0xdfff)) return String.fromCodePoint(point);
    const fix = 'Write the character itself, or as \\U and eight hex digits.';
    throw new YamlProblem(offset, 'Helm does not read this escape, which is no whole Unicode character.', fix);
  }
  const text = ESCAPES[escape.slice(1)];
  if (text !== undefined) return text;
  if (escape === '\\/') throw new YamlProblem(offset, 'Helm does not read the escape "\\/".', 'Write a plain "/".');
  const fix = 'Double the backslash, or use single quotes, in which a backslash is plain text.';
  throw new YamlProblem(offset, 'In double quotes a backslash starts an escape, and this one is unknown.', fix);
}

function blockText(source: string, start: number, indent: number, mark: Mark | undefined): string {
  const chomping = /^.\d?([+-])/.exec(source)?.[1];
  let text = '';
  let lineEnd = '';
  let wasIndented = false;
  LINE.lastIndex = 0;
  let emptyLines = LINE.exec(source)?.[3] ?? '';
  for (let at = LINE.lastIndex; at < source.length; at = LINE.lastIndex) {
    const [, line = '', end = '', after = ''] = LINE.exec(source) ?? [];
    if (line.length <= indent) {
      emptyLines += normalBreak(end) + after;
      continue;
    }
    const isIndented = line[indent] === ' ' || line[indent] === '\t';
    const folds = source[0] === '>' && lineEnd === '\n' && !wasIndented && !isIndented;
    text += folds ? emptyLines || ' ' : lineEnd + emptyLines;
    mark?.(text.length, start + at + indent);
    text += line.slice(indent);
    lineEnd = normalBreak(end);
    emptyLines = after;
    wasIndented = isIndented;
  }
  return text + (chomping === '-' ? '' : lineEnd) + (chomping === '+' ? emptyLines : '');
}
