/**
 * tree-sitter's HCL grammar is made for editors: it ignores line ends, misreads some heredocs and numbers, and cannot
 * say what is wrong. So it gets a masked copy of the text, of the same length, in which every template is a quoted
 * string of blanks, comments are blank, and only the line ends that end an argument remain. Names and literal text are
 * then read from the original. The same pass names the mistakes that people commonly make, and masks those too.
 */

export interface Mistake {
  readonly offset: number;
  readonly message: string;
  readonly fix: string;
}

export interface Masked {
  readonly text: string;
  /** Where the literal text of each heredoc starts and ends, by the offset of its `<<`. */
  readonly heredocs: ReadonlyMap<number, { start: number; end: number }>;
  readonly mistakes: readonly Mistake[];
  /** False where the masked text is too broken to be worth parsing. */
  readonly parsable: boolean;
}

interface Frame {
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

/** Tokens, gaps and lines of text: some 15,000 lines of ordinary Terraform. */
const MAX_PIECES = 150_000;
const MOST_MISTAKES = 20;

const CLOSERS = { block: '}', object: '}', for: '}', insert: '}', list: ']', parens: ')' } as const;
const WORD = /[\p{ID_Start}_][\p{ID_Continue}-]*(?:::[\p{ID_Continue}-]+)*/uy;
const NUMBER = /\d+(?:\.\d+)?(?:[eE][-+]?\d+)?/y;
const COMMENT = /(?:#|\/\/)[^\n]*|\/\*[^]*?\*\//y;
const OMISSION = /(?:\.\.\.|…)(?!\s*(?:[)}]|if\b))[^\n]*|(?:\.\.\.|…)(?=[ \t]*\n)/y;
const FOR_AHEAD = /(?:\s|(?:#|\/\/)[^\n]*\n)*for\s+[\p{ID_Start}_]/uy;
const ESCAPE = /\\(?:[nrt"\\]|u(?![dD][89a-fA-F])[\da-fA-F]{4}|U00(?:10|0[\da-fA-F])[\da-fA-F]{4})/y;

class Masker {
  readonly heredocs = new Map<number, { start: number; end: number }>();
  readonly mistakes: Mistake[] = [];
  readonly pieces: string[] = [];
  parsable = true;
  private readonly frames: Frame[] = [];
  /** Brackets closed by a line that is indented less than theirs: the likely owners of a missing bracket. */
  private readonly outdented: Frame[] = [];
  private at = 0;
  /** The last character of code. */
  private previous = '\n';
  /** An `=` was seen since the line began, so a `{` opens an object rather than a block. */
  private inArgument = false;

  constructor(private readonly text: string) {}

  run(isTemplate: boolean): void {
    if (isTemplate) this.frames.push({ kind: 'file', offset: 0 });
    while (this.at < this.text.length && this.parsable) {
      const frame = this.frames.at(-1);
      if (frame && isText(frame)) this.templateText(frame);
      else this.code(frame);
      if (this.pieces.length > MAX_PIECES)
        this.stop('This file is too large to read as HCL.', 'Move long texts into files of their own.');
      if (this.mistakes.length >= MOST_MISTAKES) this.parsable = false;
    }
    if (this.parsable) this.reportUnclosed();
  }

  private match(pattern: RegExp, offset = this.at): string | undefined {
    pattern.lastIndex = offset;
    return pattern.exec(this.text)?.[0];
  }

  /** Moves past `length` characters, and writes `replacement` and blanks in their place. */
  private put(replacement: string, length = replacement.length): void {
    this.pieces.push(replacement.padEnd(length));
    this.at += length;
    this.previous = replacement.trimEnd().at(-1) ?? this.previous;
  }

  private mistake(message: string, fix: string, offset = this.at): void {
    this.mistakes.push({ offset, message, fix });
  }

  private stop(message: string, fix: string, offset = this.at): void {
    this.mistake(message, fix, offset);
    this.parsable = false;
  }

  private open(frame: Omit<Frame, 'offset'>, replacement: string, length?: number): void {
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

  private startsLine(): boolean {
    let before = this.at - 1;
    while (this.text[before] === ' ' || this.text[before] === '\t') before--;
    return before < 0 || this.text[before] === '\n';
  }

  private indentAt(offset: number): number {
    return this.match(/[ \t]*/y, this.lineStart(offset))?.length ?? 0;
  }

  private code(frame: Frame | undefined): void {
    const char = this.text.charAt(this.at);
    const inBody = !frame || frame.kind === 'block';
    if (char === '\n') return this.lineEnd(frame);
    const blank = this.match(/[ \t\r]+/y) ?? this.match(COMMENT);
    if (blank) return this.put('', blank.length);
    const word = this.match(WORD);
    if (word) return this.word(word, frame);
    const number = this.match(NUMBER);
    if (number?.includes('.') && this.text[this.at - 1] === '.')
      this.mistake('Two indexes cannot both follow dots.', 'Write them as [0][1].');
    if (number) return this.put(/[eE]/.test(number) ? '0'.repeat(number.length) : number);
    if ('}])'.includes(char)) return this.close(char, frame);
    if (char === '"') return this.open({ kind: 'quoted' }, char);
    if (char === '(') return this.open({ kind: 'parens' }, char);
    if (char === '[') return this.bracket();
    if (char === '{') {
      const isFor = this.match(FOR_AHEAD, this.at + 1);
      return this.open({ kind: inBody && !this.inArgument ? 'block' : isFor ? 'for' : 'object' }, char);
    }
    if (this.text.startsWith('<<', this.at)) return this.heredoc();
    if (this.text.startsWith('/*', this.at)) return this.stop('This comment never ends.', 'Close it with */.');
    if (char === '~' && this.text[this.at + 1] !== '}' && this.text[this.at - 1] !== '{') {
      return this.stop('A strip marker must touch its brace.', 'Write ${~ or ~} with no space.');
    }
    if (char === ',' && frame?.kind === 'object' && this.startsLine()) {
      this.mistake('In an object, a comma cannot start a line.', 'Delete it: the line end already separates the two.');
    }
    if (char === ',' && inBody) {
      this.mistake(
        'The arguments of a block are not separated by commas.',
        'Delete the comma, and give each its own line.',
      );
      return this.put('\n');
    }
    if (char === '=' && inBody) this.inArgument = true;
    if (char === '?' && frame) frame.expectsColon = true;
    if (!this.foreignText(char, frame)) this.put(char);
  }

  private bracket(): void {
    const splat = this.match(/\[\s*\*\s*\]/y);
    if (splat) this.put('[*]', splat.length);
    else this.open({ kind: 'list' }, '[');
  }

  private lineEnd(frame: Frame | undefined): void {
    if (!frame || frame.kind === 'block') {
      this.inArgument = false;
      return this.put('\n');
    }
    if (frame.kind !== 'object') return this.put(' ');
    // The grammar would take a computed key on the next line for the arguments of a call.
    const beforeKey = /[\p{ID_Continue}]/u.test(this.previous) && this.match(/\n[ \t]*\(/y);
    this.put(beforeKey ? ',' : '\n');
  }

  private word(word: string, frame: Frame | undefined): void {
    if (word === 'for' && frame) frame.expectsColon = true;
    if (word === 'for' && frame?.kind === 'object' && this.text.slice(frame.offset + 1, this.at).trim() === '') {
      this.mistake('An object cannot start with the key for.', 'Quote it: "for".');
      return this.put('key');
    }
    const colon = this.match(/[ \t]*:(?!:)/y, this.at + word.length);
    if (colon && frame?.kind === 'list' && !frame.expectsColon) {
      const rest = this.match(/(?:"[^"\n]*"|\[[^\]\n]*\]|[^\n,\]#])*/y) ?? word;
      const fix = `Write it as a string, "${word}: ...", as a heredoc, or as yamlencode({ ${word} = ... }).`;
      this.mistake(`"${word}:" is YAML, which cannot stand bare in an HCL list.`, fix);
      const isLast = this.match(/\s*(?:[,\]#]|$)/y, this.at + rest.length) !== undefined;
      return this.put(isLast ? '0' : '0,', rest.length);
    }
    if (colon && (!frame || frame.kind === 'block') && !this.inArgument) {
      this.mistake('An argument takes "=", not ":".', `Write ${word} = ...`, this.at + word.length);
      this.inArgument = true;
      return this.put(`${word}=`, word.length + colon.length);
    }
    this.put(word);
  }

  /** Text that comes from a document, a word processor or another language. */
  private foreignText(char: string, frame: Frame | undefined): boolean {
    const mayExpand = frame?.kind === 'parens' || frame?.kind === 'for';
    const omission = !mayExpand && this.startsLine() ? this.match(OMISSION) : undefined;
    if (omission) {
      this.mistake('This line stands for text that was left out, and is not HCL.', 'Delete it, or start it with #.');
      this.put('', omission.length);
    } else if (/['‘’“”„]/.test(char)) {
      const kind = char === "'" ? 'single' : 'curly';
      this.mistake(`HCL does not take ${kind} quotes.`, 'Put the text between straight double quotes (").');
      const length = this.match(/.[^'‘’“”"\n]*['‘’“”"]/y)?.length;
      this.put(length ? `"${' '.repeat(length - 2)}"` : '', length ?? 1);
    } else if (!/[-+*/%=!<>&|?:.,~]/.test(char)) {
      const point = (this.text.codePointAt(this.at) ?? 0).toString(16).toUpperCase().padStart(4, '0');
      const name = /[!-~]/.test(char) ? `"${char}"` : `U+${point}`;
      const fix =
        char === '$' ? 'Outside a string, write the expression without ${ }.' : 'Delete it, or quote the text.';
      this.stop(`The character ${name} cannot stand outside a string.`, fix);
    } else return false;
    return true;
  }

  private close(char: string, frame: Frame | undefined): void {
    if (!frame || isText(frame)) return this.stop(`This "${char}" closes nothing.`, 'Delete it, or open it above.');
    if (closerOf(frame) !== char) {
      const opener = this.text.charAt(frame.offset);
      const fix = `Add "${closerOf(frame)}" before the "${char}" on line ${this.text.slice(0, this.at).split('\n').length}.`;
      return this.stop(`This "${frame.kind === 'insert' ? `${opener}{` : opener}" is never closed.`, fix, frame.offset);
    }
    if (this.startsLine() && this.indentAt(this.at) < this.indentAt(frame.offset)) this.outdented.push(frame);
    this.frames.pop();
    this.put(char);
  }

  private heredoc(): void {
    const opener = this.match(/<<-?[\p{ID_Start}_][\p{ID_Continue}-]*/uy);
    if (!opener) return this.stop('A heredoc needs a bare word right after "<<".', 'Write <<-EOT, without quotes.');
    const rest = this.match(/[^\n]*/y, this.at + opener.length) ?? '';
    if (rest !== '') {
      const isComment = /^\s*(?:#|\/[/*])/.test(rest);
      this.mistake(
        `Nothing may follow ${opener} on its line, not even ${isComment ? 'a comment' : 'a space'}.`,
        isComment ? 'Move the comment to the line above.' : `End the line right after ${opener}.`,
        this.at + opener.length + Math.max(0, rest.search(/\S/)),
      );
    }
    const length = opener.length + rest.length + 1;
    this.open(
      { kind: 'heredoc', heredoc: { marker: opener.replace(/^<<-?/, ''), start: this.at + length } },
      '"',
      length,
    );
  }

  private templateText(frame: Frame): void {
    if (frame.heredoc && this.text[this.at - 1] === '\n') {
      const line = this.match(/[^\n]*/y) ?? '';
      if (line.trim() === frame.heredoc.marker) {
        this.heredocs.set(frame.offset, { start: frame.heredoc.start, end: this.at });
        this.frames.pop();
        return this.put('"', line.length);
      }
    }
    const plain = this.match(frame.kind === 'quoted' ? /[^$%"\\\n]+|\$\$\{|%%\{/y : /[^$%\n]+|\$\$\{|%%\{/y);
    if (plain) return this.put('', plain.length);
    const opener = this.match(/[$%]\{/y);
    if (opener) return this.open({ kind: 'insert' }, opener);
    if (frame.kind === 'quoted') this.quotedCharacter(frame);
    else this.put(' ');
  }

  private quotedCharacter(frame: Frame): void {
    const char = this.text.charAt(this.at);
    if (char === '\n') return this.reportUnclosedText(frame);
    if (char === '"') {
      this.frames.pop();
      return this.put(char);
    }
    const escape = char === '\\' ? this.match(ESCAPE) : char;
    if (!escape) this.mistake('HCL has no such escape sequence.', 'Write a backslash as \\\\, as in "a\\\\.b".');
    this.put('', escape?.length ?? 1);
  }

  private reportUnclosedText({ heredoc, offset }: Frame): void {
    if (heredoc) this.stop('This heredoc never ends.', `End it with a line that holds only ${heredoc.marker}.`, offset);
    else
      this.stop(
        'This string is not closed on its line.',
        'Close it with ", or use a heredoc for several lines.',
        offset,
      );
  }

  private reportUnclosed(): void {
    const open = this.frames.filter(({ kind }) => kind !== 'file');
    const last = open.at(-1);
    if (last && isText(last)) return this.reportUnclosedText(last);
    const [likely] = this.outdented;
    for (const frame of likely && open.length === 1 ? [likely] : open.filter((each) => !isText(each))) {
      const opener =
        frame.kind === 'insert' ? this.text.slice(frame.offset, frame.offset + 2) : this.text[frame.offset];
      this.stop(`This "${opener}" is never closed.`, `Add "${closerOf(frame)}" after its last item.`, frame.offset);
    }
  }
}

function isText({ kind }: Frame): boolean {
  return kind === 'quoted' || kind === 'heredoc' || kind === 'file';
}

function closerOf({ kind }: Frame): string {
  return kind === 'quoted' || kind === 'heredoc' || kind === 'file' ? '' : CLOSERS[kind];
}

export function mask(text: string, isTemplate: boolean): Masked {
  const masker = new Masker(text);
  masker.run(isTemplate);
  const { pieces, heredocs, mistakes, parsable } = masker;
  return { text: pieces.join(''), heredocs, mistakes, parsable };
}
