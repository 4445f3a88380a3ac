import { innerTypes, typeKey } from './types.js';
import { ANY, STRING, type Type } from './value.js';

/** Of types of several kinds, the first in this order that all the others can convert to is chosen. */
const PREFERENCE: readonly Type['kind'][] = [
  'string',
  'list',
  'map',
  'tuple',
  'set',
  'object',
  'number',
  'bool',
  'any',
];
const PRIMITIVES: readonly Type['kind'][] = ['string', 'number', 'bool'];

/** Whether some values of one type convert to the other, as some strings convert to numbers. */
function mayConvert(from: Type, to: Type): boolean {
  if ([from, to].some(({ kind }) => kind === 'any' || kind === 'unknown')) return true;
  if ('element' in to) {
    const sources = to.kind === 'map' ? ['map', 'object'] : ['list', 'set', 'tuple'];
    if (!sources.includes(from.kind)) return false;
    const inner = innerTypes(from);
    return to.element.kind === 'any' ? unify(inner) !== undefined : inner.every((each) => mayConvert(each, to.element));
  }
  if (to.kind === 'tuple') {
    const elements = from.kind === 'tuple' ? from.elements : undefined;
    return (
      elements?.length === to.elements.length &&
      to.elements.every((each, index) => mayConvert(elements[index] ?? ANY, each))
    );
  }
  if (to.kind === 'object') {
    if (from.kind !== 'map' && from.kind !== 'object') return false;
    return [...to.attributes].every(([name, each]) => {
      const source = from.kind === 'object' ? from.attributes.get(name) : from.element;
      return source !== undefined && mayConvert(source, each);
    });
  }
  return PRIMITIVES.includes(from.kind) && (from.kind === to.kind || from.kind === 'string' || to.kind === 'string');
}

function unifyAs(kind: 'list' | 'set' | 'map', types: readonly Type[]): Type | undefined {
  const element = unify(types.flatMap(innerTypes));
  return element && { kind, element };
}

function unifyObjects(types: readonly Extract<Type, { kind: 'object' }>[]): Type | undefined {
  const names = [...(types[0]?.attributes.keys() ?? [])];
  const alike = types.every(
    ({ attributes }) => attributes.size === names.length && names.every((name) => attributes.has(name)),
  );
  if (!alike) return unifyAs('map', types);
  const attributes = new Map<string, Type>();
  for (const name of names) {
    const type = unify(types.map((each) => each.attributes.get(name) ?? ANY));
    if (!type) return undefined;
    attributes.set(name, type);
  }
  return { kind: 'object', attributes };
}

function unifyTuples(types: readonly Extract<Type, { kind: 'tuple' }>[]): Type | undefined {
  const first = types[0]?.elements ?? [];
  if (types.some(({ elements }) => elements.length !== first.length)) return unifyAs('list', types);
  const elements = first.map((_, index) => unify(types.map((each) => each.elements[index] ?? ANY)));
  return elements.every((type) => type !== undefined) ? { kind: 'tuple', elements } : undefined;
}

/** Objects beside maps are first made one map, and tuples beside lists one list. */
function unifyMixed(kind: 'list' | 'map', types: readonly Type[]): Type | undefined {
  const structural = unifyAs(
    kind,
    types.filter((type) => type.kind !== kind),
  );
  return structural && unifyAs(kind, [structural, ...types.filter((type) => type.kind === kind)]);
}

function preferred(types: readonly Type[]): Type | undefined {
  const distinct = [...new Map(types.map((type) => [typeKey(type), type])).values()];
  return distinct
    .toSorted((a, b) => PREFERENCE.indexOf(a.kind) - PREFERENCE.indexOf(b.kind))
    .find((wanted) => distinct.every((type) => mayConvert(type, wanted)));
}

/** The one type that all of these convert to, as for the results of a conditional or the elements of a list. */
export function unify(types: readonly Type[]): Type | undefined {
  const kinds = new Set(types.map(({ kind }) => kind));
  const only = (...allowed: Type['kind'][]): boolean => [...kinds].every((kind) => allowed.includes(kind));
  if (kinds.has('string') && only(...PRIMITIVES, 'unknown', 'any')) return STRING;
  if (kinds.has('unknown')) return types.find(({ kind }) => kind === 'unknown');
  if (only('number', 'any') || only('bool', 'any')) return types.find(({ kind }) => kind !== 'any') ?? ANY;
  // Beside a collection, an untyped null leaves the type open, and nothing is converted.
  if (kinds.has('any')) return ANY;
  if (types.every((type) => type.kind === 'object')) return unifyObjects(types);
  if (types.every((type) => type.kind === 'tuple')) return unifyTuples(types);
  const collection = (['list', 'set', 'map'] as const).find((kind) => only(kind));
  if (collection) return unifyAs(collection, types);
  if (only('map', 'object')) return unifyMixed('map', types) ?? preferred(types);
  if (only('list', 'tuple')) return unifyMixed('list', types) ?? preferred(types);
  return preferred(types);
}

/** The same, where an untyped null takes the type of the others. */
export function unifyTyped(types: readonly Type[]): Type | undefined {
  return unify(types.filter(({ kind }) => kind !== 'any'));
}
