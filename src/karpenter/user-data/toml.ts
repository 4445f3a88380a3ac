import { Flaw } from './flaw.js';
import { loadTomlLibrary } from './load-toml.cjs';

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
  const { parse, TomlError } = loadTomlLibrary();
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
  return `${loadTomlLibrary().stringify(table, { numbersAsFloat: true }).trimEnd()}\n`;
}

const NAME = String.raw`(?:[\w-]+|"(?:[^"\\\n]|\\.)*"|'[^'\n]*')`;
const KEY = String.raw`${NAME}(?:[ \t]*\.[ \t]*${NAME})*`;
/** A table's header, a key, or what must be skipped because it could hold either: a comment or a string. */
const STATEMENT = new RegExp(
  String.raw`^([ \t]*)(?:\[\[?[ \t]*(${KEY})[ \t]*\]|(${KEY})[ \t]*=)|#.*|"""(?:[^\\]|\\[^])*?"""|'''[^]*?'''|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'`,
  'gm',
);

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
