import { didYouMean } from '../../../base/diagnostics/wording.js';
import type { ExpressionOf, Step } from '../syntax/ast.js';
import { asInteger, asString } from './convert.js';
import { caught, invalid, EvaluationError } from './errors.js';
import { evaluate } from './evaluate.js';
import { reference, type Scope } from './scope.js';
import { typeOf } from './types.js';
import { describeKind, isMapping, isSequence, sequence, string, unknown, type HclValue } from './value.js';

function elementAt(source: HclValue, key: HclValue, step: Step): HclValue {
  if (isMapping(source)) {
    const name = asString(key);
    const found = source.entries.get(name);
    if (found) return found;
    if (step.kind !== 'attribute') throw invalid(`This ${source.kind} has no element with that key.`);
    throw invalid(`This ${source.kind} has no attribute "${name}".`, didYouMean(name, source.entries.keys()));
  }
  if (step.kind === 'attribute')
    throw invalid(`"${step.name}" is read from ${describeKind(source)}, which has no attributes.`);
  if (source.kind !== 'list' && source.kind !== 'tuple')
    throw invalid(`An index cannot be used on ${describeKind(source)}.`);
  const found = source.items[asInteger(key)];
  if (!found) throw invalid(`The index is outside this ${source.kind}, whose length is ${source.items.length}.`);
  return found;
}

/** A step as `--var` spells it. `["name"]` and `.name` are one step, so both are spelt `.name`. */
function spell(key: HclValue): string {
  if (key.kind === 'number') return `[${asString(key)}]`;
  const name = asString(key);
  return /^[a-zA-Z_][\w-]*$/.test(name) ? `.${name}` : `[${JSON.stringify(name)}]`;
}

function splat(source: HclValue, steps: readonly Step[], scope: Scope): HclValue {
  if (source.kind === 'unknown') return unknown([source]);
  if (source.kind === 'null') {
    if (['list', 'set', 'tuple'].includes(source.type.kind)) throw invalid('A splat cannot be used on a null list.');
    return sequence('tuple', []);
  }
  const items = (isSequence(source) ? source.items : [source]).map((item) => follow(item, steps, scope));
  scope.host.budget.spend(items.length);
  if (source.kind !== 'list' && source.kind !== 'set') return sequence('tuple', items);
  return sequence('list', items, items[0] && typeOf(items[0]));
}

function takeStep(source: HclValue, step: Step, scope: Scope): HclValue {
  if (step.kind === 'splat') return splat(source, step.steps, scope);
  const key = step.kind === 'index' ? evaluate(step.key, scope) : string(step.name);
  if (key.kind === 'unknown') return unknown(source.kind === 'unknown' && !source.reference ? [source, key] : [key]);
  if (source.kind !== 'unknown') return elementAt(source, key, step);
  if (!source.reference) return unknown([source]);
  return reference(scope.host, source.reference + spell(key), source.origin ?? step.origin);
}

function follow(source: HclValue, steps: readonly Step[], scope: Scope): HclValue {
  return steps.reduce((value, step) => {
    const next = caught(() => takeStep(value, step, scope));
    if (next instanceof EvaluationError) throw next.at(step.origin);
    return value.sensitive ? { ...next, sensitive: true } : next;
  }, source);
}

export function evaluateAccess({ source, steps, origin }: ExpressionOf<'access'>, scope: Scope): HclValue {
  const [first, ...rest] = steps;
  if (source.kind === 'name' && first?.kind === 'attribute' && scope.global && !scope.bound(source.name)) {
    return follow(scope.global(source.name, first.name, origin), rest, scope);
  }
  return follow(evaluate(source, scope), steps, scope);
}
