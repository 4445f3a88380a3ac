import { LIMITS } from '../../../base/limits.js';
import { Cursor, END } from './cursor.js';
import { depthProblem, documentsProblem, QUOTE_IT, YamlProblem } from './problem.js';
import { scanName, scanTag } from './scan-property.js';
import { scanScalar } from './scan-scalar.js';
import { Kind, Tape, type Parsed } from './tape.js';

/** Helm looks no further than this for the colon after a key. */
export const LONGEST_KEY = 1024;

const JSON_START = /^[\s[]*\{\s*"/;
const DIRECTIVE = /%(?:YAML|TAG)[ \t]/y;
const ALIGN = 'Line it up with the keys or items that it belongs with.';

/** The text has a directive, which can change how the rest is read. */
class RareSyntax extends Error {}

/**
 * Reads the YAML that people write, by the rules of Helm's YAML library. Throws where Helm would fail, and gives
 * nothing where the text needs the general reader.
 */
export function parseFast(text: string, firstOnly: boolean): Parsed | undefined {
  try {
    return new FastParser(text).documents(firstOnly);
  } catch (error) {
    if (error instanceof RareSyntax) return undefined;
    throw error;
  }
}

class FastParser extends Cursor {
  private readonly tape = new Tape(this.text);
  private depth = 0;

  documents(firstOnly: boolean): Parsed {
    const roots: number[] = [];
    // Helm, which reads one document, takes even JSON as YAML. kubectl does not, and nor does a config.
    this.tape.isJson = !firstOnly && JSON_START.test(this.text);
    for (this.skipToToken(false); this.peek() !== END && !(firstOnly && roots.length > 0); this.skipToToken(false)) {
      if (this.atMarker()) {
        const isEnd = this.character === '.';
        if (isEnd && roots.length === 0) throw this.problem('"..." ends a document, but none has begun.', 'Remove it.');
        this.offset += 3;
        this.keyAllowed = false;
        if (isEnd) continue;
      } else if (this.atDocumentEnd()) throw new RareSyntax();
      else if (roots.length > 0 && !(this.tape.isJson && this.character === '{')) {
        throw this.problem('This is outside the document that ends above it.', ALIGN);
      }
      if (roots.push(this.tape.length) > LIMITS.documents) throw documentsProblem(this.offset);
      this.blockNode(-1, false);
      if (this.character === '%' && !this.sees(DIRECTIVE))
        throw this.problem('A line cannot start with "%".', QUOTE_IT);
    }
    return { tape: this.tape, roots, end: this.offset };
  }

  private get character(): string | undefined {
    return this.text[this.offset];
  }

  /** Reads the value of a key or a list item at column `indent`. A key's list need not be indented. */
  private blockNode(indent: number, ofKey: boolean): void {
    const emptyAt = this.offset;
    for (;;) {
      this.skipToToken(false);
      const { offset: start, lineStart, column, keyAllowed } = this;
      const isItem = this.atIndicator('-');
      const isBlock = this.character === '|' || this.character === '>';
      if (this.atDocumentEnd() || column < indent || (column === indent && !isBlock && !(isItem && ofKey))) {
        return void this.tape.add(Kind.plain, emptyAt, emptyAt);
      }
      if (isItem) return this.blockList();
      const node = this.tape.length;
      if (keyAllowed && this.atIndicator('?')) return this.blockMap(node, start, column);
      // An anchor or a tag at the end of a line belongs to all that follows, and not to its first key.
      if (this.properties(false) && (this.lineStart !== lineStart || this.peek() === END)) continue;
      this.keyOrValue(indent, node);
      if (!this.atIndicator(':')) return;
      if (this.lineStart === lineStart && keyAllowed) return this.blockMap(node, start, column);
      if (this.keyAllowed) return;
      throw this.lineStart === lineStart
        ? this.problem('A colon and a space cannot stand inside a bare value.', QUOTE_IT)
        : this.problem('This key continues the value on the line above.', `${ALIGN} Check that line's colon too.`);
    }
  }

  private keyOrValue(indent: number, node: number): void {
    if (this.tape.length > node && this.atIndicator(':')) this.tape.add(Kind.plain, this.offset, this.offset);
    else this.content(indent, false);
    this.skipToToken(false);
  }

  /** Reads a map at column `indent`. A first key without `?` is already on the tape, from `node` on. */
  private blockMap(node: number, start: number, indent: number): void {
    const hasKey = this.tape.length > node;
    this.enter();
    this.tape.wrap(node, Kind.blockMap, start);
    if (hasKey) this.blockValue(start, indent);
    else this.explicitEntry(indent);
    while (this.continues(indent)) {
      if (this.atIndicator('?')) this.explicitEntry(indent);
      else this.blockValue(this.blockKey(indent), indent);
    }
    this.leave(node);
  }

  /** Reads up to the colon, and gives the offset of the key. */
  private blockKey(indent: number): number {
    if (this.atIndicator('-')) throw this.problem('A list item stands among the keys of a map.', ALIGN);
    const [start, node] = [this.offset, this.tape.length];
    this.properties(false);
    if (this.peek() !== END) this.keyOrValue(indent, node);
    if (this.atIndicator(':') && this.lineStart <= start) return start;
    const fix = 'Write "key: value", with a space after the colon.';
    throw new YamlProblem(start, 'This line is in a map, but has no key with a colon after it.', fix);
  }

  private blockValue(keyStart: number, indent: number): void {
    this.colon(keyStart);
    this.blockNode(indent, true);
  }

  /** `? key` and then `: value`, as kubectl writes a long key. */
  private explicitEntry(indent: number): void {
    this.offset++;
    this.blockNode(indent, true);
    if (!this.continues(indent) || !this.atIndicator(':'))
      return void this.tape.add(Kind.plain, this.offset, this.offset);
    this.offset++;
    this.blockNode(indent, true);
  }

  private colon(keyStart: number): void {
    if (this.lineStart > keyStart || this.offset - keyStart > LONGEST_KEY) {
      throw new YamlProblem(keyStart, `A key must be on one line with its colon, within ${LONGEST_KEY} characters.`);
    }
    this.offset++;
    this.keyAllowed = false;
  }

  private blockList(): void {
    if (!this.keyAllowed)
      throw this.problem('A list cannot start in the middle of a line.', 'Start it on the next line.');
    const indent = this.column;
    const node = this.tape.add(Kind.blockList, this.offset, this.offset);
    this.enter();
    do {
      this.offset++;
      this.blockNode(indent, false);
    } while (this.continues(indent) && this.atIndicator('-'));
    this.leave(node);
  }

  /** Whether the next token is another entry of the block map or list at column `indent`. */
  private continues(indent: number): boolean {
    this.skipToToken(false);
    if (this.atDocumentEnd() || this.column < indent) return false;
    if (!this.keyAllowed) throw this.problem('The value is complete, but more follows it on the line.', QUOTE_IT);
    if (this.column > indent) throw this.problem('The indentation of this line fits no map or list above it.', ALIGN);
    return true;
  }

  /** Reads an anchor and a tag, as far as the end of the line outside a flow collection. */
  private properties(inFlow: boolean): boolean {
    const { lineStart, offset: first } = this;
    while ((this.character === '&' || this.character === '!') && (inFlow || this.lineStart === lineStart)) {
      if (this.character === '&') scanName(this, this.tape, Kind.anchor);
      else scanTag(this, this.tape);
      this.skipToToken(inFlow);
    }
    return this.offset > first;
  }

  private content(indent: number, inFlow: boolean): void {
    const first = this.character;
    if (first === '*') scanName(this, this.tape, Kind.alias);
    else if (first === '{' || first === '[') this.flowCollection(indent, first === '{');
    else scanScalar(this, this.tape, indent, inFlow);
  }

  private flowCollection(indent: number, isMap: boolean): void {
    const start = this.offset++;
    const closer = isMap ? '}' : ']';
    const node = this.tape.add(isMap ? Kind.flowMap : Kind.flowList, start, start);
    this.enter();
    while (this.flowToken(start) !== closer) {
      this.flowEntry(indent, start, isMap);
      if (this.character === ',') this.offset++;
      else if (this.character !== closer) {
        throw this.problem(`A comma or "${closer}" is needed before this.`, `Add it. ${QUOTE_IT}`);
      }
    }
    this.offset++;
    this.keyAllowed = false;
    this.leave(node);
  }

  /** In a list, an entry with a colon or a `?` is a map of one key. */
  private flowEntry(indent: number, opener: number, inMap: boolean): void {
    const [node, start] = [this.tape.length, this.offset];
    const isExplicit = this.character === '?';
    if (isExplicit) this.offset++;
    this.flowNode(indent, opener, isExplicit);
    const hasValue = this.character === ':';
    if (!inMap && !hasValue && !isExplicit) return;
    if (!inMap) this.tape.wrap(node, Kind.flowMap, start);
    if (hasValue) {
      this.colon(isExplicit ? this.offset : start);
      this.flowNode(indent, opener, true);
    } else this.tape.add(Kind.plain, this.offset, this.offset);
    if (!inMap) this.tape.close(node);
  }

  private flowNode(indent: number, opener: number, mayBeEmpty: boolean): void {
    this.flowToken(opener);
    const hasProperties = this.properties(true);
    const isEmpty = ',:]}'.includes(this.flowToken(opener));
    if (isEmpty && (mayBeEmpty || hasProperties)) this.tape.add(Kind.plain, this.offset, this.offset);
    else this.content(indent, true);
    this.flowToken(opener);
  }

  /** The first character of the next token in the flow collection that starts at `opener`. */
  private flowToken(opener: number): string {
    this.skipToToken(true);
    if (this.atDocumentEnd()) throw new YamlProblem(opener, `This "${this.text[opener]}" is never closed.`);
    return this.text.charAt(this.offset);
  }

  private enter(): void {
    if (++this.depth > LIMITS.depth) throw depthProblem(this.offset);
  }

  private leave(node: number): void {
    this.depth--;
    this.tape.close(node);
  }

  private problem(message: string, fix: string): YamlProblem {
    return new YamlProblem(this.offset, message, fix);
  }
}
