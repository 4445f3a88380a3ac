import Handlebars from 'handlebars';
import { codes as baseCodes } from '../../base/codes.js';
import type { Code, Report } from '../../base/diagnostics/diagnostic.js';
import { didYouMean } from '../../base/diagnostics/wording.js';
import { codes } from './codes.js';
import type { ValuesText } from './documents.js';
import { LIMITS } from '../../base/limits.js';
import { OffsetMap } from './offsets.js';
import { isMap, type ValueMap } from '../../base/tree.js';

type Position = hbs.AST.Position;
type Call = Pick<hbs.AST.MustacheStatement, 'path' | 'params' | 'hash'>;
type Complain = (code: Code, offset: number, message: string, fix?: string) => void;

/** Stands in the output before each piece, and says where in the template it comes from: `=` a copy, `@` a tag. */
const MARKER = /\0([=@])(\d+)\0/g;
/** The default too, but said outright it stops Handlebars from printing a warning of its own. */
const OWN_KEYS_ONLY = { allowProtoPropertiesByDefault: false, allowProtoMethodsByDefault: false };
const CHECK = 'karpctl:check';

/** Runs a `*.hbs` values file. The result's origins are places in the template. Gives nothing after an error. */
export function renderTemplate(template: ValuesText, vars: ValueMap, report: Report): ValuesText | undefined {
  const faults = new Set<number>();
  const complain: Complain = (code, offset, message, fix) => {
    if (!faults.has(offset)) report(code, { origin: template.originAt(offset), message, fix });
    faults.add(offset);
  };
  const offsetOf = offsetFinder(template.text);
  try {
    const program = Handlebars.parse(template.text);
    instrument(program, template.text, offsetOf);
    const output = engine(vars, offsetOf, complain).compile(program, { noEscape: true })(vars, OWN_KEYS_ONLY);
    if (output.length > 2 * LIMITS.fileBytes)
      complain(baseCodes.limitExceeded, 0, "The template's output is too large.");
    return faults.size > 0 ? undefined : withoutMarkers(output, template);
  } catch (error) {
    const { message, lineNumber, column = 0 } = error as Error & { lineNumber?: number; column?: number };
    const line = lineNumber ?? Number(/^\w+ error on line (\d+)/.exec(message)?.[1] ?? 1);
    const cause = /^(?:Parse|Lexical) error/.test(message) ? 'a tag or a block is malformed or not closed' : message;
    const fix = 'Check its {{ }} tags. Write \\{{ for braces that are text.';
    complain(codes.templateSyntax, offsetOf({ line, column }), `The template cannot run: ${cause}.`, fix);
    return undefined;
  }
}

function offsetFinder(text: string): (position: Position) => number {
  const starts = [0, ...Array.from(text.matchAll(/\r\n?|\n/g), (match) => match.index + match[0].length)];
  return ({ line, column }) => (starts[line - 1] ?? text.length) + column;
}

/** Handlebars' own strict mode lets an undefined variable pass in `#if` and `#each`, so every use is checked here. */
function engine(vars: ValueMap, offsetOf: (position: Position) => number, complain: Complain): typeof Handlebars {
  type Options = Handlebars.HelperOptions & { name: string; loc: hbs.AST.SourceLocation };
  const handlebars = Handlebars.create();
  const undefinedVariable = (name: string, { loc }: Options): void => {
    const fix = didYouMean(name, variableNames(vars)) ?? `Define it under "vars", or with --var ${name}=VALUE.`;
    complain(codes.templateVariable, offsetOf(loc.start), `The variable "${name}" is not defined.`, fix);
  };
  const section = handlebars.helpers.blockHelperMissing as (this: unknown, value: unknown, options: Options) => string;
  handlebars.unregisterHelper('log');
  handlebars.registerHelper({
    json: (value: unknown) => JSON.stringify(value),
    [CHECK](value: unknown, name: string, isPrinted: boolean, options: Options) {
      if (value === undefined) undefinedVariable(name, options);
      else if (isPrinted && isMap(value)) {
        const fix = `Write {{json ${name}}}, or name one of its keys.`;
        complain(codes.templateVariable, offsetOf(options.loc.start), `"${name}" is a map, which has no text.`, fix);
      } else if (isPrinted && Array.isArray(value) && value.some((item) => typeof item === 'object')) {
        const message = `"${name}" is a list that holds more than plain values, which has no text.`;
        complain(codes.templateVariable, offsetOf(options.loc.start), message, `Write {{json ${name}}}.`);
      }
      return value;
    },
    helperMissing(...args: unknown[]) {
      const { name, loc } = args.at(-1) as Options;
      const fix = 'The helpers are if, unless, each, with, lookup and json.';
      if (args.length > 1) complain(codes.templateSyntax, offsetOf(loc.start), `There is no helper "${name}".`, fix);
    },
    blockHelperMissing(this: unknown, value: unknown, options: Options) {
      if (value === undefined) undefinedVariable(options.name, options);
      return section.call(this, value, options);
    },
  });
  return handlebars;
}

function variableNames(vars: ValueMap): string[] {
  return Object.entries(vars).flatMap(([name, value]) =>
    isMap(value) ? [name, ...variableNames(value).map((inner) => `${name}.${inner}`)] : name,
  );
}

/** Adds the markers to a parsed template, and passes each variable through the check. */
function instrument(
  program: hbs.AST.Program | undefined,
  text: string,
  offsetOf: (position: Position) => number,
): void {
  if (!program) return;
  program.body = program.body.flatMap((statement) => {
    const offset = offsetOf(statement.loc.start);
    if (statement.type === 'ContentStatement') {
      const content = statement as hbs.AST.ContentStatement;
      // The value has lost the line ends around a block's own tags.
      content.value = `\0=${Math.max(offset, text.indexOf(content.value, offset))}\0${content.value}`;
    } else if (statement.type === 'BlockStatement') {
      const block = statement as hbs.AST.BlockStatement;
      checkArguments(block);
      instrument(block.program, text, offsetOf);
      instrument(block.inverse, text, offsetOf);
    } else if (statement.type === 'MustacheStatement') {
      const tag = statement as hbs.AST.MustacheStatement;
      if (tag.params.length > 0) checkArguments(tag);
      else Object.assign(tag, checked(tag.path, true), { type: tag.type });
      return [{ type: 'ContentStatement', value: `\0@${offset}\0`, original: '{{}}', loc: tag.loc }, tag];
    }
    return statement;
  });
}

function checkArguments(call: Call): void {
  call.params = call.params.map((param) => {
    if (param.type === 'SubExpression') checkArguments(param as hbs.AST.SubExpression);
    return param.type === 'PathExpression' ? checked(param, false) : param;
  });
}

function checked(variable: hbs.AST.Expression, isPrinted: boolean): hbs.AST.Expression {
  const { loc, original } = variable as hbs.AST.PathExpression;
  const path = { type: 'PathExpression', data: false, depth: 0, parts: [CHECK], original: CHECK, loc };
  const name = { type: 'StringLiteral', value: String(original), loc };
  const params = [variable, name, { type: 'BooleanLiteral', value: isPrinted, loc }];
  return { type: 'SubExpression', path, params, loc } as hbs.AST.Expression;
}

function withoutMarkers(output: string, template: ValuesText): ValuesText {
  const offsets = new OffsetMap();
  let removed = 0;
  const text = output.replace(MARKER, (marker: string, kind: string, source: string, at: number) => {
    offsets.add(at - removed, Number(source), kind === '=');
    removed += marker.length;
    return '';
  });
  return { text, originAt: (offset) => template.originAt(offsets.sourceOf(offset) ?? 0) };
}
