import type { CST } from 'yaml';
import { codes } from '../../../base/codes.js';
import { LIMITS } from '../../../base/limits.js';
import { Cursor } from './cursor.js';
import { loadYamlLibrary } from './load-library.cjs';
import { depthProblem, QUOTE_IT, tabProblem, YamlProblem } from './problem.js';
import { scanName, scanTag } from './scan-property.js';
import { scanScalar } from './scan-scalar.js';
import { Kind, Tape, type Parsed } from './tape.js';

/** Errors of YAML 1.2 that Helm's library does not raise, or that a later step judges by Helm's rules. */
const TOLERATED = /^(?:TAG_RESOLVE_FAILED|BAD_DQ_ESCAPE|BAD_COLLECTION_TYPE)|^MISSING_CHAR Comments must be separated/;
const DIRECTIVE = /^%(?:YAML[ \t]+1\.1|TAG[ \t]+(![\w-]*!|!)[ \t]+(\S+))$/;

/**
 * Reads any YAML, with the `yaml` package. That package follows YAML 1.2 and Helm an older reading, so it gives only
 * the structure: each token is scanned again by Helm's rules, and a text on which the two differ is refused.
 */
export function parseGeneral(text: string, firstOnly: boolean): Parsed {
  if (text.length > LIMITS.generalYaml) {
    const message = `A file with a "%" directive can be at most ${LIMITS.generalYaml / 1024} KB.`;
    throw new YamlProblem(0, message, 'Split the file, or write it without the directive.', codes.limitExceeded);
  }
  const tape = new Tape(text);
  const roots: number[] = [];
  let directives: CST.Directive[] = [];
  for (const token of tokens(text)) {
    if (token.type === 'error') throw new YamlProblem(token.offset, 'This does not fit the YAML around it.');
    if (token.type === 'directive') directives.push(token);
    if (firstOnly && roots.length > 0) return { tape, roots, end: token.offset };
    if (token.type !== 'document') continue;
    const recorder = new Recorder(tape, tagHandles(directives));
    refuseErrors([...directives, token]);
    directives = [];
    roots.push(tape.length);
    recorder.node(token.start, token.value, { indent: -1, inFlow: false }, token.offset);
  }
  if (directives[0]) {
    const message = 'This directive has no document. Helm 4 cuts a file at each "---".';
    throw new YamlProblem(directives[0].offset, message, 'Remove the line.');
  }
  return { tape, roots, end: text.length };
}

function* tokens(text: string): Generator<CST.Token> {
  const { Lexer, Parser } = loadYamlLibrary();
  const parser = new Parser();
  let previous = '';
  for (const lexeme of new Lexer().lex(text.replace(/\r(?!\n)|[\x85\u2028\u2029]/g, '\n'))) {
    const isIndent = /^[-?]?$|\n$/.test(previous) && /^ *\t/.test(lexeme);
    if (isIndent && !parser.stack.some(({ type }) => type === 'flow-collection')) {
      throw tabProblem(parser.offset + lexeme.indexOf('\t'));
    }
    if (lexeme.trim() !== '' || lexeme.endsWith('\n')) previous = lexeme;
    yield* parser.next(lexeme);
    if (parser.stack.length > LIMITS.depth + 2) throw depthProblem(parser.offset);
  }
  yield* parser.end();
}

function tagHandles(directives: readonly CST.Directive[]): Record<string, string> {
  const handles: Record<string, string> = {};
  for (const { source, offset } of directives) {
    const [known, handle, prefix] = DIRECTIVE.exec(source) ?? [];
    if (!known)
      throw new YamlProblem(offset, 'Helm reads no directive but "%YAML 1.1" and "%TAG".', 'Remove the line.');
    if (handle && prefix) handles[handle] = prefix;
  }
  return handles;
}

function refuseErrors(document: CST.Token[]): void {
  const { Composer } = loadYamlLibrary();
  for (const { errors } of new Composer({ schema: 'failsafe', uniqueKeys: false, merge: false }).compose(document)) {
    const error = errors.find(({ code, message }) => !TOLERATED.test(`${code} ${message}`));
    // What follows a colon in the library's message can be the user's own text.
    if (error) throw new YamlProblem(error.pos[0], `${error.message.replace(/(?<=\w): .*/s, '')}.`);
  }
}

