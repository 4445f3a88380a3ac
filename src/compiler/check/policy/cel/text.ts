// Kubernetes' functions on strings. Go counts code points, and its regular expressions are RE2.

import { isUtf8 } from 'node:buffer';
import { RE2JS } from 're2js';
import { byText } from '../../../../base/tree.js';
import { operate } from './library.js';
import { fail, isCelMap, isList, NoValue, typeName, type Overloads } from './values.js';

const patterns = new Map<string, RE2JS>();

export function regex(pattern: string): RE2JS {
  try {
    const compiled = patterns.get(pattern) ?? RE2JS.compile(pattern);
    patterns.set(pattern, compiled);
    return compiled;
  } catch (error) {
    return fail((error as Error).message);
  }
}

/** As in Go, an empty match straight after another does not count. */
function findAll(text: string, pattern: string, most = -1n): string[] {
  const matcher = regex(pattern).matcher(text);
  const found: string[] = [];
  for (let last = -1; BigInt(found.length) !== most && matcher.find(); last = matcher.end())
    if (matcher.end() !== last) found.push(matcher.group() ?? '');
  return found;
}

function substring(text: string, start: bigint, end?: bigint): string {
  const points = [...text];
  const stop = end ?? points.length;
  if (start < 0 || stop > points.length || start > stop) fail(`index out of range: ${start}`);
  return points.slice(Number(start), Number(stop)).join('');
}

function search(method: 'indexOf' | 'lastIndexOf') {
  return (text: string, part: string, from?: bigint): bigint => {
    if (from !== undefined && from < 0) fail(`index out of range: ${from}`);
    const points = [...text];
    if (from !== undefined && from >= points.length) return part === '' ? BigInt(points.length) : -1n;
    const found = text[method](part, from === undefined ? undefined : points.slice(0, Number(from)).join('').length);
    return BigInt(found < 0 ? -1 : [...text.slice(0, found)].length);
  };
}

function split(text: string, separator: string, most = -1n): string[] {
  const parts = separator === '' ? [...text] : text.split(separator);
  if (most < 0 || parts.length <= most) return parts;
  return most === 0n ? [] : [...parts.slice(0, Number(most) - 1), parts.slice(Number(most) - 1).join(separator)];
}

function replace(text: string, part: string, by: string, most = -1n): string {
  const [first = '', ...rest] = part === '' ? ['', ...text, ''] : text.split(part);
  return first + rest.map((each, index) => (most < 0 || index < most ? by : part) + each).join('');
}

function join(list: readonly unknown[], separator = ''): string {
  return list.map((item) => (typeof item === 'string' ? item : fail('join: invalid input'))).join(separator);
}

/** Go writes a double with an exponent from 1e6 up, and below 1e-4. */
function doubleText(value: number): string {
  const size = Math.abs(value);
  if (Object.is(value, -0)) return '-0';
  if (!Number.isFinite(value)) return String(operate('string(a)', [value]));
  return size === 0 || (size >= 1e-4 && size < 1e6) ? `${value}` : value.toExponential().replace(/e(.)(\d)$/, 'e$10$2');
}

const [SPECIAL, ESCAPES] = ['\x07\b\f\n\r\t\v\\"', 'abfnrtv\\"'];

function quote(text: string): string {
  return `"${[...text].map((each) => (SPECIAL.includes(each) ? `\\${ESCAPES[SPECIAL.indexOf(each)]}` : each)).join('')}"`;
}

function shown(value: unknown, isNested = false): string {
  if (isList(value)) return `[${value.map((item) => shown(item, true)).join(', ')}]`;
  if (isCelMap(value)) {
    const entries = [...value].map(([key, item]) => `${shown(key, true)}:${shown(item, true)}`);
    return `{${entries.sort(byText).join(', ')}}`;
  }
  if (typeof value === 'string') return isNested ? quote(value) : value;
  if (typeof value === 'number') return isNested ? value.toFixed(6) : doubleText(value);
  if (/^(null|bool|int|uint)$/.test(typeName(value))) return String(value);
  throw new NoValue('offline', `format() of the type ${typeName(value)}`);
}

function clause(verb: string, precision: string | undefined, value: unknown): string {
  if (verb === 's') return shown(value);
  if (verb === 'd')
    return typeName(value).endsWith('int') ? String(value) : fail('decimal clause can only be used on integers');
  if (verb !== 'f') throw new NoValue('offline', `the clause %${verb} of format()`);
  if (typeof value !== 'number') fail('fixed-point clause can only be used on doubles');
  const digits = Math.min(Number(precision ?? 6), 20);
  return value.toLocaleString('en-US', { minimumFractionDigits: digits, maximumFractionDigits: digits });
}

function format(text: string, values: readonly unknown[]): string {
  let used = 0;
  return text.replace(/%(?:\.(\d+))?(.?)/g, (_, precision: string | undefined, verb: string) => {
    if (verb === '%') return verb;
    return used < values.length ? clause(verb, precision, values[used++]) : fail(`index ${used} out of range`);
  });
}

/** The library also takes JavaScript's spellings, such as `0x10` and an empty text. */
function toNumber(type: string, spelling: RegExp) {
  return (text: string): unknown =>
    spelling.test(text) ? operate(`${type}(a)`, [text]) : fail(`type conversion error from 'string' to '${type}'`);
}

const matches = (text: string, pattern: string): boolean => regex(pattern).matcher(text).find();

export const TEXT_FUNCTIONS: Overloads = {
  'matches(string,string)': matches,
  'string.matches(string)': matches,
  'string.find(string)': (text: string, pattern: string) => findAll(text, pattern, 1n)[0] ?? '',
  'string.findAll(string)': findAll,
  'string.findAll(string,int)': findAll,
  'string.charAt(int)': (text: string, index: bigint) => [...substring(text, index)][0] ?? '',
  'string.indexOf(string)': search('indexOf'),
  'string.indexOf(string,int)': search('indexOf'),
  'string.lastIndexOf(string)': search('lastIndexOf'),
  'string.lastIndexOf(string,int)': search('lastIndexOf'),
  'string.trim()': (text: string) => text.replace(/^\p{White_Space}+|\p{White_Space}+$/gu, ''),
  'string.lowerAscii()': (text: string) => text.replace(/[A-Z]+/g, (part) => part.toLowerCase()),
  'string.upperAscii()': (text: string) => text.replace(/[a-z]+/g, (part) => part.toUpperCase()),
  'string.replace(string,string)': replace,
  'string.replace(string,string,int)': replace,
  'string.split(string)': split,
  'string.split(string,int)': split,
  'string.substring(int)': substring,
  'string.substring(int,int)': substring,
  'string.format(list)': format,
  'list.join()': join,
  'list.join(string)': join,
  'strings.quote(string)': quote,
  'string(double)': doubleText,
  'string(bytes)': (bytes: Uint8Array) =>
    isUtf8(bytes) ? Buffer.from(bytes).toString() : fail('invalid UTF-8 in bytes'),
  'int(string)': toNumber('int', /^[+-]?\d+$/),
  'uint(string)': toNumber('uint', /^\d+$/),
  'double(string)': toNumber('double', /^([+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf|infinity)|nan)$/i),
};
