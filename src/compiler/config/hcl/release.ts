import type { Report } from '../../../base/diagnostics/diagnostic.js';
import { describeOrigin } from '../../../base/diagnostics/origin.js';
import { didYouMean } from '../../../base/diagnostics/wording.js';
import { argument, iterators } from './blocks.js';
import { nestedType } from '../../../formats/hcl/folder.js';
import { asItems, asMapping, convert } from '../../../formats/hcl/language/convert.js';
import { caught, invalid, EvaluationError, unsupported } from '../../../formats/hcl/language/errors.js';
import { settled } from '../../../formats/hcl/language/evaluate.js';
import { bind, type Scope } from '../../../formats/hcl/language/scope.js';
import {
  childrenOf,
  holdsSensitive,
  isMapping,
  isSequence,
  mapping,
  missingOnly,
  sequence,
  STRING,
  string,
  unknown,
  type HclValue,
  type Type,
} from '../../../formats/hcl/language/value.js';
import type { Block } from '../../../formats/hcl/syntax/ast.js';
import { codes } from './codes.js';

const SET_LISTS = ['set', 'set_list', 'set_sensitive'];
const VALUE_ARGUMENTS = ['values', ...SET_LISTS];
/** The arguments that change what Helm installs in ways that the files do not show. */
const REFUSED = ['set_wo', 'set_string', 'postrender'];

/** Another value in the place of `source`. */
export function inPlaceOf<T extends HclValue>(source: HclValue, value: T): T {
  return { ...value, origin: source.origin, keyOrigin: source.keyOrigin, sensitive: source.sensitive ?? false };
}

/** Reshapes a value once it is known, and blames an error on it. */
function reshape(value: HclValue, change: (value: HclValue) => HclValue): HclValue {
  if (value.kind === 'unknown') return value;
  return settled(() => {
    const changed = caught(() => change(value));
    if (changed instanceof EvaluationError) throw changed.at(value.origin);
    return inPlaceOf(value, changed);
  });
}

/** Changes each attribute of an object. A null argument is an absent one, as everywhere in Terraform. */
export function reshapeObject(
  object: HclValue,
  change: (name: string, value: HclValue) => HclValue | undefined,
): HclValue {
  return reshape(object, () => {
    const entries = [...asMapping(object).entries].flatMap(([name, value]) => {
      const changed = value.kind === 'null' ? undefined : change(name, value);
      return changed ? [[name, changed] as const] : [];
    });
    return mapping('object', entries);
  });
}

/** The provider takes only strings, and reads a missing or null value as the empty one. */
function setEntry(entry: HclValue, list: string): HclValue {
  const valueType: Type = list === 'set_list' ? { kind: 'list', element: STRING } : STRING;
  const typed = reshapeObject(entry, (name, written) => {
    const value = reshape(written, () => convert(written, name === 'value' ? valueType : STRING));
    if (name === 'type' && value.kind === 'string' && value.value === '') return undefined;
    return isSequence(value)
      ? inPlaceOf(
          value,
          sequence(
            'list',
            value.items.filter(({ kind }) => kind !== 'null'),
          ),
        )
      : value;
  });
  if (list !== 'set' || !isMapping(typed) || typed.entries.has('value')) return typed;
  return inPlaceOf(typed, mapping('object', [...typed.entries, ['value', string('')]]));
}

/** One argument of a release, in the shape that karpctl.yaml gives it. Any other argument stays as it is. */
export function releaseArgument(name: string, value: HclValue): HclValue {
  if (name === 'values')
    return reshape(value, () =>
      sequence(
        'tuple',
        asItems(value).filter(({ kind }) => kind !== 'null'),
      ),
    );
  if (!SET_LISTS.includes(name)) return value;
  return reshape(value, () =>
    sequence(
      'tuple',
      asItems(value).map((entry) => setEntry(entry, name)),
    ),
  );
}

function blockValue(block: Block, scope: Scope): HclValue {
  const entries = [...block.attributes.keys()].flatMap((name) => {
    const value = argument(block, name, scope);
    return value ? [[name, value] as const] : [];
  });
  return { ...mapping('object', entries), origin: block.origin };
}

