// Rewrites a parsed template, so that running it says where its output comes from, checks its variables and counts its work.

import type { TemplateBudget } from './template-budget.js';

type Call = Pick<hbs.AST.MustacheStatement, 'path' | 'params' | 'hash'>;

/** Stands in the output before each piece, and says where in the template it comes from: `=` a copy, `@` a tag. */
export const MARKER = /\0([=@])(\d+)\0/g;
/** The helper that each variable passes through. */
export const CHECK = 'karpctl:check';
/** The helper that starts each block. */
export const STEP = 'karpctl:step';

const NOWHERE = { source: '', start: { line: 1, column: 0 }, end: { line: 1, column: 0 } };

interface Instrumenting {
  readonly text: string;
  readonly offsetOf: (position: hbs.AST.Position) => number;
  readonly budget: TemplateBudget;
  /** A partial gets no markers: Handlebars indents its output line by line, and would take one for a line. */
  readonly marked: boolean;
}

export function instrument(program: hbs.AST.Program | undefined, context: Instrumenting): void {
  if (!program) return;
  const [first] = program.body;
  const offset = first ? context.offsetOf(first.loc.start) : context.budget.offset;
  context.budget.block(offset);
  const steps = program.body.length + 1;
  const body = program.body.flatMap((statement) => instrumented(statement, context));
  const characters = body.reduce((sum, statement) => sum + (isContent(statement) ? statement.value.length : 0), 0);
  const loc = first?.loc ?? NOWHERE;
  const params = [offset, steps, characters].map((value) => ({ type: 'NumberLiteral', value, loc }));
  // Handlebars trims white space again, and would look for the block of an `else if` where the step now stands.
  Object.assign(program, { chained: false });
  program.body = [
    { type: 'MustacheStatement', path: helperPath(STEP, loc), params, loc } as hbs.AST.Statement,
    ...body,
  ];
}

function isContent(statement: hbs.AST.Statement): statement is hbs.AST.ContentStatement {
  return statement.type === 'ContentStatement';
}

function instrumented(statement: hbs.AST.Statement, context: Instrumenting): hbs.AST.Statement[] {
  const { text, offsetOf, marked } = context;
  const offset = offsetOf(statement.loc.start);
  if (isContent(statement) && marked) {
    // The value has lost the line ends around a block's own tags.
    statement.value = `\0=${Math.max(offset, text.indexOf(statement.value, offset))}\0${statement.value}`;
  } else if (statement.type === 'BlockStatement') {
    const block = statement as hbs.AST.BlockStatement;
    checkArguments(block);
    instrument(block.program, context);
    instrument(block.inverse, context);
  } else if (statement.type === 'DecoratorBlock' || statement.type === 'PartialBlockStatement') {
    instrument((statement as hbs.AST.BlockStatement).program, { ...context, marked: false });
  } else if (statement.type === 'MustacheStatement') {
    const tag = statement as hbs.AST.MustacheStatement;
    if (tag.params.length > 0) checkArguments(tag);
    else Object.assign(tag, checked(tag.path, true), { type: tag.type });
    const marker = { type: 'ContentStatement', value: `\0@${offset}\0`, original: '{{}}', loc: tag.loc };
    if (marked) return [marker, tag];
  }
  return [statement];
}

function helperPath(name: string, loc: hbs.AST.SourceLocation): object {
  return { type: 'PathExpression', data: false, depth: 0, parts: [name], original: name, loc };
}

function checkArguments(call: Call): void {
  call.params = call.params.map((param) => {
    if (param.type === 'SubExpression') checkArguments(param as hbs.AST.SubExpression);
    return param.type === 'PathExpression' ? checked(param, false) : param;
  });
}

function checked(variable: hbs.AST.Expression, isPrinted: boolean): hbs.AST.Expression {
  const { loc, original } = variable as hbs.AST.PathExpression;
  const path = helperPath(CHECK, loc);
  const name = { type: 'StringLiteral', value: String(original), loc };
  const params = [variable, name, { type: 'BooleanLiteral', value: isPrinted, loc }];
  return { type: 'SubExpression', path, params, loc } as hbs.AST.Expression;
}
