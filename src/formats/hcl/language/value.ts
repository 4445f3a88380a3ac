import type { Diagnostic } from '../../../base/diagnostics/diagnostic.js';
import type { Origin } from '../../../base/diagnostics/origin.js';
import { overLimit } from './errors.js';
import { wholeNumber, type Num } from './number.js';

export type Type =
  | { readonly kind: 'any' | 'string' | 'number' | 'bool' }
  | { readonly kind: 'list' | 'set' | 'map'; readonly element: Type }
  | { readonly kind: 'tuple'; readonly elements: readonly Type[] }
  | {
      readonly kind: 'object';
      readonly attributes: ReadonlyMap<string, Type>;
      /** The `optional()` attributes, each with its default or a null. */
      readonly defaults?: ReadonlyMap<string, HclValue>;
    }
  | { readonly kind: 'unknown'; readonly value: HclValue };

export const ANY: Type = { kind: 'any' };
export const STRING: Type = { kind: 'string' };
export const NUMBER: Type = { kind: 'number' };
export const BOOL: Type = { kind: 'bool' };

/** Why a value is unknown: something that `--var` can give, or a problem that counts only if the value is needed. */
export type Gap =
  | { readonly kind: 'missing'; readonly name: string; readonly origin: Origin }
  | {
      readonly kind: 'problem';
      readonly diagnostic: Diagnostic;
      /** Where a condition was only assumed to hold: it, and the texts that it chooses between. */
      readonly assumed?: readonly HclValue[];
    };

/** A summary of all that a collection holds. Values share their parts, so a walk could take far longer than building. */
interface Extent {
  readonly size: number;
  readonly depth: number;
  readonly known: boolean;
  readonly secret: boolean;
}

interface Marks {
  readonly origin?: Origin | undefined;
  /** Of the key that this value was written under. */
  readonly keyOrigin?: Origin | undefined;
  /** Terraform would hide this value. */
  readonly sensitive?: boolean;
}

export type HclValue = Marks &
  (
    | { readonly kind: 'null'; readonly type: Type }
    | { readonly kind: 'bool'; readonly value: boolean }
    | { readonly kind: 'number'; readonly value: Num }
    | { readonly kind: 'string'; readonly value: string; readonly within?: Within | undefined }
    | ({
        readonly kind: 'tuple' | 'list' | 'set';
        readonly items: readonly HclValue[];
        readonly element: Type;
      } & Extent)
    | ({
        readonly kind: 'object' | 'map';
        readonly entries: ReadonlyMap<string, HclValue>;
        readonly element: Type;
      } & Extent)
    | {
        readonly kind: 'unknown';
        readonly causes: readonly (Gap | HclValue)[];
        /** The text of a reference, such as `module.eks`, which further steps make longer. */
        readonly reference?: string;
        /** As much of it as is known: a text with marks in it, or a number that may turn out to be a string. */
        readonly outline?: HclValue;
        /** The same for two unknown values only if Terraform would compute them in the same way. */
        readonly identity?: () => string;
      }
  );

/** Finds where a character of a text was written. */
export type Within = (offset: number) => Origin | undefined;
export type HclString = Extract<HclValue, { kind: 'string' }>;
export type Sequence = Extract<HclValue, { items: unknown }>;
export type Mapping = Extract<HclValue, { entries: unknown }>;

const MAX_SIZE = 32 * 1024 * 1024;
const MAX_DEPTH = 200;
/** What a value counts for besides its text, so that a collection holds half a million values at most. */
const VALUE_SIZE = 64;

export const NULL: HclValue = { kind: 'null', type: ANY };

/** Call it before building anything whose size the input multiplies. */
export function checkSize(size: number): void {
  if (size > MAX_SIZE) throw overLimit('This value is larger than 32 MB.');
}

/** Call it before taking a text apart into its characters. */
export function checkTextLength(text: string): void {
  if (text.length > MAX_SIZE / 16)
    throw overLimit('This text is larger than 2 MB, which is too large for this function.');
}

export function checkCount(count: number): void {
  checkSize(count * VALUE_SIZE);
}

export const isSequence = (value: HclValue): value is Sequence => 'items' in value;
export const isMapping = (value: HclValue): value is Mapping => 'entries' in value;

export function isKnown(value: HclValue): boolean {
  return 'known' in value ? value.known : value.kind !== 'unknown';
}

export function sizeOf(value: HclValue): number {
  return 'size' in value ? value.size : VALUE_SIZE + (value.kind === 'string' ? value.value.length : 0);
}

export function childrenOf(value: HclValue): readonly HclValue[] {
  if (isSequence(value)) return value.items;
  return isMapping(value) ? [...value.entries.values()] : [];
}

