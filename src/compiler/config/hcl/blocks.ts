import { failure, type KarpctlError } from '../../../base/diagnostics/diagnostic.js';
import { didYouMean, listed } from '../../../base/diagnostics/wording.js';
import type { Folder } from '../../../formats/hcl/folder.js';
import { asInteger, asString } from '../../../formats/hcl/language/convert.js';
import { caught, invalid, EvaluationError } from '../../../formats/hcl/language/errors.js';
import { evaluate, settled } from '../../../formats/hcl/language/evaluate.js';
import { pairsOf } from '../../../formats/hcl/language/loops.js';
import { bind, type Scope } from '../../../formats/hcl/language/scope.js';
import { checkCount, mapping, number, type HclValue } from '../../../formats/hcl/language/value.js';
import { requireKnown } from '../../../formats/hcl/needed.js';
import type { Block, Body } from '../../../formats/hcl/syntax/ast.js';
import { codes } from './codes.js';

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

const isHelm = (address: string): boolean => /^(?:helm_release|data\.helm_template)\./.test(address);

function fits(address: string, block: Block, scope: Scope): boolean {
  if (!isHelm(address)) return block.type === 'module' && block.attributes.has('karpenter');
  const chart = argument(block, 'chart', scope);
  const name = argument(block, 'name', scope);
  const telling = chart?.kind === 'string' ? chart : name;
  return telling?.kind === 'string' && /(?:^|\/)karpenter-resources(?:\/|[-:]v?\d[^/]*|\.tgz)?$/.test(telling.value);
}

function instancesOf(address: string, block: Block, scope: Scope): BlockInstance[] {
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

function choices(addresses: readonly string[]): string {
  return listed(
    addresses.map((each) => `--block ${each.includes('[') ? `'${each}'` : each}`),
    'or',
    10,
  );
}

function noBlock(folder: Folder, wanted: string | undefined, usable: readonly string[]): KarpctlError {
  const unread = folder.foreignNames();
  const miscased = [...folder.own.blocks.values()]
    .flatMap(({ type, attributes }) => (type === 'module' ? [...attributes] : []))
    .find(([name]) => name !== 'karpenter' && name.toLowerCase() === 'karpenter');
  if (miscased && wanted === undefined) {
    const [name, { origin }] = miscased;
    const message = 'No module block has a "karpenter" argument.';
    return failure(codes.hclBlock, { origin, message, fix: didYouMean(name, ['karpenter']) });
  }
  const message = wanted
    ? `There is no block ${wanted} that configures Karpenter.`
    : 'No module block has a "karpenter" argument, and no helm_release or helm_template block names the chart karpenter-resources.';
  const isChoice = wanted !== undefined && usable.length > 0;
  const fixes = [
    isChoice
      ? `Choose one with ${choices(usable)}.`
      : 'Name the file or the folder that holds such a block. For pools made in any other way, run "karpctl import --cluster".',
    !isChoice && usable.length > 0 && `Only for a copy of that chart under another name, pass ${choices(usable)}.`,
    unread.length > 0 && `karpctl does not read ${listed(unread)}.`,
  ];
  return failure(codes.hclBlock, { message, fix: fixes.filter(Boolean).join('\n') });
}

/** The one block that configures Karpenter. `--block` may also name a Helm block of a copy of the chart. */
export function chooseBlock(folder: Folder, scope: Scope, wanted: string | undefined): BlockInstance {
  const usable = [...folder.own.blocks].filter(([address, block]) => isHelm(address) || fits(address, block, scope));
  const address = wanted?.replace(/^resource\./, '').replace(/^helm_template\./, 'data.$&');
  const blocks = usable.filter(([each, block]) =>
    address ? each === address.replace(/\[.*/s, '') : fits(each, block, scope),
  );
  const [first] = blocks;
  if (!first)
    throw noBlock(
      folder,
      wanted,
      usable.map(([each]) => each),
    );
  const all = blocks.flatMap(([each, block]) => instancesOf(each, block, scope));
  const instances = all.filter((instance) => !address?.includes('[') || instance.address === address);
  const [only, second] = instances;
  if (only && !second) return only;
  if (second) {
    const addresses = instances.map((instance) => instance.address);
    const message = `Several blocks configure Karpenter: ${listed(addresses, 'and', 10)}.`;
    throw failure(codes.hclBlock, {
      origin: second.block.origin,
      message,
      fix: `Choose one with ${choices(addresses)}.`,
    });
  }
  if (all.length > 0)
    throw noBlock(
      folder,
      wanted,
      all.map((instance) => instance.address),
    );
  throw failure(codes.hclBlock, {
    origin: first[1].origin,
    message: `${first[0]} is switched off: its count or for_each gives no instance.`,
    fix: 'Give the variable that switches it on with --var.',
  });
}
