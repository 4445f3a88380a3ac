import { tabProblem } from './problem.js';

export const TAB = 9;
export const SPACE = 32;
export const HASH = 35;
export const COLON = 58;
/** What the cursor sees past the end of the text. */
export const END = 0;

/** YAML 1.1 also ends a line at NEL and at Unicode's line and paragraph separators. */
export function isBreak(code: number): boolean {
  return code === 10 || code === 13 || (code >= 0x85 && (code === 0x85 || code === 0x2028 || code === 0x2029));
}

/** White space, a line end, or the end of the text. */
export function isGap(code: number): boolean {
  return code <= SPACE || isBreak(code);
}

/** A place in a YAML text, with the little state that Helm's YAML library keeps between tokens. */
export class Cursor {
  offset = 0;
  lineStart = 0;
  /** Whether a block key or list item may start here. Where one may, a tab would be indentation. */
  keyAllowed = true;

  constructor(readonly text: string) {}

  get column(): number {
    return this.offset - this.lineStart;
  }

  peek(ahead = 0): number {
    const at = this.offset + ahead;
    return at < this.text.length ? this.text.charCodeAt(at) : END;
  }

  /** Whether this is `-`, `?` or `:` on its own, and not the start of a word. */
  atIndicator(indicator: string): boolean {
    return this.peek() === indicator.charCodeAt(0) && isGap(this.peek(1));
  }

  /** Whether this is `---` or `...` at the start of a line. */
  atMarker(): boolean {
    if (this.offset !== this.lineStart) return false;
    return (
      (this.text.startsWith('---', this.offset) || this.text.startsWith('...', this.offset)) && isGap(this.peek(3))
    );
  }

  atDocumentEnd(): boolean {
    return this.peek() === END || this.atMarker() || (this.column === 0 && this.text[this.offset] === '%');
  }

  skipBreak(): void {
    this.offset += this.peek() === 13 && this.peek(1) === 10 ? 2 : 1;
    this.lineStart = this.offset;
  }

  skipToBreak(): void {
    for (let code = this.peek(); code !== END && !isBreak(code); code = this.peek()) this.offset++;
  }

  /** Moves past white space and comments. */
  skipToToken(inFlow: boolean): void {
    for (let code = this.peek(); ; code = this.peek()) {
      if (code === SPACE) this.offset++;
      else if (code === HASH) this.skipToBreak();
      else if (isBreak(code)) {
        this.skipBreak();
        if (!inFlow) this.keyAllowed = true;
      } else if (code !== TAB) return;
      else if (inFlow || !this.keyAllowed) this.offset++;
      else throw tabProblem(this.offset);
    }
  }

  sees(pattern: RegExp): boolean {
    pattern.lastIndex = this.offset;
    return pattern.test(this.text);
  }

  /** Takes what a sticky pattern matches here. */
  take(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.offset;
    const match = pattern.exec(this.text);
    if (match) this.offset = pattern.lastIndex;
    return match;
  }
}
