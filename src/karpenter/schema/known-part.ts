// A value with unknown parts, in the shape that its schema promises, so that any code can read it.

import type { Path } from '../../base/diagnostics/path.js';
import { setGap } from '../../base/gaps.js';
import { isMap, setKey, type Value, type ValueMap } from '../../base/tree.js';
import { holdsUnknown, isUnknown, knownParts } from '../../base/unknown.js';
import { labelValue } from './patterns.js';
import { fieldPlan, type PreparedSchema } from './plan.js';

/** What makes an object one that can be checked and compared, though the API server can do without. */
const ESSENTIAL = ['metadata', 'metadata.name', 'spec'];

function isUnknownText(value: Value): value is string {
  return typeof value === 'string' && holdsUnknown(value);
}

/** Whether a text may turn out to be a value of the type. Only an unknown value alone can be a list or a map. */
export function mayBe(value: Value, type: PreparedSchema['type']): boolean {
  return type === 'object' || type === 'array' ? isUnknown(value) : isUnknownText(value);
}

/** A key of a map that is unknown, and so may be any field that the map seems to lack. */
export function unknownKey(map: ValueMap): string | undefined {
  return Object.keys(map).find(holdsUnknown);
}

/** Whether nothing parses the value, so that a mark can stand in it. */
function takesAnyText({ type, schema, items, entries }: PreparedSchema): boolean {
  const inner = items ?? entries;
  if (inner) return takesAnyText(inner);
  return type === 'string' && !schema.enum && [undefined, labelValue.pattern].includes(schema.pattern);
}

/** User data is known around the marks that stand inside its lines. One that starts a line may bring any structure. */
function isOpaque(key: string, text: string): boolean {
  return (
    key === 'userData' &&
    knownParts(`\n${text}`)
      .slice(0, -1)
      .some((before) => /\n[ \t]*$/.test(before))
  );
}

/** Whether what a reader learns from a field is in doubt. An alias such as `al2023@${VERSION}` still tells its family. */
function isInDoubt(key: string, value: Value, plan: PreparedSchema): boolean {
  if (Array.isArray(value)) return value.some(isUnknownText) && plan.items?.type !== 'object';
  if (isMap(value)) return !plan.fields && unknownKey(value) !== undefined;
  return isUnknownText(value) && !(key === 'alias' && knownParts(value)[0]?.includes('@'));
}

function knownFields(map: ValueMap, plan: PreparedSchema, path: Path): ValueMap {
  const anyKey = plan.fields && unknownKey(map);
  const unseen = anyKey ? [...plan.fields.keys()].filter((key) => !Object.hasOwn(map, key)) : [];
  const result: ValueMap = {};
  for (const key of [...Object.keys(map), ...unseen]) {
    const at = [...path, key];
    const field = fieldPlan(plan, key);
    const isWritten = Object.hasOwn(map, key);
    const value = (isWritten ? map[key] : anyKey) ?? null;
    if (!field) {
      if (!anyKey || !holdsUnknown(key)) setKey(result, key, value);
      continue;
    }
    const isNeeded = plan.required.includes(key) || ESSENTIAL.includes(at.join('.'));
    const keepsMark = isNeeded || (takesAnyText(field) && (isWritten || field.type === 'array'));
    if (isUnknownText(value) && (!keepsMark || isOpaque(key, value))) {
      setGap(result, key, at);
      continue;
    }
    const known = knownPart(value, field, at);
    if (isInDoubt(key, known, field)) setGap(result, key, at, known);
    else setKey(result, key, known);
  }
  return result;
}

/**
 * Each field with an unknown value becomes a gap. It keeps its mark where it is free text or required, and otherwise
 * reads as absent. An unknown list has one unknown item. Items keep their places, and known parts are shared.
 */
export function knownPart(value: Value, plan: PreparedSchema, path: Path = []): Value {
  if (!holdsUnknown(value)) return value;
  const { type, items } = plan;
  if (type === 'array' && items) {
    const list = isUnknown(value) ? [value] : value;
    return Array.isArray(list) ? list.map((item, index) => knownPart(item, items, [...path, index])) : value;
  }
  if (type !== 'object') return value;
  const map = typeof value === 'string' ? { [value]: value } : value;
  return isMap(map) ? knownFields(map, plan, path) : value;
}