interface Place {
  /** The column of the block map or list around a node. */
  readonly indent: number;
  readonly inFlow: boolean;
}

/** Copies the package's syntax tree to a tape. */
class Recorder {
  constructor(
    private readonly tape: Tape,
    private readonly handles: Record<string, string>,
  ) {}

  /** `before` are the tokens that lead up to the node, and `emptyAt` is where it stands if it is left out. */
  node(before: readonly CST.SourceToken[], token: CST.Token | null | undefined, place: Place, emptyAt: number): void {
    const { tape } = this;
    for (const property of before) {
      if (property.type === 'anchor') this.rescan(property, place, (cursor) => scanName(cursor, tape, Kind.anchor));
      if (property.type === 'tag') this.rescan(property, place, (cursor) => scanTag(cursor, tape, this.handles));
    }
    if (!token || (token.type === 'scalar' && token.source === '')) tape.add(Kind.plain, emptyAt, emptyAt);
    else if ('items' in token) this.collection(token, place);
    else if (token.type === 'alias') this.rescan(token, place, (cursor) => scanName(cursor, tape, Kind.alias));
    else this.rescan(token, place, (cursor) => scanScalar(cursor, tape, place.indent, place.inFlow));
  }

  private collection(token: CST.BlockMap | CST.BlockSequence | CST.FlowCollection, outer: Place): void {
    const { tape } = this;
    const inFlow = token.type === 'flow-collection';
    const isMap = inFlow ? token.start.source === '{' : token.type === 'block-map';
    const place = { indent: inFlow ? outer.indent : token.indent, inFlow };
    const kind = isMap ? (inFlow ? Kind.flowMap : Kind.blockMap) : inFlow ? Kind.flowList : Kind.blockList;
    const node = tape.add(kind, token.offset, token.offset);
    for (const item of token.items as CST.CollectionItem[]) {
      const has = (type: RegExp): boolean => [...item.start, ...(item.sep ?? [])].some((each) => type.test(each.type));
      const isPair = has(/^(?:explicit-key|map-value)-ind$/);
      if (!isPair && !item.key && !item.value && !has(/^(?:anchor|tag|seq-item-ind)$/)) continue;
      if (isMap) this.pair(item, place, token.offset);
      else if (!isPair)
        this.node(
          item.start,
          item.key ?? item.value,
          place,
          endOf(item.start, 'seq-item-ind') ?? item.start.at(-1)?.offset ?? token.offset,
        );
      else {
        const pair = tape.add(Kind.flowMap, item.key?.offset ?? token.offset, token.offset);
        this.pair(item, place, token.offset);
        tape.close(pair);
      }
    }
    tape.close(node);
  }

  private pair({ start, key, sep, value }: CST.CollectionItem, place: Place, offset: number): void {
    const colon = sep?.find(({ type }) => type === 'map-value-ind');
    if (!place.inFlow && colon && endOf(start, 'explicit-key-ind') !== undefined && colon.indent !== place.indent) {
      throw new YamlProblem(colon.offset, 'This colon is not below its "?".', 'Line the two up.');
    }
    this.node(start, sep ? key : value, place, colon?.offset ?? offset);
    this.node(sep ?? [], sep && value, place, colon ? colon.offset + 1 : (key?.offset ?? offset));
  }

  private rescan(token: CST.Token, { indent }: Place, scan: (cursor: Cursor) => void): void {
    const { tape } = this;
    const cursor = new Cursor(tape.text);
    cursor.offset = token.offset;
    // Only the columns of later lines count, so it is enough to put this line's start beyond the indentation.
    cursor.lineStart = token.offset - indent - 2;
    scan(cursor);
    const header = token.type === 'block-scalar' ? token.props : [];
    const length = [...header, token].reduce((sum, part) => sum + ('source' in part ? part.source.length : 0), 0);
    const ends = [tape.end(tape.length - 1), token.offset + length];
    if (tape.text.slice(Math.min(...ends), Math.max(...ends)).trim() !== '') {
      throw new YamlProblem(token.offset, 'Helm and YAML 1.2 disagree on where this ends.', QUOTE_IT);
    }
  }
}

function endOf(tokens: readonly CST.SourceToken[], type: CST.SourceToken['type']): number | undefined {
  const token = tokens.find((each) => each.type === type);
  return token && token.offset + token.source.length;
}
