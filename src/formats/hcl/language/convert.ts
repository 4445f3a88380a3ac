import { invalid, type EvaluationError } from './errors.js';
import { numberText, parseNumber, type Num } from './number.js';
import { holdsAny, inSetOrder, typeOf } from './types.js';
import { unifyTyped } from './unify.js';
import {
  ANY,
  BOOL,
  bool,
  describeKind,
  isKnown,
  isMapping,
  isSequence,
  mapping,
  number,
  NUMBER,
  sequence,
  STRING,
  string,
  unknown,
  withMarks,
  type HclValue,
  type Mapping,
  type Type,
} from './value.js';

function mismatch(value: HclValue, wanted: string): EvaluationError {
  return invalid(`This must be ${wanted}, but it is ${describeKind(value)}.`);
}

export function commonType(values: readonly HclValue[]): Type {
  const type = unifyTyped(values.map(typeOf));
  if (!type) throw invalid('These values have no type in common.', 'Give them all the same type, as with tostring().');
  return type;
}

/** Converts the elements of a collection, and finds their one type where the target leaves it open. */
function convertElements(values: readonly HclValue[], target: Type): { items: HclValue[]; element: Type } {
  const items = values.map((item) => convert(item, target));
  if (!holdsAny(target) || items.length === 0) return { items, element: target };
  const element = commonType(items);
  return { items: items.map((item) => convert(item, element)), element };
}

function refuseNullBesideCollections(items: readonly HclValue[]): void {
  const hasNull = items.some((item) => item.kind === 'null' && item.type.kind === 'any');
  if (hasNull && items.some((item) => isSequence(item) || isMapping(item)))
    throw invalid('A list cannot hold both collections and a bare null.');
}

function toObject(value: Mapping, { attributes, defaults }: Extract<Type, { kind: 'object' }>): HclValue {
  const entries = [...attributes].map(([name, type]): [string, HclValue] => {
    const given = value.entries.get(name);
    const chosen = given && given.kind !== 'null' ? given : (defaults?.get(name) ?? given);
    if (!chosen) throw invalid(`The attribute "${name}" is required.`);
    return [name, convert(chosen, type)];
  });
  return mapping('object', entries);
}

/** Beside a value of unknown type, a number or a bool may or may not become a string. All else stays as it is. */
function besideUnknown(value: HclValue, type: Extract<Type, { kind: 'unknown' }>): HclValue {
  if (value.kind === 'number' || value.kind === 'bool') return unknown([type.value], value);
  if (isSequence(value))
    return sequence(
      value.kind,
      value.items.map((item) => convert(item, type)),
      value.element,
    );
  if (!isMapping(value)) return value;
  return mapping(
    value.kind,
    [...value.entries].map(([key, each]) => [key, convert(each, type)]),
    value.element,
  );
}

function converted(value: HclValue, type: Type): HclValue | undefined {
  if (value.kind === 'null') return { kind: 'null', type };
  switch (type.kind) {
    case 'string':
      if (value.kind === 'number') return string(numberText(value.value));
      return value.kind === 'bool' ? string(String(value.value)) : undefined;
    case 'number': {
      const parsed = value.kind === 'string' ? parseNumber(value.value) : undefined;
      return parsed && number(parsed);
    }
    case 'bool':
      if (value.kind !== 'string' || !['true', 'false', '1', '0'].includes(value.value)) return undefined;
      return bool(value.value === 'true' || value.value === '1');
    case 'list':
    case 'set': {
      if (!isSequence(value)) return undefined;
      if (value.kind === 'tuple' && type.element.kind === 'any') refuseNullBesideCollections(value.items);
      const { items, element } = convertElements(
        value.items,
        type.element.kind === 'any' ? value.element : type.element,
      );
      if (type.kind === 'list') return sequence('list', items, element);
      return items.every(isKnown) ? sequence('set', inSetOrder(items), element) : unknown(items);
    }
    case 'map': {
      if (!isMapping(value)) return undefined;
      const { items, element } = convertElements(
        [...value.entries.values()],
        type.element.kind === 'any' ? value.element : type.element,
      );
      return mapping(
        'map',
        [...value.entries.keys()].map((key, index) => [key, items[index] ?? value]),
        element,
      );
    }
    case 'tuple':
      if (value.kind !== 'tuple' || value.items.length !== type.elements.length) return undefined;
      return sequence(
        'tuple',
        value.items.map((item, index) => convert(item, type.elements[index] ?? ANY)),
      );
    case 'object':
      return isMapping(value) ? toObject(value, type) : undefined;
    default:
      return type.kind === 'unknown' ? besideUnknown(value, type) : value;
  }
}

/** Terraform's type conversion. The result keeps the value's place in the source. */
export function convert(value: HclValue, type: Type): HclValue {
  if (value.kind === 'unknown' || type.kind === 'any') return value;
  if (value.kind === type.kind && !isSequence(value) && !isMapping(value)) return value;
  const result = converted(value, type);
  if (!result) throw mismatch(value, describeKind(type));
  return withMarks(result, { origin: value.origin, keyOrigin: value.keyOrigin, sensitive: value.sensitive ?? false });
}

export function asString(value: HclValue): string {
  const result = convert(value, STRING);
  if (result.kind !== 'string') throw mismatch(value, 'a string');
  return result.value;
}

export function asNumber(value: HclValue): Num {
  const result = convert(value, NUMBER);
  if (result.kind !== 'number') throw mismatch(value, 'a number');
  return result.value;
}

export function asInteger(value: HclValue): number {
  const { top, bottom } = asNumber(value);
  if (bottom !== 1n || BigInt.asIntN(64, top) !== top) throw invalid('This must be a whole number.');
  return Number(top);
}

export function asBool(value: HclValue): boolean {
  const result = convert(value, BOOL);
  if (result.kind !== 'bool') throw mismatch(value, 'a bool');
  return result.value;
}

export function asItems(value: HclValue): readonly HclValue[] {
  if (!isSequence(value)) throw mismatch(value, 'a list');
  return value.items;
}

export function asMapping(value: HclValue): Mapping {
  if (!isMapping(value)) throw mismatch(value, 'a map or an object');
  return value;
}
