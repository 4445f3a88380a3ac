import { KarpctlError } from '../../../base/diagnostics/diagnostic.js';
import { evaluateCall } from '../functions/call.js';
import type { Expression, ExpressionOf } from '../syntax/ast.js';
import { evaluateAccess } from './access.js';
import { asNumber, asString } from './convert.js';
import { caught, invalid, EvaluationError } from './errors.js';
import { identified } from './identity.js';
import { evaluateFor, evaluateTemplate } from './loops.js';
import { evaluateBinary, evaluateConditional, evaluateUnary } from './operators.js';
import type { Scope } from './scope.js';
import {
  bool,
  mapping,
  NULL,
  number,
  sequence,
  string,
  taintedBy,
  unknown,
  withMarks,
  type Gap,
  type HclValue,
} from './value.js';

function evaluateObject({ entries }: ExpressionOf<'object'>, scope: Scope): HclValue {
  const ambiguous = entries.find(({ isAmbiguous }) => isAmbiguous);
  if (ambiguous) {
    const fix = 'Quote it to use it as a name, or put it in parentheses to use it as a reference.';
    throw invalid('A key with a dot or an index in it is ambiguous.', fix).at(ambiguous.key.origin);
  }
  const pairs = entries.map(
    ({ key, value }) => [evaluate(key, scope), withMarks(evaluate(value, scope), { keyOrigin: key.origin })] as const,
  );
  const keys = pairs.map(([key]) => key);
  if (keys.some(({ kind }) => kind === 'unknown')) return unknown(pairs.flat());
  const named = new Map<string, HclValue>();
  for (const [key, value] of pairs) {
    const name = asString(key);
    if (named.has(name) && value.keyOrigin) scope.host.repeatedKeys.add(value.keyOrigin);
    named.set(name, value);
  }
  return taintedBy(keys, mapping('object', named));
}

function evaluateName({ name }: ExpressionOf<'name'>, scope: Scope): HclValue {
  const value = scope.bound(name);
  if (value) return value;
  const error = scope.global
    ? invalid(
        'This word is not a reference to anything.',
        'Quote it to make it a string, or start it with var. or local.',
      )
    : invalid(
        `"${name}" is not defined here.`,
        'A template sees only the variables passed to it, and a default or a .tfvars file sees none.',
      );
  // Terraform checks references before it evaluates, so `try` does not catch this.
  throw new KarpctlError([error.toDiagnostic()]);
}

function evaluateKind(expression: Expression, scope: Scope): HclValue {
  switch (expression.kind) {
    case 'constant':
      if (expression.value === null) return NULL;
      return typeof expression.value === 'string' ? string(expression.value) : bool(expression.value);
    case 'number':
      return number(asNumber(string(expression.digits)));
    case 'tuple':
      return sequence(
        'tuple',
        expression.items.map((item) => evaluate(item, scope)),
      );
    case 'object':
      return evaluateObject(expression, scope);
    case 'name':
      return evaluateName(expression, scope);
    case 'access':
      return evaluateAccess(expression, scope);
    case 'template':
      return evaluateTemplate(expression, scope);
    case 'call':
      return evaluateCall(expression, scope);
    case 'unary':
      return evaluateUnary(expression, scope);
    case 'binary':
      return evaluateBinary(expression, scope);
    case 'conditional':
      return evaluateConditional(expression, scope);
    case 'for':
      return evaluateFor(expression, scope);
  }
}

/**
 * Evaluates as Terraform does. Whatever karpctl cannot know gives an unknown value that carries the reason, so it
 * becomes an error only where the result needs it, and `try` cannot mistake it for a failure.
 */
export function evaluate(expression: Expression, scope: Scope): HclValue {
  try {
    scope.host.budget.enter();
    const value = identified(evaluateKind(expression, scope), expression, scope);
    return value.origin ? value : withMarks(value, { origin: expression.origin });
  } catch (error) {
    if (error instanceof KarpctlError) {
      const problems = error.diagnostics.map((each): Gap => ({
        kind: 'problem',
        diagnostic: { ...each, origin: each.origin ?? expression.origin },
      }));
      return identified(unknown(problems), expression, scope);
    }
    if (!(error instanceof EvaluationError)) throw error;
    error.at(expression.origin);
    if (error.reason !== 'unsupported') throw error;
    scope.host.budget.spend(5);
    return identified(failed(error), expression, scope);
  } finally {
    scope.host.budget.leave();
  }
}

function failed(error: EvaluationError): HclValue {
  return unknown([{ kind: 'problem', diagnostic: error.toDiagnostic() }]);
}

/** Runs a step whose error no `try` further out may catch, such as the evaluation of a local. */
export function settled(step: () => HclValue): HclValue {
  const value = caught(step);
  return value instanceof EvaluationError ? failed(value) : value;
}
