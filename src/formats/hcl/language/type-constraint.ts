import type { Expression, ExpressionOf } from '../syntax/ast.js';
import { asString, convert } from './convert.js';
import { invalid } from './errors.js';
import { evaluate } from './evaluate.js';
import type { Scope } from './scope.js';
import { ANY, NULL, type HclValue, type Type } from './value.js';

function objectType({ entries }: ExpressionOf<'object'>, scope: Scope): Type {
  const attributes = new Map<string, Type>();
  const defaults = new Map<string, HclValue>();
  for (const { key, value } of entries) {
    const name = asString(evaluate(key, scope));
    const isOptional = value.kind === 'call' && value.name === 'optional';
    const [written = value, fallback] = isOptional ? value.args : [];
    const type = typeConstraint(written, scope);
    attributes.set(name, type);
    if (isOptional) defaults.set(name, convert(fallback ? evaluate(fallback, scope) : NULL, type));
  }
  return { kind: 'object', attributes, defaults };
}

/** Reads a variable's `type`, such as `map(object({ cpu = optional(number, 8) }))`. */
export function typeConstraint(expression: Expression, scope: Scope): Type {
  if (expression.kind === 'name') {
    const { name } = expression;
    if (name === 'any' || name === 'string' || name === 'number' || name === 'bool') return { kind: name };
    if (name === 'list' || name === 'map') return { kind: name, element: ANY };
  }
  if (expression.kind === 'call' && expression.args.length === 1) {
    const {
      name,
      args: [inner = expression],
    } = expression;
    if (name === 'list' || name === 'set' || name === 'map')
      return { kind: name, element: typeConstraint(inner, scope) };
    if (name === 'object' && inner.kind === 'object') return objectType(inner, scope);
    if (name === 'tuple' && inner.kind === 'tuple') {
      return { kind: name, elements: inner.items.map((item) => typeConstraint(item, scope)) };
    }
  }
  throw invalid('This is not a type.', 'Write a type without quotes, such as string or list(string).').at(
    expression.origin,
  );
}