function extentOf(children: Iterable<HclValue>, keySize = 0): Extent {
  let size = VALUE_SIZE + keySize;
  let depth = 1;
  let known = true;
  let secret = false;
  for (const child of children) {
    size += sizeOf(child);
    if ('depth' in child) depth = Math.max(depth, child.depth + 1);
    known &&= isKnown(child);
    secret ||= holdsSensitive(child);
  }
  checkSize(size);
  if (depth > MAX_DEPTH) throw overLimit(`This value is nested more than ${MAX_DEPTH} deep.`);
  return { size, depth, known, secret };
}

/** A copy with other marks. In Node 20 a spread that adds a key is many times slower, and most steps make one. */
export function withMarks<T extends HclValue>(value: T, marks: Marks): T {
  return Object.assign({}, value, marks);
}

export function bool(value: boolean): HclValue {
  return { kind: 'bool', value };
}

export function number(value: Num | number | bigint): HclValue {
  return { kind: 'number', value: typeof value === 'object' ? value : wholeNumber(value) };
}

/** Terraform keeps every string in Unicode's composed form. */
export function string(value: string, within?: Within): HclString {
  checkSize(value.length);
  return { kind: 'string', value: value.normalize('NFC'), within };
}

export function sequence(kind: Sequence['kind'], items: readonly HclValue[], element = ANY): Sequence {
  return { kind, items, element, ...extentOf(items) };
}

export function stringList(texts: readonly string[]): Sequence {
  checkCount(texts.length);
  return sequence(
    'list',
    texts.map((text) => string(text)),
    STRING,
  );
}

/** Orders texts by code point, as Go orders them by their UTF-8 bytes. */
export function byCodePoint(a: string, b: string): number {
  let at = 0;
  while (at < a.length && a.charCodeAt(at) === b.charCodeAt(at)) at++;
  return (a.codePointAt(at) ?? -1) - (b.codePointAt(at) ?? -1);
}

/** The last of two equal keys wins, and the keys end up in Terraform's order. */
export function mapping(kind: Mapping['kind'], pairs: Iterable<readonly [string, HclValue]>, element = ANY): Mapping {
  const entries = new Map([...new Map(pairs)].sort(([a], [b]) => byCodePoint(a, b)));
  const keySize = [...entries.keys()].reduce((sum, key) => sum + key.length, 0);
  return { kind, entries, element, ...extentOf(entries.values(), keySize) };
}

export function unknown(causes: readonly (Gap | HclValue)[], outline?: HclValue): HclValue {
  return outline ? { kind: 'unknown', causes, outline } : { kind: 'unknown', causes };
}

/** Every reason why some part of these values is unknown, in the order met. */
export function gapsOf(values: readonly HclValue[]): Gap[] {
  const gaps: Gap[] = [];
  const seen = new Set<Gap | HclValue>();
  const pending: (Gap | HclValue)[] = values.toReversed();
  for (let next = pending.pop(); next; next = pending.pop()) {
    if (seen.has(next)) continue;
    seen.add(next);
    if (next.kind === 'missing' || next.kind === 'problem') gaps.push(next);
    else if (!isKnown(next)) {
      for (const cause of (next.kind === 'unknown' ? next.causes : childrenOf(next)).toReversed()) pending.push(cause);
    }
  }
  return gaps;
}

/** `a string`, `an object`, `null`. */
export function describeKind({ kind }: HclValue | Type): string {
  return kind === 'null' ? kind : `${kind === 'object' ? 'an' : 'a'} ${kind}`;
}

/** Joins texts, and remembers where each came from. */
export function joinTexts(pieces: readonly HclString[]): HclString {
  let length = 0;
  const starts = pieces.map(({ value }) => (length += value.length) - value.length);
  checkSize(length);
  return string(pieces.map(({ value }) => value).join(''), (offset) => {
    let low = 0;
    for (let high = starts.length - 1; low < high;) {
      const middle = (low + high + 1) >> 1;
      if ((starts[middle] ?? 0) <= offset) low = middle;
      else high = middle - 1;
    }
    return pieces[low]?.within?.(offset - (starts[low] ?? 0)) ?? pieces[low]?.origin;
  });
}

/** What an expression that may turn out not to be needed would ask `--var` for, so that one error can list it all. */
export function missingOnly(value: HclValue): HclValue {
  return unknown(gapsOf([value]).filter(({ kind }) => kind === 'missing'));
}

export function holdsSensitive(value: HclValue): boolean {
  return value.sensitive === true || ('secret' in value && value.secret);
}

/** A value that was computed from a sensitive one is sensitive too. */
export function taintedBy(inputs: readonly HclValue[], result: HclValue): HclValue {
  return inputs.some(holdsSensitive) ? withMarks(result, { sensitive: true }) : result;
}
