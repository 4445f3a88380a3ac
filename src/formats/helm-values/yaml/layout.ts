import type { CST, Parser } from 'yaml';
import { QUOTE_IT, startProblem, YamlProblem } from './problem.js';

/** The part that a token plays. A `property` is an anchor or a tag, and `block` is a block scalar. */
export type Role = 'scalar' | 'block' | 'property' | 'open' | 'close' | ',' | '-' | '?' | ':' | '---';

type Block = CST.BlockMap | CST.BlockSequence;

/** An open flow collection, and its last entry. */
interface Flow {
  readonly opener: number;
  readonly closer: string;
  entry: { readonly start: number; readonly isExplicit: boolean; hasColon: boolean } | undefined;
}

/** Helm looks no further than this for the colon after a key. */
const LONGEST_KEY = 1024;
export const ALIGN = 'Line it up with the keys or items that it belongs with.';

/** The package's parser makes a tree of any tokens. This refuses a token that stands where Helm takes none. */
export class Layout {
  lineStart = 0;
  /** Whether the next token is the first on its line. */
  isNewLine = true;
  previous: Role = '---';
  /** Whether a block key or list item may start here. Where one may, a tab would be indentation. */
  keyAllowed = true;
  readonly flows: Flow[] = [];
  /** The start of the value that is being read, which a colon would make a key. In a map's column it must be one. */
  private key = { start: 0, isAllowed: false, isRequired: false };

  constructor(
    private readonly text: string,
    private readonly parser: Parser,
  ) {}

  get isValueComplete(): boolean {
    return this.previous === 'scalar' || this.previous === 'close' || this.previous === 'block';
  }

  /** The innermost open block map or list that starts at this column or before it. */
  blockAt(column: number, type?: Block['type']): Block | undefined {
    const { stack } = this.parser;
    for (let at = stack.length - 1; at > 0; at--) {
      const token = stack[at];
      if (token?.type !== 'block-map' && token?.type !== 'block-seq') continue;
      if (token.indent < column || (token.indent === column && token.type === (type ?? token.type))) return token;
    }
    return undefined;
  }

  /** Whether this token is past the end of the document's value. */
  isOutside(role: Role, offset: number): boolean {
    if (this.flows.length > 0) return false;
    const root = this.parser.stack[1];
    if (root?.type !== 'block-map' && root?.type !== 'block-seq') {
      return this.isValueComplete && (role !== ':' || this.isNewLine);
    }
    const column = offset - this.lineStart;
    if (column !== root.indent) return column < root.indent;
    return root.type === 'block-seq' && role !== '-' && !this.isLateBlock(role, offset);
  }

  /** Whether a block scalar here is the value of the line above, as Helm allows in that line's own column. */
  isLateBlock(role: Role, offset: number): boolean {
    const isAwaited = role === 'block' && !this.isValueComplete;
    return isAwaited && this.blockAt(offset - this.lineStart) === this.blockAt(Infinity);
  }

  take(role: Role, offset: number): void {
    const flow = this.flows.at(-1);
    if (flow) this.takeInFlow(role, offset, flow);
    else this.takeInBlock(role, offset);
    if (role === 'open')
      this.flows.push({ opener: offset, closer: this.text[offset] === '[' ? ']' : '}', entry: undefined });
    this.previous = role;
    this.isNewLine = false;
  }

  /** Refuses what the end of a line or of the document leaves unfinished. */
  finish(): void {
    const opener = this.flows.at(-1)?.opener;
    if (opener !== undefined) throw new YamlProblem(opener, `This "${this.text[opener]}" is never closed.`);
    if (!this.key.isRequired) return;
    const fix = 'Write "key: value", with a space after the colon.';
    throw new YamlProblem(this.key.start, 'This line is in a map, but has no key with a colon after it.', fix);
  }