function expandBlock(block: Block, scope: Scope): HclValue[] {
  if (block.type !== 'dynamic') return [blockValue(block, scope)];
  const collection = argument(block, 'for_each', scope);
  const [content, another] = block.blocks;
  if (!collection || content?.type !== 'content' || another) {
    throw invalid('A dynamic block needs for_each and one content block.').at(block.origin);
  }
  const named = block.attributes.get('iterator')?.value;
  const instance = (iterator: HclValue): HclValue =>
    blockValue(content, bind(scope, named?.kind === 'name' ? named.name : nestedType(block), iterator));
  if (collection.kind === 'unknown') return [unknown([collection, missingOnly(instance(unknown([])))])];
  const each = caught(() => iterators(collection));
  if (each instanceof EvaluationError) throw each.at(collection.keyOrigin);
  return each.map(({ iterator }) => instance(iterator));
}

/** `set = [...]` as in version 3 of the provider, or `set { ... }` blocks as in version 2. */
function helmArgument(block: Block, name: string, scope: Scope): HclValue | undefined {
  const nested = block.blocks.filter((each) => nestedType(each) === name);
  const value = argument(block, name, scope);
  const [first] = nested;
  if (!first) return value?.kind === 'null' ? undefined : value;
  if (value) throw invalid(`"${name}" is given both as an argument and as a block.`, 'Keep one form.').at(first.origin);
  return {
    ...sequence(
      'tuple',
      nested.flatMap((each) => expandBlock(each, scope)),
    ),
    origin: first.origin,
  };
}

function warnOfOverlaps(list: HclValue, report: Report): void {
  const names = childrenOf(list).flatMap((entry) => (isMapping(entry) ? (entry.entries.get('name') ?? []) : []));
  const byText = new Map(names.toReversed().map((name) => [name.kind === 'string' ? name.value : '', name]));
  for (const name of names) {
    if (name.kind !== 'string') continue;
    const prefixes = [...name.value.matchAll(/(?<!\\)[.[]|$/g)].map(({ index }) => name.value.slice(0, index));
    const other = prefixes.map((prefix) => byText.get(prefix)).find((each) => each && each !== name);
    if (!other?.origin) continue;
    report(codes.hclSetOrder, {
      origin: name.origin,
      message: `This entry overlaps the one at ${describeOrigin(other.origin)}. karpctl applies them in the order written, but here the Helm provider chooses its own.`,
      fix: 'Keep only the entry that should win.',
    });
  }
}

/** Terraform refuses such a name too. Here it would drop pools without a word. */
function refuseMisspelt({ attributes, blocks }: Block): void {
  for (const [name, { origin }] of [...attributes, ...blocks.map((each) => [nestedType(each), each] as const)]) {
    const fix = VALUE_ARGUMENTS.includes(name) ? undefined : didYouMean(name, VALUE_ARGUMENTS);
    if (fix) throw invalid(`A Helm block has no argument "${name}".`, fix).at(origin);
  }
}

/** The arguments of a `helm_release` or a `helm_template` that give values. */
export function helmRelease(block: Block, scope: Scope, report: Report): HclValue {
  for (const name of REFUSED) {
    const origin = (block.attributes.get(name) ?? block.blocks.find((each) => nestedType(each) === name))?.origin;
    if (origin)
      throw new EvaluationError(
        'unsupported',
        unsupported(`"${name}"`).message,
        'Use values, set or set_sensitive.',
      ).at(origin);
  }
  refuseMisspelt(block);
  const entries = VALUE_ARGUMENTS.flatMap((name) => {
    const value = helmArgument(block, name, scope);
    if (!value) return [];
    const isUnordered =
      (name === 'set' || name === 'set_sensitive') && (block.type === 'data' || !block.attributes.has(name));
    if (isUnordered) warnOfOverlaps(value, report);
    return [[name, releaseArgument(name, value)] as const];
  });
  return { ...mapping('object', entries), origin: block.origin };
}

/** Warns of each value that Terraform hides and karpctl will not. */
export function warnOfSecrets(value: HclValue, report: Report): void {
  if (!value.sensitive) {
    const children = isMapping(value)
      ? [...value.entries].filter(([name]) => name !== 'set_sensitive').map(([, each]) => each)
      : childrenOf(value);
    return children.filter(holdsSensitive).forEach((child) => warnOfSecrets(child, report));
  }
  report(codes.hclSensitiveValue, {
    origin: value.origin && { ...value.origin, sensitive: true },
    message: 'This holds a sensitive value, which karpctl prints and writes to files like any other.',
    fix: 'Move the secret to set_sensitive, or wrap it in nonsensitive() if it may be seen.',
  });
}
