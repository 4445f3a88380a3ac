import type { ValueMap } from '../tree.js';
import type { Path } from './path.js';

/** A text that the user wrote, after decoding. */
export interface SourceFile {
  /** As shown to the user: relative to the working folder. */
  readonly path: string;
  readonly text: string;
  /** The text holds a `set_sensitive` value, so no excerpt of it may be shown. */
  readonly confidential?: boolean;
}

interface OriginDetail {
  /** A bare scalar as it was typed, before YAML gave it a type: `0644`, `1.10`, `no`. */
  readonly spelling?: string;
  /** The value came from `set_sensitive`. */
  readonly sensitive?: boolean;
  /** For a text: where its character at `offset` was written, as in a block scalar, a heredoc or an included file. */
  readonly within?: (offset: number) => Origin;
}

/** A place in a file. Lines and columns count from 1. */
export interface FileOrigin extends OriginDetail {
  readonly kind: 'file';
  readonly file: SourceFile;
  readonly line: number;
  readonly column: number;
}

/** A command-line flag with its argument, such as `--set a.b=1`. */
export interface FlagOrigin extends OriginDetail {
  readonly kind: 'flag';
  readonly flag: string;
}

/** Something that karpctl supplies, such as "the chart's defaults". */
export interface BuiltInOrigin extends OriginDetail {
  readonly kind: 'built-in';
  readonly name: string;
}

export type Origin = FileOrigin | FlagOrigin | BuiltInOrigin;

/** Whether to point at a map entry's key or at its value. */
export type Part = 'key' | 'value';

/** Where a problem is: what the user wrote, and its path in the user's own terms. */
export interface Site {
  readonly origin?: Origin | undefined;
  readonly path?: Path | undefined;
}

/** Finds the site of a path. A path that does not exist gives the origin of its nearest ancestor that does. */
export type Locate = (path: Path, part?: Part) => Site;

/** A value that knows where each of its parts was written. Origins are found on demand, so they cost nothing until used. */
export interface Located<T> {
  readonly value: T;
  readonly locate: Locate;
  /** For an object with unknown values: the object with its marks. `value` is then its known part. */
  readonly written?: ValueMap | undefined;
}

export function describeOrigin(origin: Origin): string {
  if (origin.kind === 'file') return `${origin.file.path}:${origin.line}:${origin.column}`;
  return origin.kind === 'flag' ? origin.flag : origin.name;
}

/** The locator of the part of a value that lies under `prefix`. */
export function locateUnder(locate: Locate, prefix: Path): Locate {
  return (path, part) => locate([...prefix, ...path], part);
}

const lineStartsByFile = new WeakMap<SourceFile, Int32Array>();

/** A file that is refused for its size has millions of lines. The unused part of the array is never given memory. */
function lineStarts(file: SourceFile): Int32Array {
  const known = lineStartsByFile.get(file);
  if (known) return known;
  const { text } = file;
  const room = new Int32Array(text.length + 1);
  let lines = 1;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === 10 || (code === 13 && text.charCodeAt(at + 1) !== 10)) room[lines++] = at + 1;
  }
  const starts = room.subarray(0, lines);
  lineStartsByFile.set(file, starts);
  return starts;
}

/** The line and column of an offset in a file's text. */
export function originAt(file: SourceFile, offset: number): FileOrigin {
  const starts = lineStarts(file);
  let low = 0;
  for (let high = starts.length - 1; low < high;) {
    const middle = (low + high + 1) >> 1;
    if ((starts[middle] ?? 0) <= offset) low = middle;
    else high = middle - 1;
  }
  return { kind: 'file', file, line: low + 1, column: offset - (starts[low] ?? 0) + 1 };
}

/** The inverse of `originAt`. */
export function offsetOf({ file, line, column }: FileOrigin): number {
  return (lineStarts(file)[line - 1] ?? file.text.length) + column - 1;
}

/** One line of a file, without its line end. */
export function lineText(file: SourceFile, line: number): string {
  const starts = lineStarts(file);
  return file.text.slice(starts[line - 1] ?? file.text.length, starts[line]).replace(/[\r\n]+$/, '');
}
