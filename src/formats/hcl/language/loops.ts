import { diagnostic } from '../../../base/diagnostics/diagnostic.js';
import { codes } from '../codes.js';
import type { Expression, ExpressionOf, ForClause, TemplatePart } from '../syntax/ast.js';
import { asBool, asString } from './convert.js';
import { caught, invalid, EvaluationError } from './errors.js';
import { evaluate } from './evaluate.js';
import { anyElement, outlined } from './outline.js';
import { bind, type Scope } from './scope.js';
import {
  describeKind,
  isMapping,
  isSequence,
  joinTexts,
  mapping,
  missingOnly,
  number,
  sequence,
  string,
  taintedBy,
  unknown,
  withMarks,
  type Gap,
  type HclString,
  type HclValue,
} from './value.js';

/** The keys and values that a `for` or a `for_each` visits. A set's elements are their own keys. */
export function pairsOf(collection: HclValue): [key: HclValue, value: HclValue][] {
  const marked = (value: HclValue): HclValue => (collection.sensitive ? { ...value, sensitive: true } : value);
  if (isMapping(collection)) {
    return [...collection.entries].map(([key, value]) => [
      marked(withMarks(string(key), { origin: value.keyOrigin })),
      marked(value),
    ]);
  }
  if (!isSequence(collection)) {
    const fix = collection.origin?.kind === 'flag' ? `Give a list in HCL, as in --var 'NAME=["a", "b"]'.` : undefined;
    throw invalid(`A loop needs a collection, but this is ${describeKind(collection)}.`, fix);
  }
  return collection.items.map((item, index) => [
    collection.kind === 'set' ? marked(item) : number(index),
    marked(item),
  ]);
}

/** What parts that may turn out not to be needed would ask `--var` for. */
function missingIn(run: () => HclValue[]): HclValue[] {
  const values = caught(run);
  return values instanceof EvaluationError ? [] : values.map(missingOnly);
}

/** Runs a loop's body for each element. Over an unknown collection it runs once, for whichever that holds. */
function repeat(loop: ForClause, scope: Scope, body: (inner: Scope) => HclValue[], isText = false): HclValue[] {
  const collection = evaluate(loop.collection, scope);
  const run = (key: HclValue, value: HclValue): HclValue[] => {
    scope.host.budget.spend(1);
    return body(bind(bind(scope, loop.keyName, key), loop.valueName, value));
  };
  if (collection.kind !== 'unknown') return pairsOf(collection).flatMap(([key, value]) => run(key, value));
  if (isText && scope.host.isPartial)
    return [unknown([collection], string('')), ...run(anyElement(collection, 'key'), anyElement(collection, 'value'))];
  return [unknown([collection, ...missingIn(() => run(unknown([]), unknown([])))])];
}

function gather(pairs: readonly (readonly HclValue[])[], grouped: boolean): HclValue {
  const groups = new Map<string, HclValue[]>();
  for (const [key = string(''), value = key] of pairs) {
    const name = asString(key);
    const group = groups.get(name) ?? [];
    if (group.length > 0 && !grouped)
      throw invalid('Two elements give the same key.', 'Put ... after the value to group them.');
    group.push(withMarks(value, { keyOrigin: key.origin }));
    groups.set(name, group);
  }
  const entries = [...groups].map(
    ([name, group]) => [name, !grouped && group[0] ? group[0] : sequence('tuple', group)] as const,
  );
  return taintedBy(
    pairs.flatMap((pair) => pair.slice(0, 1)),
    mapping('object', entries),
  );
}

export function evaluateFor({ loop, key, value, grouped, condition }: ExpressionOf<'for'>, scope: Scope): HclValue {
  const rows: HclValue[][] = [];
  const doubts = repeat(loop, scope, (inner) => {
    const row = (): HclValue[] => (key ? [key, value] : [value]).map((each) => evaluate(each, inner));
    const test = condition && evaluate(condition, inner);
    if (test?.kind === 'unknown') return [test, ...missingIn(row)];
    if (test && !asBool(test)) return [];
    const made = row();
    rows.push(made);
    return key && made[0]?.kind === 'unknown' ? made : [];
  });
  if (doubts.length > 0) return unknown([...doubts, ...rows.flat().map(missingOnly)]);
  return key ? gather(rows, grouped) : sequence('tuple', rows.flat());
}

