import { codes as baseCodes } from '../../../base/codes.js';
import type { Code } from '../../../base/diagnostics/diagnostic.js';
import { codes } from '../codes.js';
import { LIMITS } from '../../../base/limits.js';
import type { Scalar, Value } from '../../../base/tree.js';

/** Why an argument cannot be applied. `applySet` adds where it was written. */
export class SetProblem extends Error {
  constructor(
    message: string,
    readonly fix: string,
    readonly code: Code = codes.setSyntax,
  ) {
    super(message);
  }
}

const JSON_SCALAR = /true|false|null|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/y;
const INT64 = 2n ** 63n;

/** Reads the pieces of a `--set` argument from left to right. */
export class SetScanner {
  private offset = 0;

  constructor(
    private readonly text: string,
    /** Whether a backslash makes the next character plain text. */
    private readonly escapes: boolean,
  ) {}

  get atEnd(): boolean {
    return this.offset >= this.text.length;
  }

  /** Takes `character` if it comes next. */
  take(character: string): boolean {
    if (this.text[this.offset] !== character) return false;
    this.offset++;
    return true;
  }

  /** The text up to one of `stops`, and which of them it was. No stop means the end of the argument. */
  until(stops: string): { word: string; stop: string | undefined } {
    let word = '';
    let start = this.offset;
    for (; !this.atEnd; this.offset++) {
      const character = this.text.charAt(this.offset);
      if (stops.includes(character)) return { word: word + this.text.slice(start, this.offset++), stop: character };
      if (character !== '\\' || !this.escapes) continue;
      word += this.text.slice(start, this.offset);
      start = ++this.offset;
    }
    return { word: word + this.text.slice(start), stop: undefined };
  }

  /** One JSON value and the comma after it, which Helm does not insist on. No value at all is null. */
  json(): Value {
    if (this.skipSeparator()) return null;
    const start = this.offset;
    JSON_SCALAR.lastIndex = start;
    this.offset = JSON_SCALAR.test(this.text) ? JSON_SCALAR.lastIndex : jsonEnd(this.text, start);
    const source = this.text.slice(start, this.offset);
    const isCutNumber = /^-?\d+\.$|^[-\d.]+[eE]$/.test(this.text.slice(start, this.offset + 1));
    const value = parseJson(isCutNumber ? '' : source);
    this.skipSeparator();
    return value;
  }

  private skipSeparator(): boolean {
    while (/\p{White_Space}/u.test(this.text.charAt(this.offset))) this.offset++;
    return this.atEnd || this.take(',');
  }
}

/** The end of the JSON text, map or list at `start`, judged by its quotes and brackets alone. */
function jsonEnd(text: string, start: number): number {
  let [at, depth, inText] = [start, 0, false];
  do {
    const character = text[at++];
    if (character === '"') inText = !inText;
    else if (inText) at += character === '\\' ? 1 : 0;
    else if (character === '{' || character === '[') depth++;
    else if (character === '}' || character === ']') depth--;
    if (depth > LIMITS.depth) throw tooDeep();
  } while (at < text.length && (inText || depth > 0));
  return at;
}

export function tooDeep(): SetProblem {
  const message = `The value is nested more than ${LIMITS.depth} deep, the most that karpctl reads.`;
  return new SetProblem(message, 'Nest it less deeply.', baseCodes.limitExceeded);
}

/** JSON as Go reads it: a number must fit a float, and half of a surrogate pair becomes U+FFFD. */
export function parseJson(text: string): Value {
  jsonEnd(text, 0);
  try {
    return JSON.parse(text, (_, value: unknown) => {
      if (typeof value === 'number' && !Number.isFinite(value)) throw new RangeError();
      return typeof value === 'string' ? value.replace(/\p{Cs}/gu, '\uFFFD') : value === 0 ? 0 : value;
    }) as Value;
  } catch {
    throw new SetProblem('The value is not valid JSON.', `Text needs double quotes, as in --set-json 'name="text"'.`);
  }
}

/** The type that `--set` gives a word: a boolean, null, an int64 that does not start with 0, or else text. */
export function typeWord(word: string): Scalar {
  if (/^(?:true|false)$/iu.test(word)) return word.length === 4;
  if (/^null$/i.test(word)) return null;
  if (!/^(?:0|[1-9]\d{0,18}|[+-]0*\d{1,19})$/.test(word)) return word;
  const value = BigInt(word);
  if (value < -INT64 || value >= INT64) return word;
  return Number.isSafeInteger(Number(value)) ? Number(value) : value;
}
