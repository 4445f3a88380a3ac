import { CST, Parser } from 'yaml';
import { count } from '../../../base/diagnostics/wording.js';
import { LIMITS } from '../../../base/limits.js';
import { ALIGN, Layout, type Role } from './layout.js';
import { HelmLexer } from './lexer.js';
import { depthProblem, documentsProblem, QUOTE_IT, sizeProblem, tabProblem, YamlProblem } from './problem.js';
import { checkDirective, checkToken, refuseControlCharacters, refuseManySeparators, refuseTabs } from './tokens.js';
import { TreeReader, type YamlNode, type YamlText } from './tree.js';

/** A text's structure, without types. */
export interface ParsedYaml extends YamlText {
  readonly roots: readonly YamlNode[];
  /** Where reading stopped, which is short of the end where only the first document was wanted. */
  readonly end: number;
}

const NODES_PER_DRAIN = 256;
const JSON_START = /^[\s[]*\{\s*"/;
// prettier-ignore
const ROLES = new Map<string | null, Role>(Object.entries({
  scalar: 'scalar', alias: 'scalar', 'single-quoted-scalar': 'scalar', 'double-quoted-scalar': 'scalar',
  'block-scalar-header': 'block', anchor: 'property', tag: 'property', comma: ',',
  'flow-map-start': 'open', 'flow-seq-start': 'open', 'flow-map-end': 'close', 'flow-seq-end': 'close',
  'seq-item-ind': '-', 'explicit-key-ind': '?', 'map-value-ind': ':',
} as const));

/** Parses with the `yaml` package, and throws a `YamlProblem` where Helm would fail. */
export function parseYaml(text: string, firstOnly: boolean): ParsedYaml {
  refuseControlCharacters(text);
  refuseManySeparators(text);
  // Helm, which reads one document, takes even JSON as YAML. kubectl does not, and nor does a config.
  const source = { text, isJson: !firstOnly && JSON_START.test(text) };
  const feeder = new Feeder(source, firstOnly);
  return { ...source, end: feeder.run(), roots: feeder.roots };
}

/** Hands the lexer's tokens to the parser, a document at a time. Comments and empty lines stay out of the tree. */
class Feeder {
  readonly roots: YamlNode[] = [];
  private readonly parser = new Parser();
  private readonly lexer = new HelmLexer(() => this.parentIndent());
  private readonly layout: Layout;
  private readonly tree: TreeReader;
  private nodes = 0;
  /** The offset of a directive that no "---" has followed yet. */
  private directive: number | undefined;
  /** The offset of the header of the block scalar that is being read. */
  private header: number | undefined;
  private isAfterPlain = false;

  constructor(
    private readonly source: YamlText,
    private readonly firstOnly: boolean,
  ) {
    this.layout = new Layout(source.text, this.parser);
    this.tree = new TreeReader();
  }

  /** Gives the offset at which it stopped. */
  run(): number {
    let isScalar = false;
    for (const lexeme of this.lexer.lex(this.source.text)) {
      if (isScalar || lexeme !== CST.SCALAR) {
        const offset = this.lexer.pos;
        if (!this.take(isScalar ? 'scalar' : CST.tokenType(lexeme), lexeme, offset)) return offset;
      }
      isScalar = lexeme === CST.SCALAR;
    }
    this.endDocument();
    if (this.directive !== undefined) throw strayDirective(this.directive);
    return this.source.text.length;
  }

  /** Whether to go on. */
  private take(type: CST.TokenType | null, lexeme: string, offset: number): boolean {
    const { layout } = this;
    if (type === 'newline') this.startLine(offset + lexeme.length);
    else if (type === 'space') this.checkSpace(lexeme, offset);
    else if (type === 'comment') this.isAfterPlain = false;
    else if (this.header !== undefined) this.takeBlockText(this.header, lexeme, offset);
    else if (lexeme !== '' && type !== 'doc-mode') {
      // YAML 1.2 takes the "-" of `[-]` for a list item.
      const isDash = type === 'seq-item-ind' && /\S/.test(this.source.text.charAt(offset + 1).replace('\x85', ' '));
      const kind = isDash ? 'scalar' : type;
      const role = ROLES.get(kind);
      if (!role || layout.isOutside(role, offset)) {
        this.endDocument();
        if (lexeme.startsWith('%')) checkDirective(lexeme, offset);
        if (this.firstOnly && this.roots.length > 0) return false;
      }
      if (role) this.takeToken(kind, role, lexeme, offset);
      else this.takeMarker(lexeme, offset);
    }
    return true;
  }

  private takeMarker(lexeme: string, offset: number): void {
    if (lexeme.startsWith('%')) {
      this.directive = offset;
      return this.tree.declare(lexeme, offset);
    }
    if (lexeme === '---') {
      this.directive = undefined;
      this.startDocument(offset + lexeme.length);
    } else if (this.roots.length === 0) {
      throw new YamlProblem(offset, '"..." ends a document, but none has begun.', 'Remove it.');
    }
    this.layout.keyAllowed = this.layout.isNewLine = this.isAfterPlain = false;
  }

  private takeToken(type: CST.TokenType | null, role: Role, lexeme: string, offset: number): void {
    const { layout, parser } = this;
    if (parser.stack.length === 0) {
      if (this.roots.length > 0 && !(this.source.isJson && lexeme === '{'))
        throw new YamlProblem(offset, 'This is outside the document that ends above it.', ALIGN);
      this.startDocument(offset);
    }
    const { isNewLine, keyAllowed, previous, isValueComplete } = layout;
    const inFlow = layout.flows.length > 0;
    const isIndented = !inFlow && keyAllowed && !layout.isLateBlock(role, offset);
    layout.take(role, offset);
    checkToken(type, lexeme, offset, this.source.text);
    const endsValue = role === ':' || role === ',' || role === 'close';
    if (!endsValue && !(role === '-' && isValueComplete)) this.countNode(offset);

    if (isIndented && isNewLine) this.feed('\n', offset);
    // The parser counts the spaces that it is fed, but a number is much less work.
    if (isIndented) (parser as unknown as { indent: number }).indent = offset - layout.lineStart;
    const isLeftOut = inFlow ? previous !== 'open' && previous !== ',' : previous === 'property' && !isNewLine;
    if (endsValue && !isValueComplete && isLeftOut) this.feedScalar('', offset);

    this.isAfterPlain = type === 'scalar';
    if (role === 'block') this.header = offset;
    else if (type === 'scalar') this.feedScalar(lexeme, offset);
    else this.feed(lexeme, offset);
    if (role !== 'scalar' || !lexeme.includes('\n')) return;
    if (inFlow && type === 'scalar') refuseTabs(lexeme, offset, this.parentIndent() + 1);
    layout.lineStart = offset + lexeme.lastIndexOf('\n') + 1;
  }

  private countNode(offset: number): void {
    const { stack } = this.parser;
    if (++this.nodes > LIMITS.nodes) throw sizeProblem(offset, `${count(LIMITS.nodes, 'key')} and values`);
    if (stack.length > LIMITS.depth + 2) throw depthProblem(offset);
    if (this.nodes % NODES_PER_DRAIN === 0) this.tree.drain(stack);
  }

  /** The parser gets a block scalar as one token, from its header to its last empty line. */
  private takeBlockText(header: number, lexeme: string, offset: number): void {
    const indent = this.lexer.blockIndent;
    refuseTabs(`\n${lexeme}`, offset - 1, indent);
    this.tree.blockIndents.set(header, indent);
    this.feedScalar(this.source.text.slice(header, offset + lexeme.length), header);
    this.header = undefined;
    this.startLine(offset + lexeme.length);
  }

  private startLine(offset: number): void {
    const { layout } = this;
    layout.lineStart = offset;
    layout.isNewLine = true;
    layout.keyAllowed = layout.flows.length === 0;
  }

  /** After a bare scalar, Helm takes a tab beyond the indentation for the start of more text. */
  private checkSpace(space: string, offset: number): void {
    const tab = offset + space.indexOf('\t');
    if (tab < offset) return;
    const { isNewLine, keyAllowed, lineStart } = this.layout;
    const indent = this.layout.blockAt(Infinity)?.indent ?? -1;
    if (this.isAfterPlain ? isNewLine && tab - lineStart <= indent : keyAllowed) throw tabProblem(tab);
  }

  private parentIndent(): number {
    const { layout } = this;
    const isPlaced = this.header !== undefined || !layout.isNewLine;
    return layout.blockAt(isPlaced ? Infinity : this.lexer.pos - layout.lineStart)?.indent ?? -1;
  }

  private startDocument(offset: number): void {
    if (this.directive !== undefined) throw strayDirective(this.directive);
    if (this.roots.length >= LIMITS.documents) throw documentsProblem(offset);
    this.layout.previous = '---';
    this.feed(CST.DOCUMENT, offset);
  }

  private endDocument(): void {
    this.layout.finish();
    for (const token of this.parser.end()) this.roots.push(this.tree.document(token as CST.Document));
  }

  private feedScalar(lexeme: string, offset: number): void {
    this.feed(CST.SCALAR, offset);
    this.feed(lexeme, offset);
  }

  private feed(lexeme: string, offset: number): void {
    this.parser.offset = offset;
    // Before the document's end, the parser gives nothing but errors.
    if (!this.parser.next(lexeme).next().done)
      throw new YamlProblem(offset, 'This does not fit the YAML around it.', QUOTE_IT);
  }
}

function strayDirective(offset: number): YamlProblem {
  return new YamlProblem(
    offset,
    'This directive has no document. Helm 4 cuts a file at each "---".',
    'Remove the line.',
  );
}
