// `${NAME}` in YAML, as envsubst, Flux and Terraform's templatefile write it, and the `<<NAME>>` that sed fills in.

import { originAt, type Origin, type SourceFile } from '../base/diagnostics/origin.js';
import { getKey } from '../base/tree.js';
import { unknownValue } from '../base/unknown.js';
import type { SourceOptions } from './form.js';
import { TEMPLATE_ENDING } from './tree.js';

/** A text with its placeholders replaced, and where each of its offsets was written. */
export interface FilledText {
  readonly text: string;
  readonly originAt: (offset: number) => Origin;
}

const PLACEHOLDER = /\$\$\{|\$\{([^{}\n]+)\}|\$([A-Z][A-Z\d_]+)\b|<<([A-Z][A-Z\d_]*)>>/g;

/** Finds a key, given as a pattern, and all the lines that are indented further. */
function entryPattern(key: string): RegExp {
  return new RegExp(String.raw`^( *)["']?${key}["']?:.*(?:[\r\n]+\1 .*|[\r\n]+ *(?=[\r\n]))*`, 'gm');
}

const USER_DATA = entryPattern('userData');
/** kubectl's copy of the whole object, user data included. */
const LAST_APPLIED = entryPattern(String.raw`kubectl\.kubernetes\.io/last-applied-configuration`);
/** What the API server sets. User data that comes from a cluster is final, script or not. */
const FROM_CLUSTER = /^ *"?resourceVersion"?: *["']\d+["']/m;
const COMMENT = /^[ \t]*#.*/gm;
const SCRIPT = /#!|<powershell>|shellscript|bootstrap\.sh/i;

type Range = readonly [start: number, end: number];

function rangesOf(text: string, pattern: RegExp, counts: (found: string) => boolean = () => true): Range[] {
  return [...text.matchAll(pattern)].flatMap(({ 0: found, index }) =>
    counts(found) ? [[index, index + found.length] as const] : [],
  );
}

/** Tells whether offsets lie in ranges. Both must ascend. */
function membership(ranges: readonly Range[]): (offset: number) => boolean {
  let next = 0;
  return (offset) => {
    while ((ranges[next]?.[1] ?? Infinity) <= offset) next++;
    return (ranges[next]?.[0] ?? Infinity) <= offset;
  };
}

interface Placeholder {
  readonly index: number;
  readonly written: string;
  /** What stands between the braces. Absent for `$${`, which is how a template writes a plain `${`. */
  readonly expression: string | undefined;
  /** The variable, without a default such as `:-value`. */
  readonly name: string;
  readonly isInScript: boolean;
}

function placeholdersIn(text: string): Placeholder[] {
  const isLive = FROM_CLUSTER.test(text);
  const inScript = membership(rangesOf(text, USER_DATA, (found) => isLive || SCRIPT.test(found)));
  const inCopy = membership(rangesOf(text, LAST_APPLIED));
  const inComment = membership(rangesOf(text, COMMENT));
  return [...text.matchAll(PLACEHOLDER)].map(({ 0: written, 1: braced, 2: bare, 3: angled, index }) => {
    const expression = (braced ?? bare ?? angled)?.trim();
    const name = expression?.replace(/^(\w+):?[-=].*/, '$1') ?? '';
    return { index, written, expression, name, isInScript: inScript(index) || inCopy(index) || inComment(index) };
  });
}

/**
 * Fills the placeholders that `vars` name, and makes the others unknown values. In a script in user data, a name is
 * the shell's own unless the rest of the file uses it too, or the file is a template.
 */
export function fillPlaceholders(file: SourceFile, vars: SourceOptions['vars'] = {}): FilledText {
  const placeholders = /\$|<</.test(file.text) ? placeholdersIn(file.text) : [];
  const isTemplate = TEMPLATE_ENDING.test(file.path);
  const outside = new Set(placeholders.filter(({ isInScript }) => !isInScript).map(({ name }) => name));
  const replacementOf = ({ written, expression, name, isInScript }: Placeholder): string => {
    if (expression === undefined) return isTemplate ? '${' : written;
    const isOurs = !isInScript || outside.has(name) || (isTemplate && written.startsWith('${'));
    return getKey(vars, name) ?? (isOurs ? unknownValue(expression) : written);
  };

  const pieces: { start: number; end: number; from: number; to: number }[] = [];
  let text = '';
  let done = 0;
  for (const placeholder of placeholders) {
    const { index, written } = placeholder;
    const start = text.length + index - done;
    text += file.text.slice(done, index) + replacementOf(placeholder);
    done = index + written.length;
    pieces.push({ start, end: text.length, from: index, to: done });
  }
  const writtenAt = (offset: number): number => {
    const piece = pieces.findLast(({ start }) => start <= offset);
    if (!piece) return offset;
    return offset < piece.end ? piece.from : piece.to + offset - piece.end;
  };
  return { text: text + file.text.slice(done), originAt: (offset) => originAt(file, writtenAt(offset)) };
}
