import { knownParts } from '../../../base/unknown.js';
import type { Expression, ExpressionOf } from '../syntax/ast.js';
import { asBool, asNumber, asString, convert } from './convert.js';
import { caught, invalid, EvaluationError } from './errors.js';
import { evaluate } from './evaluate.js';
import { add, compareNumbers, divide, multiply, negate, remainder, type Num } from './number.js';
import { SLOW_STEP, type Scope } from './scope.js';
import { equalValues, typeOf } from './types.js';
import { unifyTyped } from './unify.js';
import {
  ANY,
  BOOL,
  bool,
  isKnown,
  missingOnly,
  NUMBER,
  number,
  STRING,
  taintedBy,
  unknown,
  type HclValue,
  type Type,
} from './value.js';

const ON_NUMBERS: Readonly<Record<string, (a: Num, b: Num) => HclValue>> = {
  '+': (a, b) => number(add(a, b)),
  '-': (a, b) => number(add(a, negate(b))),
  '*': (a, b) => number(multiply(a, b)),
  '/': (a, b) => number(divide(a, b)),
  '%': (a, b) => number(remainder(a, b)),
  '<': (a, b) => bool(compareNumbers(a, b) < 0),
  '<=': (a, b) => bool(compareNumbers(a, b) <= 0),
  '>': (a, b) => bool(compareNumbers(a, b) > 0),
  '>=': (a, b) => bool(compareNumbers(a, b) >= 0),
};

export function evaluateUnary({ operator, operand }: ExpressionOf<'unary'>, scope: Scope): HclValue {
  const value = evaluate(operand, scope);
  if (value.kind === 'unknown') return unknown([value]);
  return taintedBy([value], operator === '!' ? bool(!asBool(value)) : number(negate(asNumber(value))));
}

/** Either side can decide the result, and then an error or an unknown on the other side does not count. */
function evaluateLogic({ operator, left, right }: ExpressionOf<'binary'>, scope: Scope): HclValue {
  const decisive = operator === '||';
  const sides = [left, right].map((side) => caught(() => evaluate(side, scope)));
  const values = sides.filter((side): side is HclValue => !(side instanceof EvaluationError));
  const truths = values.filter(({ kind }) => kind !== 'unknown').map(asBool);
  if (truths.includes(decisive)) return bool(decisive);
  if (truths.length < values.length) return unknown(values);
  const error = sides.find((side) => side instanceof EvaluationError);
  if (error) throw error;
  return bool(!decisive);
}

function isEmptyText(value: HclValue): boolean {
  return value.kind === 'string' && value.value === '';
}

function hasKnownText(value: HclValue): boolean {
  return value.kind === 'unknown' && value.outline?.kind === 'string' && knownParts(value.outline.value).some(Boolean);
}

export function evaluateBinary(expression: ExpressionOf<'binary'>, scope: Scope): HclValue {
  const { operator } = expression;
  if (operator === '&&' || operator === '||') return evaluateLogic(expression, scope);
  const left = evaluate(expression.left, scope);
  const right = evaluate(expression.right, scope);
  if ((operator === '==' || operator === '!=') && isEmptyText(right) && hasKnownText(left))
    return bool(operator === '!=');
  const differInKind = left.kind !== right.kind && left.kind !== 'unknown' && right.kind !== 'unknown';
  if (!differInKind && !(isKnown(left) && isKnown(right))) return unknown([left, right]);
  scope.host.budget.spendOnParts(left, right);
  if (operator === '/') scope.host.budget.spend(SLOW_STEP);
  const arithmetic = ON_NUMBERS[operator];
  if (arithmetic) return taintedBy([left, right], arithmetic(asNumber(left), asNumber(right)));
  return bool(equalValues(left, right) === (operator === '=='));
}

/** The type that an expression has whatever its value, which Terraform knows even of a branch that fails. */
function evidentType(expression: Expression): Type {
  if (expression.kind === 'template')
    return expression.parts.length === 1 && expression.parts[0]?.kind === 'insert' ? ANY : STRING;
  if (expression.kind !== 'binary' && expression.kind !== 'unary') return ANY;
  return '+-*/%'.includes(expression.operator) ? NUMBER : BOOL;
}

/** The type of a branch that is not taken, or as much of it as shows where the branch fails. */
function branchType(branch: Expression, scope: Scope): Type {
  const value = caught(() => evaluate(branch, scope));
  if (!(value instanceof EvaluationError)) scope.host.budget.spendOnParts(value);
  const evident = evidentType(branch);
  if (!(value instanceof EvaluationError)) return value.kind === 'unknown' && evident !== ANY ? evident : typeOf(value);
  if (branch.kind === 'tuple') return { kind: 'tuple', elements: branch.items.map((item) => branchType(item, scope)) };
  if (branch.kind !== 'object') return evident;
  const attributes = caught(() =>
    branch.entries.map(({ key, value }) => [asString(evaluate(key, scope)), branchType(value, scope)] as const),
  );
  return attributes instanceof EvaluationError ? ANY : { kind: 'object', attributes: new Map(attributes) };
}

/** The branch that is not taken may fail, but its type still shapes the result: `true ? 1 : "a"` is `"1"`. */
export function evaluateConditional({ condition, yes, no }: ExpressionOf<'conditional'>, scope: Scope): HclValue {
  const test = evaluate(condition, scope);
  if (test.kind === 'unknown') {
    const branches = [yes, no].map((branch) => caught(() => evaluate(branch, scope)));
    return unknown([
      test,
      ...branches.filter((branch): branch is HclValue => !(branch instanceof EvaluationError)).map(missingOnly),
    ]);
  }
  const [taken, left] = asBool(test) ? [yes, no] : [no, yes];
  const value = evaluate(taken, scope);
  scope.host.budget.spendOnParts(value);
  const type = unifyTyped([typeOf(value), branchType(left, scope)]);
  if (!type) throw invalid('The two results of this conditional have no type in common.', 'Give both the same type.');
  return convert(value, type);
}
