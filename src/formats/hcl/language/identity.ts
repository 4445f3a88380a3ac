// Whether two unknown values are the same one. They are if the same expression makes them from the same inputs.

import type { Expression } from '../syntax/ast.js';
import { digestOf } from './digest.js';
import { caught, EvaluationError } from './errors.js';
import { evaluate } from './evaluate.js';
import type { Scope } from './scope.js';
import { valueKey } from './types.js';
import { isMapping, isSequence, type Gap, type HclValue } from './value.js';

const NO_EXPRESSIONS: readonly unknown[] = ['insert', 'attribute', 'index', 'splat'];
const identities = new WeakMap<HclValue, string>();

function causeIdentity(cause: Gap | HclValue): string {
  if (cause.kind === 'missing') return cause.name;
  return cause.kind === 'problem' ? cause.diagnostic.message : identityOf(cause);
}

function contentOf(value: HclValue): unknown {
  if (isSequence(value)) return value.items.map(identityOf);
  if (isMapping(value)) return [...value.entries].map(([key, each]) => [key, identityOf(each)]);
  if (value.kind !== 'unknown') return valueKey(value);
  return value.identity?.() ?? [value.outline && identityOf(value.outline), value.causes.map(causeIdentity)];
}

export function identityOf(value: HclValue): string {
  const identity = identities.get(value) ?? digestOf(contentOf(value));
  identities.set(value, identity);
  return identity;
}

function isExpression(node: unknown): node is Expression {
  if (typeof node !== 'object' || node === null) return false;
  return 'origin' in node && 'kind' in node && !NO_EXPRESSIONS.includes(node.kind);
}

/** The identity of what an expression gives, even where it fails. */
export function identityOfResult(expression: Expression, scope: Scope): string {
  const value = caught(() => evaluate(expression, scope));
  return value instanceof EvaluationError ? identityOfParts(expression, scope) : identityOf(value);
}

/** What `var.x` or `local.x` stands for at the start of an access. */
function headOf(expression: Expression, scope: Scope): string | undefined {
  if (expression.kind !== 'access' || expression.source.kind !== 'name') return undefined;
  const { name } = expression.source;
  const [first] = expression.steps;
  if (first?.kind !== 'attribute' || !['var', 'local'].includes(name) || scope.bound(name)) return undefined;
  const head = scope.global?.(name, first.name, expression.origin);
  return head && identityOf(head);
}

function identityOfParts(expression: Expression, scope: Scope): string {
  const spelling = JSON.stringify(expression, (key, node: unknown) => {
    if (key === 'origin') return undefined;
    return key !== '' && isExpression(node) ? identityOfResult(node, scope) : node;
  });
  return digestOf(spelling, headOf(expression, scope));
}

/** Gives an unknown value the identity of the expression that made it. */
export function identified(value: HclValue, expression: Expression, scope: Scope): HclValue {
  if (value.kind !== 'unknown' || value.identity || value.outline || !scope.host.isPartial) return value;
  let identity: string | undefined;
  return { ...value, identity: () => (identity ??= identityOfParts(expression, scope)) };
}
