import { CST, Lexer } from 'yaml';
import { tabProblem } from './problem.js';

type Lexing<Result> = Generator<string, Result>;

/** The package has no option for YAML 1.1's tokens, so this names the private parts of its lexer that decide them. */
export declare class OpenLexer {
  /** The start of the lexeme that was last given. */
  pos: number;
  protected buffer: string;
  protected flowLevel: number;
  /** The least indentation of a line that continues a token. */
  protected indentNext: number;
  /** One less than the digit in a block scalar's header, or -1. */
  protected blockScalarIndent: number;
  protected blockScalarKeep: boolean;
  lex(source: string): Lexing<void>;
  protected parseStream(): Lexing<string>;
  protected parseFlowCollection(): Lexing<string>;
  protected parseQuotedScalar(): Lexing<string>;
  protected parsePlainScalar(): Lexing<string>;
  protected parseBlockScalar(): Lexing<string>;
  protected pushTag(): Lexing<number>;
  protected pushUntil(isEnd: (character?: string) => boolean): Lexing<number>;
  protected pushToIndex(end: number, mayBeEmpty: boolean): Lexing<number>;
}

const FLOW_PLAIN_END = /[,?[\]{}]|:(?!\S)|\s#|\n(?:---|\.\.\.)(?!\S)|$/g;

/** The package's lexer, which follows YAML 1.2, with each token ending where Helm's library ends it. */
export class HelmLexer extends (Lexer as unknown as typeof OpenLexer) {
  /** `parentIndent` gives the column of the block map or list that holds the token being read, or -1. */
  constructor(private readonly parentIndent: () => number) {
    super();
  }

  /** Lexemes serve only to find offsets, so YAML 1.1's other line ends can be "\n", and other white space a letter. */
  override lex(text: string): Lexing<void> {
    return super.lex(text.replace(/\r(?!\n)|[\x85\u2028\u2029]/g, '\n').replace(/[^\S \t\r\n]/g, '\xe9'));
  }

  /** Helm does not mind how the lines of a flow collection are indented. */
  protected override parseFlowCollection(): Lexing<string> {
    this.indentNext = 0;
    return super.parseFlowCollection();
  }

  /** Nor does Helm mind how the lines of a quoted text are indented. */
  protected override parseQuotedScalar(): Lexing<string> {
    this.indentNext = 0;
    return super.parseQuotedScalar();
  }

  protected override parsePlainScalar(): Lexing<string> {
    if (this.buffer[this.pos] === '%' && this.buffer[this.pos - 1] === '\n') return this.parseStream();
    if (this.flowLevel > 0) return this.parseFlowPlainScalar();
    this.indentNext = this.parentIndent() + 1;
    return super.parsePlainScalar();
  }

  /** In a flow collection "?" is always an indicator, and ":" is one before a word but not after it. */
  private *parseFlowPlainScalar(): Lexing<string> {
    const { buffer, pos } = this;
    if (buffer[pos] === '?' || buffer[pos] === ':') yield* this.pushToIndex(pos + 1, false);
    else {
      FLOW_PLAIN_END.lastIndex = pos;
      const { length } = buffer.slice(pos, FLOW_PLAIN_END.exec(buffer)?.index).trimEnd();
      yield CST.SCALAR;
      yield* this.pushToIndex(pos + length, true);
    }
    return 'flow';
  }

  /** Without a digit in the header, the widest of the empty lines at the start can set the indentation. */
  protected override parseBlockScalar(): Lexing<string> {
    const parent = Math.max(this.parentIndent(), 0);
    this.indentNext = parent + 1 + Math.max(this.blockScalarIndent, 0);
    for (let at = this.pos, column = 0; this.blockScalarIndent < 0; at++) {
      const character = this.buffer[at];
      if (character === '\t') throw tabProblem(at);
      if (character === ' ') this.indentNext = Math.max(this.indentNext, ++column);
      else if (character === '\n' || character === '\r') column = 0;
      else break;
    }
    this.blockScalarIndent = 0;
    this.blockScalarKeep = true;
    return super.parseBlockScalar();
  }

  /** The indentation of the block scalar whose text was last given. */
  get blockIndent(): number {
    return this.indentNext;
  }

  /** Only white space ends a tag. */
  protected override pushTag(): Lexing<number> {
    return super.pushUntil((character = ' ') => /\s/.test(character));
  }

  /** The name of an anchor or an alias has only letters, digits, "-" and "_", so `*a: b` has a key. */
  protected override pushUntil(isEnd: (character?: string) => boolean): Lexing<number> {
    const name = /[&*][\w-]*/y;
    name.lastIndex = this.pos;
    return name.test(this.buffer) ? this.pushToIndex(name.lastIndex, false) : super.pushUntil(isEnd);
  }
}
