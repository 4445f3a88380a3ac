import { lineText, originAt } from '../../base/diagnostics/origin.js';
import { asInteger, asString } from './language/convert.js';
import { caught, invalid, EvaluationError } from './language/errors.js';
import { evaluate, settled } from './language/evaluate.js';
import { pairsOf } from './language/loops.js';
import { bind, type Scope } from './language/scope.js';
import { checkCount, mapping, number, type HclValue } from './language/value.js';
import { requireKnown } from './needed.js';
import type { Block, Body } from './syntax/ast.js';

/** One instance of a block, with the `count` or `each` that its arguments see. */
export interface BlockInstance {
  readonly address: string;
  readonly block: Block;
  readonly scope: Scope;
}

/** An argument's value. An error in it comes back as an unknown, so that the other arguments are still tried. */
export function argument(body: Body, name: string, scope: Scope): HclValue | undefined {
  const attribute = body.attributes.get(name);
  return attribute && { ...settled(() => evaluate(attribute.value, scope)), keyOrigin: attribute.origin };
}

/** What `each` or a dynamic block's iterator is for each element. */
export function iterators(collection: HclValue): { key: HclValue; iterator: HclValue }[] {
  return pairsOf(collection).map(([key, value]) => ({
    key,
    iterator: mapping('object', [
      ['key', key],
      ['value', value],
    ]),
  }));
}

/** Throws where `count` or `for_each` is unknown. */
export function instancesOf(address: string, block: Block, scope: Scope): BlockInstance[] {
  const count = argument(block, 'count', scope);
  const forEach = argument(block, 'for_each', scope);
  const repeater = count ?? forEach;
  if (!repeater) return [{ address, block, scope }];
  if (repeater.kind === 'unknown') requireKnown([repeater]);
  if (count) {
    const length = caught(() => asInteger(count));
    if (length instanceof EvaluationError || length < 0 || forEach)
      throw invalid('count must be a whole number from 0 up, without for_each.').at(count.origin);
    checkCount(length * 100);
    return Array.from({ length }, (_, index) => ({
      address: `${address}[${index}]`,
      block,
      scope: bind(scope, 'count', mapping('object', [['index', number(index)]])),
    }));
  }
  if (!['map', 'object', 'set'].includes(repeater.kind)) {
    throw invalid('for_each must be a map or a set of strings.', 'Wrap a list in toset().').at(repeater.origin);
  }
  return iterators(repeater).map(({ key, iterator }) => ({
    address: `${address}[${JSON.stringify(asString(key))}]`,
    block,
    scope: bind(scope, 'each', iterator),
  }));
}

export function isHelm(address: string): boolean {
  return /^(?:helm_release|data\.helm_template)\./.test(address);
}

/** A block as it was written, up to the first line that closes one. */
export function textOfBlock({ origin: { file, line } }: Block): string {
  const lines = [lineText(file, line)];
  const end = new RegExp(`^${/^\s*/.exec(lines[0] ?? '')?.[0]}\\}|^\\s*(?:resource|data|module) .*\\}\\s*$`);
  const last = originAt(file, file.text.length).line;
  while (!end.test(lines.at(-1) ?? '') && line + lines.length <= last) lines.push(lineText(file, line + lines.length));
  return lines.join('\n');
}
