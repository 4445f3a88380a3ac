export interface Mistake {
  readonly offset: number;
  readonly message: string;
  readonly fix: string;
}

export interface Frame {
  readonly kind: 'block' | 'object' | 'for' | 'list' | 'parens' | 'insert' | 'quoted' | 'heredoc' | 'file';
  readonly offset: number;
  /** A heredoc's closing word, and where its text starts. */
  readonly heredoc?: { marker: string; start: number };
  /** A `?` or a `for` was seen, so a colon may follow. */
  expectsColon?: boolean;
}

export const MAX_NESTING = 200;
/** The grammar's scanner keeps its open templates in a small buffer. */
const MAX_TEMPLATE_NESTING = 60;

export function isText({ kind }: Frame): boolean {
  return kind === 'quoted' || kind === 'heredoc' || kind === 'file';
}

/** A place in the text, with what is open there and what has been written and found so far. */
export class Masker {
  readonly heredocs = new Map<number, { start: number; end: number }>();
  readonly mistakes: Mistake[] = [];
  readonly pieces: string[] = [];
  parsable = true;
  readonly frames: Frame[] = [];
  /** Brackets closed by a line that is indented less than theirs: the likely owners of a missing bracket. */
  readonly outdented: Frame[] = [];
  at = 0;
  /** The last character of code. */
  previous = '\n';
  /** An `=` was seen since the line began, so a `{` opens an object rather than a block. */
  inArgument = false;

  constructor(readonly text: string) {}

  match(pattern: RegExp, offset = this.at): string | undefined {
    pattern.lastIndex = offset;
    return pattern.exec(this.text)?.[0];
  }

  /** Moves past `length` characters, and writes `replacement` and blanks in their place. */
  put(replacement: string, length = replacement.length): void {
    this.pieces.push(replacement.padEnd(length));
    this.at += length;
    this.previous = replacement.trimEnd().at(-1) ?? this.previous;
  }

  mistake(message: string, fix: string, offset = this.at): void {
    this.mistakes.push({ offset, message, fix });
  }

  stop(message: string, fix: string, offset = this.at): void {
    this.mistake(message, fix, offset);
    this.parsable = false;
  }

  open(frame: Omit<Frame, 'offset'>, replacement: string, length?: number): void {
    this.frames.push({ ...frame, offset: this.at });
    const templates = frame.kind === 'insert' ? this.frames.filter(isText).length * 2 : 0;
    if (this.frames.length > MAX_NESTING || templates > MAX_TEMPLATE_NESTING) {
      this.stop('This is nested too deeply.', 'Move the inner parts into locals.');
    }
    this.put(replacement, length);
  }

  private lineStart(offset: number): number {
    return offset === 0 ? 0 : this.text.lastIndexOf('\n', offset - 1) + 1;
  }

  startsLine(): boolean {
    let before = this.at - 1;
    while (this.text[before] === ' ' || this.text[before] === '\t') before--;
    return before < 0 || this.text[before] === '\n';
  }

  indentAt(offset: number): number {
    return this.match(/[ \t]*/y, this.lineStart(offset))?.length ?? 0;
  }
}
