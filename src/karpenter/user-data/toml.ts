import { parse, stringify, TomlError } from 'smol-toml';
import { Flaw } from './flaw.js';

/** An integer is a `bigint` and a float a `number`, so that each keeps its type when it is written again. */
export type TomlValue = string | bigint | number | boolean | Date | TomlValue[] | TomlTable;
export interface TomlTable {
  [key: string]: TomlValue;
}

export function isTable(value: TomlValue | undefined): value is TomlTable {
  return typeof value === 'object' && !Array.isArray(value) && !(value instanceof Date);
}

export function tomlAt(root: TomlValue | undefined, path: readonly string[]): TomlValue | undefined {
  return path.reduce((value, key) => (isTable(value) && Object.hasOwn(value, key) ? value[key] : undefined), root);
}

export function readToml(text: string): TomlTable | Flaw {
  try {
    return parse(text, { integersAsBigInt: true });
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const lineStart = text.split('\n', error.line - 1).reduce((offset, line) => offset + line.length + 1, 0);
    const reason = error.message.split('\n')[0]?.replace('Invalid TOML document: ', '');
    return new Flaw(lineStart + error.column - 1, `The TOML is not valid: ${reason}.`);
  }
}

export function writeToml(table: TomlTable): string {
  return `${stringify(table, { numbersAsFloat: true }).trimEnd()}\n`;
}

const NAME = String.raw`(?:[\w-]+|"(?:[^"\\\n]|\\.)*"|'[^'\n]*')`;
const KEY = String.raw`${NAME}(?:[ \t]*\.[ \t]*${NAME})*`;
/** A comment or a string, which could hold anything. */
const OPAQUE = String.raw`#.*|"""(?:[^\\]|\\[^])*?"{3,5}|'''[^]*?'{3,5}|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'`;
/** A table's header, a key, or what must be skipped. */
const STATEMENT = new RegExp(String.raw`^([ \t]*)(?:\[\[?[ \t]*(${KEY})[ \t]*\]|(${KEY})[ \t]*=)|${OPAQUE}`, 'gm');

/** Where an inline table has a line break or a last comma, which TOML allows only from 1.1 on. -1 where none has. */
export function looseInlineTable(text: string): number {
  const open: { bracket: string; offset: number }[] = [];
  for (const { index, 0: token } of text.matchAll(new RegExp(String.raw`${OPAQUE}|,(?=[ \t]*\})|[[\]{}\n]`, 'g'))) {
    const inner = open.at(-1);
    if (token === '[' || token === '{') open.push({ bracket: token, offset: index });
    else if (token === ']' || token === '}') open.pop();
    else if ((token === '\n' || token === ',') && inner?.bracket === '{') return inner.offset;
  }
  return -1;
}

function splitKey(key: string): string[] {
  return (key.match(new RegExp(NAME, 'g')) ?? []).map((name) => (/^["']/.test(name) ? name.slice(1, -1) : name));
}

/** Where a key of a valid text was written, or else the first line that comes closest to it. */
export function tomlOffset(text: string, path: readonly string[]): number {
  let table: string[] = [];
  let best = { depth: 0, offset: 0 };
  for (const { index, 1: indent = '', 2: header, 3: key } of text.matchAll(STATEMENT)) {
    if (header !== undefined) table = splitKey(header);
    else if (key === undefined) continue;
    const full = key === undefined ? table : [...table, ...splitKey(key)];
    const differsAt = path.findIndex((step, place) => step !== full[place]);
    const depth = differsAt < 0 ? path.length : differsAt;
    if (depth > best.depth) best = { depth, offset: index + indent.length };
  }
  return best.offset;
}
