import type { CST, Document, ParsedNode, Pair } from 'yaml';
import { codes } from '../codes.js';
import { LIMITS } from '../limits.js';
import { Cursor } from './cursor.js';
import { loadYamlLibrary } from './load-library.cjs';
import { depthProblem, QUOTE_IT, tabProblem, YamlProblem } from './problem.js';
import { scanScalar } from './scan-scalar.js';
import { Kind, Tape, type Parsed } from './tape.js';

/** Errors of YAML 1.2 that Helm's library does not raise, or that a later step judges by Helm's rules. */
const TOLERATED = /^(?:TAG_RESOLVE_FAILED|BAD_DQ_ESCAPE|BAD_COLLECTION_TYPE)|^MISSING_CHAR Comments must be separated/;

/**
 * Reads any YAML, with the `yaml` package. That package follows YAML 1.2 and Helm an older reading, so it gives only
 * the structure: each scalar is scanned again by Helm's rules, and a text on which the two differ is refused.
 */
export function parseGeneral(text: string, firstOnly: boolean): Parsed {
  if (text.length > LIMITS.generalYaml) {
    const message = `A file with directives, "?" keys or other rare YAML can be at most ${LIMITS.generalYaml / 2 ** 20} MB.`;
    throw new YamlProblem(0, message, 'Split the file, or write it without them.', codes.limitExceeded);
  }
  const { Composer } = loadYamlLibrary();
  const composer = new Composer({ schema: 'failsafe', uniqueKeys: false, merge: false, keepSourceTokens: true });
  const tape = new Tape(text);
  const roots: number[] = [];
  for (const document of composer.compose(tokens(text, firstOnly))) {
    refuseErrors(document);
    roots.push(tape.length);
    record(tape, document.contents, { indent: -1, inFlow: false, offset: document.range[0] });
    if (firstOnly) return { tape, roots, end: document.range[2] };
  }
  return { tape, roots, end: text.length };
}

function* tokens(text: string, firstOnly: boolean): Generator<CST.Token> {
  const { Lexer, Parser } = loadYamlLibrary();
  const parser = new Parser();
  let previous = '';
  let directive: number | undefined;
  for (const lexeme of new Lexer().lex(text.replace(/\r(?!\n)|[\x85\u2028\u2029]/g, '\n'))) {
    const inFlow = parser.stack.some(({ type }) => type === 'flow-collection');
    const isIndent = /^[-?]?$|\n$/.test(previous) && /^ *\t/.test(lexeme);
    if (isIndent && !inFlow) throw tabProblem(parser.offset + lexeme.indexOf('\t'));
    if (lexeme.trim() !== '' || lexeme.endsWith('\n')) previous = lexeme;
    for (const token of parser.next(lexeme)) {
      if (token.type === 'directive' && !/^%(?:YAML[ \t]+1\.1|TAG[ \t].*)$/.test(token.source)) {
        throw new YamlProblem(token.offset, 'Helm reads no directive but "%YAML 1.1" and "%TAG".', 'Remove the line.');
      }
      if (token.type === 'directive' || token.type === 'document') {
        directive = token.type === 'directive' ? token.offset : undefined;
      }
      yield token;
      if (firstOnly && token.type === 'document') return;
    }
    if (parser.stack.length > LIMITS.depth + 2) throw depthProblem(parser.offset);
  }
  const last = [...parser.end()];
  if (directive !== undefined && last.length === 0) {
    throw new YamlProblem(
      directive,
      'This directive has no document. Helm 4 cuts a file at each "---".',
      'Remove the line.',
    );
  }
  yield* last;
}

function refuseErrors(document: Document.Parsed): void {
  const error = document.errors.find(({ code, message }) => !TOLERATED.test(`${code} ${message}`));
  // What follows a colon in the library's message can be the user's own text.
  if (error) throw new YamlProblem(error.pos[0], `${error.message.replace(/(?<=\w): .*/s, '')}.`);
}

interface Place {
  /** The column of the block map or list around the node. */
  readonly indent: number;
  readonly inFlow: boolean;
  /** Where a node that is left out would stand. */
  readonly offset: number;
}

function record(tape: Tape, node: ParsedNode | null, place: Place): void {
  if (!node) return void tape.add(Kind.plain, place.offset, place.offset);
  const { isAlias, isScalar, isMap } = loadYamlLibrary();
  const [start, end] = node.range;
  if (isAlias(node)) return void tape.add(Kind.alias, start, end);
  if (node.anchor) recordAnchor(tape, node.anchor, start);
  if (node.tag) tape.addTag(node.tag, start, start);
  if (isScalar(node)) return recordScalar(tape, start, end, place);
  const inFlow = place.inFlow || node.flow === true;
  const kind = isMap(node) ? (inFlow ? Kind.flowMap : Kind.blockMap) : inFlow ? Kind.flowList : Kind.blockList;
  const inner = { indent: inFlow ? place.indent : (node.srcToken as CST.BlockMap).indent, inFlow, offset: start };
  const collection = tape.add(kind, start, start);
  for (const item of node.items) {
    if (!isMap(node)) record(tape, item as ParsedNode, inner);
    else {
      const { key, value } = item as Pair<ParsedNode | null, ParsedNode | null>;
      record(tape, key, inner);
      record(tape, value, { ...inner, offset: key?.range[1] ?? start });
    }
  }
  tape.close(collection);
}

function recordAnchor(tape: Tape, name: string, before: number): void {
  const start = tape.text.lastIndexOf(`&${name}`, before);
  if (!/^[\w-]+$/.test(name)) {
    throw new YamlProblem(start, '"&" must be followed by a name of letters, digits, "-" and "_".', QUOTE_IT);
  }
  tape.add(Kind.anchor, start, start + name.length + 1);
}

function recordScalar(tape: Tape, start: number, end: number, { indent, inFlow }: Place): void {
  if (start === end) return void tape.add(Kind.plain, start, end);
  const cursor = new Cursor(tape.text);
  cursor.offset = start;
  // Only the columns of later lines count, so it is enough to put this line's start beyond the indentation.
  cursor.lineStart = start - indent - 2;
  scanScalar(cursor, tape, indent, inFlow);
  const scanned = tape.end(tape.length - 1);
  if (tape.text.slice(Math.min(scanned, end), Math.max(scanned, end)).trim() !== '') {
    throw new YamlProblem(start, 'Helm and YAML 1.2 disagree on where this value ends.', QUOTE_IT);
  }
}
