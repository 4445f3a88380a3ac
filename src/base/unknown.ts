// An unknown value is an unfilled placeholder, a reference that only Terraform could know, or a value that is known
// after apply. It is a mark in a text: `${name}`, written with look-alikes of the braces and of the name's punctuation.
// So it equals itself, is as long as what the user wrote, and passes whole through YAML, JSON, TOML and Helm. Only a
// reader of sources makes one, so the `${HOME}` of a shell script stays plain text.

import { isMap } from './tree.js';

const OPEN = '$\uFE5B';
const CLOSE = '\uFE5C';
const MARK = /\$\uFE5B([^\uFE5C]*)\uFE5C/g;
const WHOLE = new RegExp(`^${MARK.source}$`);

/** From a character of ASCII to its full-width form. */
const WIDE = 0xfee0;
const WIDE_SPACE = '\u2423';
const BEFORE_DIGEST = '\u2063';

function widened(character: string): string {
  return /\s/.test(character) ? WIDE_SPACE : String.fromCharCode(character.charCodeAt(0) + WIDE);
}

function narrowed(name: string): string {
  const [shown = ''] = name.split(BEFORE_DIGEST);
  return shown
    .replace(/[\uFF01-\uFF5E]/g, (character) => String.fromCharCode(character.charCodeAt(0) - WIDE))
    .replaceAll(WIDE_SPACE, ' ');
}

/**
 * The mark for a name such as `IMAGE` or `module.eks.cluster_name`. Use it alone, or join it into a text. A `digest`
 * in hexadecimal tells apart two values of one name, and is never shown.
 */
export function unknownValue(name: string, digest?: string): string {
  const hidden = digest === undefined ? '' : BEFORE_DIGEST + digest;
  return OPEN + name.replace(/[\s!-,/:-@[-^`{-~]/g, widened) + hidden + CLOSE;
}

/** Whether a value is one mark and nothing else. It may then stand for any type: a number, a list or a map too. */
export function isUnknown(value: unknown): boolean {
  return typeof value === 'string' && WHOLE.test(value);
}

/** Whether there is a mark anywhere in a value, its keys included. */
export function holdsUnknown(value: unknown): boolean {
  if (typeof value === 'string') return value.includes(OPEN);
  if (Array.isArray(value)) return value.some(holdsUnknown);
  if (!isMap(value)) return false;
  for (const key in value) if (key.includes(OPEN) || holdsUnknown(value[key])) return true;
  return false;
}

/** The names of the marks in a value, each once. */
export function unknownNames(value: unknown): string[] {
  if (typeof value === 'string') return [...new Set([...value.matchAll(MARK)].map(([, name = '']) => narrowed(name)))];
  if (isMap(value)) return unknownNames(Object.entries(value));
  return Array.isArray(value) ? [...new Set(value.flatMap(unknownNames))] : [];
}

/** The texts before, between and after the marks. A text without marks is its own only part. */
export function knownParts(text: string): string[] {
  return text.split(MARK).filter((_, index) => index % 2 === 0);
}

/** A text for the user, with each mark as `${name}`. */
export function asWritten(text: string): string {
  return text.replace(MARK, (_, name: string) => `\${${narrowed(name)}}`);
}

/** `asWritten` for each key and text of plain data, such as a result that leaves karpctl. */
export function allAsWritten<T>(value: T): T {
  if (typeof value === 'string') return asWritten(value) as T;
  if (!holdsUnknown(value)) return value;
  if (Array.isArray(value)) return value.map(allAsWritten) as T;
  return Object.fromEntries(Object.entries(value as object).map(allAsWritten)) as T;
}
