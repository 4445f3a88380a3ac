import Handlebars from 'handlebars';
import { codes as baseCodes } from '../../base/codes.js';
import type { Code, Report } from '../../base/diagnostics/diagnostic.js';
import { didYouMean } from '../../base/diagnostics/wording.js';
import { codes } from './codes.js';
import type { ValuesText } from './documents.js';
import { OffsetMap } from './offsets.js';
import { TemplateBudget, Runaway } from './template-budget.js';
import { CHECK, instrument, MARKER, STEP } from './template-instrument.js';
import { isMap, type ValueMap } from '../../base/tree.js';

type Position = hbs.AST.Position;
type Complain = (code: Code, offset: number, message: string, fix?: string) => void;

/** The default too, but said outright it stops Handlebars from printing a warning of its own. */
const OWN_KEYS_ONLY = { allowProtoPropertiesByDefault: false, allowProtoMethodsByDefault: false };

/** Runs a `*.hbs` values file. The result's origins are places in the template. Gives nothing after an error. */
export function renderTemplate(template: ValuesText, vars: ValueMap, report: Report): ValuesText | undefined {
  const faults = new Set<number>();
  const complain: Complain = (code, offset, message, fix) => {
    if (!faults.has(offset)) report(code, { origin: template.originAt(offset), message, fix });
    faults.add(offset);
  };
  const offsetOf = offsetFinder(template.text);
  const budget = new TemplateBudget();
  try {
    const program = Handlebars.parse(template.text);
    instrument(program, { text: template.text, offsetOf, budget, marked: true });
    const output = engine(vars, offsetOf, complain, budget).compile(program, { noEscape: true })(vars, OWN_KEYS_ONLY);
    return faults.size > 0 ? undefined : withoutMarkers(output, template);
  } catch (error) {
    if (error instanceof Runaway || error instanceof RangeError) {
      const message = error instanceof Runaway ? error.message : 'The template is nested too deeply to run.';
      const fix = 'Look for loops within loops, and for a partial that includes itself.';
      report(baseCodes.limitExceeded, { origin: template.originAt(budget.offset), message, fix });
      return undefined;
    }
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
function engine(
  vars: ValueMap,
  offsetOf: (position: Position) => number,
  complain: Complain,
  budget: TemplateBudget,
): typeof Handlebars {
  type Options = Handlebars.HelperOptions & { name: string; loc: hbs.AST.SourceLocation };
  const handlebars = Handlebars.create();
  const undefinedVariable = (name: string, { loc }: Options): void => {
    const fix = didYouMean(name, variableNames(vars)) ?? `Define it under "vars", or with --var ${name}=VALUE.`;
    complain(codes.templateVariable, offsetOf(loc.start), `The variable "${name}" is not defined.`, fix);
  };
  const section = handlebars.helpers.blockHelperMissing as (this: unknown, value: unknown, options: Options) => string;
  const lookup = handlebars.helpers.lookup as (from: unknown, key: unknown, options: Options) => unknown;
  budget.chargePartials(handlebars);
  handlebars.unregisterHelper('log');
  handlebars.registerHelper({
    json: (value: unknown) => budget.charge(JSON.stringify(value)),
    lookup: (from: unknown, key: unknown, options: Options) => budget.charge(lookup(from, budget.charge(key), options)),
    [STEP]: (offset: number, steps: number, characters: number) => budget.step(offset, steps, characters),
    [CHECK](value: unknown, name: string, isPrinted: boolean, options: Options) {
      if (value === undefined) undefinedVariable(name, options);
      else if (isPrinted && isMap(value)) {
        const fix = `Write {{json ${name}}}, or name one of its keys.`;
        complain(codes.templateVariable, offsetOf(options.loc.start), `"${name}" is a map, which has no text.`, fix);
      } else if (isPrinted && Array.isArray(value) && value.some((item) => typeof item === 'object')) {
        const message = `"${name}" is a list that holds more than plain values, which has no text.`;
        complain(codes.templateVariable, offsetOf(options.loc.start), message, `Write {{json ${name}}}.`);
      }
      return isPrinted ? budget.charge(value) : value;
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