  private takeInBlock(role: Role, offset: number): void {
    const { isNewLine, keyAllowed, isValueComplete, previous } = this;
    if (isNewLine || (isValueComplete && role !== ':')) this.finish();
    if (!isNewLine && role === ':' && (isValueComplete || previous === 'property')) return this.takeColon(offset);
    if (!isNewLine && isValueComplete)
      throw new YamlProblem(offset, 'The value is complete, but more follows it on the line.', QUOTE_IT);
    const map = isNewLine && !this.isLateBlock(role, offset) ? this.mapOfLine(role, offset) : undefined;
    if (role === '-' && !keyAllowed)
      throw new YamlProblem(offset, 'A list cannot start in the middle of a line.', 'Start it on the next line.');
    const isStray = role === ':' ? !map || !awaitsColon(map) : role === '?' && !keyAllowed;
    if (isStray || role === ',' || role === 'close') throw startProblem(offset, this.text.charAt(offset));
    this.keyAllowed = role === '-' || role === '?' || role === ':';
    if (isNewLine || previous !== 'property')
      this.key = { start: offset, isAllowed: keyAllowed, isRequired: map !== undefined && !this.keyAllowed };
  }

  /** The map of which this line is an entry. Nothing for a list item, or for the value of the line above. */
  private mapOfLine(role: Role, offset: number): Block | undefined {
    const column = offset - this.lineStart;
    const innermost = this.blockAt(Infinity);
    if (!this.isValueComplete) {
      const indent = innermost?.indent ?? -1;
      if (column > indent || (column === indent && role === '-')) return undefined;
    }
    if (role === '-' && this.blockAt(column, 'block-seq')?.indent === column) return undefined;
    const map = this.blockAt(column, 'block-map');
    if (map?.indent !== column)
      throw new YamlProblem(offset, 'The indentation of this line fits no map or list above it.', ALIGN);
    if (role === '-') throw new YamlProblem(offset, 'A list item stands among the keys of a map.', ALIGN);
    return map;
  }

  private takeColon(offset: number): void {
    const { start, isAllowed } = this.key;
    if (start < this.lineStart) {
      this.finish();
      const fix = `${ALIGN} Check that line's colon too.`;
      throw new YamlProblem(offset, 'This key continues the value on the line above.', fix);
    }
    if (!isAllowed) throw new YamlProblem(offset, 'A colon and a space cannot stand inside a bare value.', QUOTE_IT);
    this.checkKey(start, offset);
    this.key.isRequired = false;
  }

  private takeInFlow(role: Role, offset: number, flow: Flow): void {
    const { entry, closer } = flow;
    const endsEntry = role === ',' || this.text[offset] === closer;
    const isColon = role === ':' && entry?.hasColon === false;
    if (!endsEntry && !isColon && (this.isValueComplete || (entry && (role === ':' || role === 'close'))))
      throw new YamlProblem(offset, `A comma or "${closer}" is needed before this.`, `Add it. ${QUOTE_IT}`);
    const isStray = entry ? role === '?' : role === ',' || role === ':' || (role === 'close' && !endsEntry);
    if (isStray || role === '-') throw startProblem(offset, this.text.charAt(offset));
    if (isColon && !entry.isExplicit) this.checkKey(entry.start, offset);
    if (isColon) entry.hasColon = true;
    flow.entry = endsEntry ? undefined : (entry ?? { start: offset, isExplicit: role === '?', hasColon: false });
    if (role === 'close') this.flows.pop();
  }

  private checkKey(start: number, colon: number): void {
    if (start < this.lineStart || colon - start > LONGEST_KEY)
      throw new YamlProblem(start, `A key must be on one line with its colon, within ${LONGEST_KEY} characters.`);
  }
}

/** Whether the last entry is `? key`, as kubectl writes a long key, and has no `: value` yet. */
function awaitsColon(map: Block): boolean {
  const { start = [], sep = [] } = map.items.at(-1) ?? {};
  return start.some(({ type }) => type === 'explicit-key-ind') && !sep.some(({ type }) => type === 'map-value-ind');
}
