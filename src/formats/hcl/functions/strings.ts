import { asInteger, asItems, asString, convert } from '../language/convert.js';
import { invalid, overLimit } from '../language/errors.js';
import {
  bool,
  byCodePoint,
  checkCount,
  checkSize,
  checkTextLength,
  joinTexts,
  sequence,
  STRING,
  string,
  stringList,
  type HclString,
  type HclValue,
} from '../language/value.js';
import { fixed, shallow, variadic, type Definition, type Definitions } from './definition.js';

/** The segmenter takes time by the square of a text's length. */
const MAX_SEGMENTED = 20_000;

let segmenter: Intl.Segmenter | undefined;

/** What Terraform counts as characters: an emoji with its modifiers is one. */
export function characters(text: string): string[] {
  checkTextLength(text);
  if (/^[ -~\n\t]*$/.test(text)) return [...text];
  if (text.length > MAX_SEGMENTED) throw overLimit('This text is too long to count its non-ASCII characters.');
  segmenter ??= new Intl.Segmenter('en');
  return Array.from(segmenter.segment(text), ({ segment }) => segment);
}

function asText(value: HclValue): HclString {
  return value.kind === 'string' ? value : { ...string(asString(value)), origin: value.origin };
}

/** A part of a text that still knows where it was written. */
function part(text: HclString, start: number, end: number): HclString {
  return { ...string(text.value.slice(start, end), (offset) => text.within?.(start + offset)), origin: text.origin };
}

/** Parts of several lines may be documents, and so keep their places. */
function split(separatorValue: HclValue, value: HclValue): HclValue {
  const separator = asString(separatorValue);
  const text = asText(value);
  const pieces = separator === '' ? [...text.value] : text.value.split(separator);
  if (!text.within || !pieces.some((piece) => piece.includes('\n'))) return stringList(pieces);
  checkCount(pieces.length);
  let start = 0;
  const items = pieces.map((piece) => {
    const from = start;
    start += piece.length + separator.length;
    return part(text, from, from + piece.length);
  });
  return sequence('list', items, STRING);
}

function trimmed(value: HclValue, atStart: (char: string) => boolean, atEnd = atStart): HclValue {
  const text = asText(value);
  checkTextLength(text.value);
  const points = [...text.value];
  const first = points.findIndex((char) => !atStart(char));
  if (first < 0) return string('');
  const lengthOf = (end: number): number => points.slice(0, end).join('').length;
  return part(text, lengthOf(first), lengthOf(points.findLastIndex((char) => !atEnd(char)) + 1));
}

function indent(width: HclValue, value: HclValue): HclValue {
  const spaces = asInteger(width);
  const text = asText(value);
  if (spaces < 0) throw invalid('The width must not be negative.');
  checkSize(spaces);
  const padding = string(' '.repeat(spaces));
  const pieces: HclString[] = [];
  let start = 0;
  for (const { index } of text.value.matchAll(/\n/g)) {
    checkCount(pieces.push(part(text, start, index + 1), padding));
    start = index + 1;
  }
  return joinTexts([...pieces, part(text, start, text.value.length)]);
}

function join(separator: HclValue, ...lists: HclValue[]): HclValue {
  const between = asText(separator);
  return joinTexts(
    lists.flatMap(asItems).flatMap((item, index) => (index > 0 ? [between, asText(item)] : [asText(item)])),
  );
}

function substring(text: HclValue, from: HclValue, count: HclValue): HclValue {
  // Terraform reads a length of 0 after a negative offset as "to the end".
  const length = asInteger(count) || (asInteger(from) < 0 ? -1 : 0);
  return string(
    characters(asString(text))
      .slice(asInteger(from))
      .slice(0, length < 0 ? undefined : length)
      .join(''),
  );
}

/** Go changes case one code point at a time, and leaves alone one that would become several, such as ß. */
function recase(text: string, change: (char: string) => string): string {
  return text.replace(/[a-zA-Z]+|\P{ASCII}/gu, (run) => {
    const changed = change(run);
    if (changed.length === run.length) return changed;
    return run === 'İ' ? 'i' : run;
  });
}

const upper = (text: string): string => recase(text, (char) => char.toUpperCase());

const onText = (change: (text: string) => string): Definition => fixed((text) => string(change(asString(text))));
const onTexts = (run: (a: string, b: string) => HclValue): Definition => fixed((a, b) => run(asString(a), asString(b)));

export const stringFunctions: Definitions = {
  chomp: fixed((text) =>
    trimmed(
      text,
      () => false,
      (char) => char === '\n' || char === '\r',
    ),
  ),
  endswith: onTexts((text, suffix) => bool(text.endsWith(suffix))),
  indent: fixed(indent),
  join: variadic(2, join),
  lower: onText((text) => recase(text, (char) => char.toLowerCase())),
  nonsensitive: fixed((value) => ({ ...value, sensitive: false })),
  sensitive: shallow(fixed((value) => ({ ...value, sensitive: true }))),
  sort: fixed((list) => stringList(asItems(list).map(asString).sort(byCodePoint))),
  split: fixed(split),
  startswith: onTexts((text, prefix) => bool(text.startsWith(prefix))),
  strcontains: onTexts((text, wanted) => bool(text.includes(wanted))),
  strrev: onText((text) => characters(text).reverse().join('')),
  substr: fixed(substring),
  title: onText((text) => text.replace(/(?<=^|[^\w\x80-\u{10ffff}]|\p{White_Space})./gu, upper)),
  tostring: fixed((value) => convert(value, STRING)),
  trim: fixed((text, cut) => {
    const unwanted = new Set(asString(cut));
    return trimmed(text, (char) => unwanted.has(char));
  }),
  trimprefix: onTexts((text, prefix) => string(text.startsWith(prefix) ? text.slice(prefix.length) : text)),
  trimspace: fixed((text) => trimmed(text, (char) => /\p{White_Space}/u.test(char))),
  trimsuffix: onTexts((text, suffix) =>
    string(text.endsWith(suffix) ? text.slice(0, text.length - suffix.length) : text),
  ),
  upper: onText(upper),
};
