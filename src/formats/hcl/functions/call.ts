import { count } from '../../../base/diagnostics/wording.js';
import { getKey } from '../../../base/tree.js';
import { asItems } from '../language/convert.js';
import { caught, invalid, overLimit, EvaluationError, unsupported } from '../language/errors.js';
import { evaluate } from '../language/evaluate.js';
import { isOpaque } from '../language/outline.js';
import type { Scope } from '../language/scope.js';
import { bool, childrenOf, isKnown, sizeOf, taintedBy, unknown, type HclValue } from '../language/value.js';
import type { Expression, ExpressionOf } from '../syntax/ast.js';
import { collectionFunctions } from './collections.js';
import type { Definition, Definitions } from './definition.js';
import { encodingFunctions } from './encodings.js';
import { fileFunctions } from './files.js';
import { formatFunctions } from './format.js';
import { numberFunctions } from './numbers.js';
import { callPartly } from './partial.js';
import { regexFunctions } from './regex.js';
import { stringFunctions } from './strings.js';

/** Arguments are passed on the stack. */
const MAX_ARGUMENTS = 20_000;

let table: Definitions | undefined;

/** Built on first use, because `templatefile` and the evaluator import each other. */
function functions(): Definitions {
  return (table ??= {
    ...collectionFunctions,
    ...encodingFunctions,
    ...fileFunctions,
    ...formatFunctions,
    ...numberFunctions,
    ...regexFunctions,
    ...stringFunctions,
  });
}

export function functionNames(): string[] {
  return [...Object.keys(functions()), 'can', 'try'].sort();
}

/** An unknown inside a value that the expression itself built may stand for an error, so nothing is certain then. */
function attemptArgument(expression: Expression, scope: Scope): HclValue | EvaluationError {
  const value = caught(() => evaluate(expression, scope));
  const isLookup = expression.kind === 'name' || (expression.kind === 'access' && expression.source.kind === 'name');
  return value instanceof EvaluationError || isKnown(value) || isLookup || scope.host.isPartial
    ? value
    : unknown([value]);
}

function evaluateTry({ name, args, spread }: ExpressionOf<'call'>, scope: Scope): HclValue {
  if (spread) throw unsupported(`${name}() with "..."`);
  if (name === 'can' && args.length !== 1) throw invalid('can() takes 1 argument.');
  for (const argument of args) {
    const value = attemptArgument(argument, scope);
    if (value instanceof EvaluationError) continue;
    if (name === 'try') return scope.host.isPartial && isOpaque(value) ? unknown([value]) : value;
    return value.kind === 'unknown' ? unknown([value]) : bool(true);
  }
  if (name === 'can') return bool(false);
  throw invalid('Every argument of try() fails.');
}

function checkArity(name: string, { arity: [fewest, most] }: Definition, given: number): void {
  if (given > MAX_ARGUMENTS) throw overLimit(`${name}() has more than ${count(MAX_ARGUMENTS, 'argument')}.`);
  if (given >= fewest && given <= most) return;
  const wanted = given < fewest ? fewest : most;
  const bound = given < fewest ? 'at least ' : 'at most ';
  throw invalid(`${name}() takes ${fewest === most ? '' : bound}${count(wanted, 'argument')}, not ${given}.`);
}

function run(name: string, definition: Definition, args: HclValue[], { host }: Scope): HclValue {
  const result = caught(() => definition.run(host, ...args));

  if (result instanceof EvaluationError)
    throw result.origin ? result : invalid(`In ${name}(): ${result.message}`, result.fix);
  if (!definition.shallow) {
    host.budget.spend([result, ...args].reduce((size, value) => size + sizeOf(value), 0) >> 7);
    return name === 'nonsensitive' ? result : taintedBy(args, result);
  }
  host.budget.spend(childrenOf(result).length >> 2);
  return args.some(({ sensitive }) => sensitive) ? { ...result, sensitive: true } : result;
}

/** How many of a function's first arguments must be known, where that is not all of them. */
const DECIDING_ARGUMENTS = { lookup: 2, coalesce: 0 };

export function evaluateCall(call: ExpressionOf<'call'>, scope: Scope): HclValue {
  const name = call.name.replace(/^core::/, '');
  if (name === 'try' || name === 'can') return evaluateTry({ ...call, name }, scope);
  const definition = getKey(functions(), name);
  if (!definition) throw unsupported(`the function ${name}()`);
  const written = call.args.map((argument) => evaluate(argument, scope));
  const last = written.at(-1);
  if (call.spread && last?.kind === 'unknown') return unknown(written);
  const args =
    call.spread && last
      ? [
          ...written.slice(0, -1),
          ...asItems(last).map((item) => (last.sensitive ? { ...item, sensitive: true } : item)),
        ]
      : written;
  checkArity(name, definition, args.length);
  const decided = args.slice(0, getKey(DECIDING_ARGUMENTS, name));
  const isReady = definition.shallow ? decided.every(({ kind }) => kind !== 'unknown') : args.every(isKnown);
  if (isReady) return run(name, definition, args, scope);
  const partial = scope.host.isPartial && callPartly(name, args, (known) => run(name, definition, known, scope));
  return partial || unknown(args);
}