/** A short value is blamed on the line that inserts it. One of several lines keeps its own places. */
function inserted(part: Extract<TemplatePart, { kind: 'insert' }>, scope: Scope): HclValue {
  const value = evaluate(part.value, scope);
  if (value.kind === 'unknown') return scope.host.isPartial ? withMarks(value, { origin: part.origin }) : value;
  if (value.kind === 'string' && value.within && value.value.includes('\n')) return value;
  const text = caught(() => asString(value));
  if (!(text instanceof EvaluationError)) return taintedBy([value], withMarks(string(text), { origin: part.origin }));
  const fix = value.kind === 'null' ? undefined : 'Wrap it in jsonencode(), whose result is also valid YAML.';
  throw invalid(`A template cannot insert ${describeKind(value)}.`, fix).at(part.origin);
}

type Choice = Extract<TemplatePart, { kind: 'if' }>;

/** The text for a condition that holds, after an empty unknown that says so. */
function assumedTrue(test: HclValue, { condition: { origin }, yes, no }: Choice, scope: Scope): HclValue[] {
  const taken = expand(yes, scope);
  const left = caught(() => expand(no, scope));
  const otherwise = left instanceof EvaluationError ? [] : left;
  const message = 'The files do not say whether this condition holds.';
  const isBlank = taken.every((each) => each.kind === 'string' && each.value.trim() === '');
  const gap: Gap = {
    kind: 'problem',
    diagnostic: diagnostic(codes.hclMissingValue, { origin, message }),
    ...(!isBlank && { assumed: [test, sequence('tuple', taken), sequence('tuple', otherwise)] }),
  };
  return [unknown([test, ...otherwise, gap], string('')), ...taken];
}

/** `${on ? "key: value" : ""}` adds lines of YAML, as `%{ if }` does. No mark can stand in for those. */
function asChoice(part: TemplatePart): Choice | undefined {
  if (part.kind !== 'insert' || part.value.kind !== 'conditional') return undefined;
  const { condition, yes, no } = part.value;
  const textsOf = (branch: Expression): string[] | undefined =>
    branch.kind === 'template' ? branch.parts.map((each) => (each.kind === 'text' ? each.text : '$')) : undefined;
  const isEmpty = (branch: Expression): boolean => textsOf(branch)?.join('') === '';
  const addsLines = (branch: Expression): branch is ExpressionOf<'template'> =>
    /^\s*(- |[\w./-]+:\s)/.test(textsOf(branch)?.join('') ?? '');
  if (addsLines(yes) && isEmpty(no)) return { kind: 'if', condition, yes: yes.parts, no: [] };
  const negated: Expression = { kind: 'unary', operator: '!', operand: condition, origin: condition.origin };
  return addsLines(no) && isEmpty(yes) ? { kind: 'if', condition: negated, yes: no.parts, no: [] } : undefined;
}

function expand(parts: readonly TemplatePart[], scope: Scope): HclValue[] {
  scope.host.budget.spend(parts.length);
  return parts.flatMap((written): HclValue[] => {
    const part = (scope.host.isPartial ? asChoice(written) : undefined) ?? written;
    if (part.kind === 'text') return [{ kind: 'string', value: part.text, within: part.within }];
    if (part.kind === 'insert') return [inserted(part, scope)];
    if (part.kind === 'for') return repeat(part.loop, scope, (inner) => expand(part.body, inner), true);
    const test = evaluate(part.condition, scope);
    if (test.kind !== 'unknown') return expand(asBool(test) ? part.yes : part.no, scope);
    if (scope.host.isPartial) return assumedTrue(test, part, scope);
    return [test, ...missingIn(() => expand(part.yes, scope)), ...missingIn(() => expand(part.no, scope))];
  });
}

function outlinedText(piece: HclValue): HclString {
  const outline = outlined(piece);
  return outline.kind === 'string' ? outline : withMarks(string(asString(outline)), { origin: piece.origin });
}

/** A template that is one interpolation and nothing else gives that value, whatever its type. */
export function evaluateTemplate({ parts }: ExpressionOf<'template'>, scope: Scope): HclValue {
  if (parts.length === 1 && parts[0]?.kind === 'insert') return evaluate(parts[0].value, scope);
  if (parts.length === 1 && parts[0]?.kind === 'text') return string(parts[0].text, parts[0].within);
  const pieces = expand(parts, scope);
  if (!pieces.every((piece) => piece.kind === 'string'))
    return unknown(pieces, scope.host.isPartial ? joinTexts(pieces.map(outlinedText)) : undefined);
  const text = joinTexts(pieces);
  scope.host.budget.spend(text.value.length >> 6);
  return taintedBy(pieces, text);
}
