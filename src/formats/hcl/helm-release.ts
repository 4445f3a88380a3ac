// The arguments of Terraform's Helm provider that give a release its values.

import { didYouMean } from '../../base/diagnostics/wording.js';
import { argument, iterators } from './blocks.js';
import { nestedType } from './folder.js';
import { asItems, asMapping, convert } from './language/convert.js';
import { caught, invalid, EvaluationError, unsupported } from './language/errors.js';
import { settled } from './language/evaluate.js';
import { bind, type Scope } from './language/scope.js';
import {
  isMapping,
  isSequence,
  mapping,
  missingOnly,
  sequence,
  STRING,
  string,
  unknown,
  type HclValue,
  type Mapping,
  type Type,
} from './language/value.js';
import type { Block } from './syntax/ast.js';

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

/** Terraform refuses such a name too. Here it would drop pools without a word. */
function refuseMisspelt({ attributes, blocks }: Block): void {
  for (const [name, { origin }] of [...attributes, ...blocks.map((each) => [nestedType(each), each] as const)]) {
    const fix = VALUE_ARGUMENTS.includes(name) ? undefined : didYouMean(name, VALUE_ARGUMENTS);
    if (fix) throw invalid(`A Helm block has no argument "${name}".`, fix).at(origin);
  }
}

/** The arguments of a `helm_release` or a `helm_template` that give values. */
export function helmRelease(block: Block, scope: Scope): Mapping {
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
    return [[name, releaseArgument(name, value)] as const];
  });
  return { ...mapping('object', entries), origin: block.origin };
}
