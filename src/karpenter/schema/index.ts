// The API server's verdict on Karpenter's objects, offline.

import type { Report } from '../../base/diagnostics/diagnostic.js';
import type { Located } from '../../base/diagnostics/origin.js';
import { getPath, type ValueMap } from '../../base/tree.js';
import { holdsUnknown } from '../../base/unknown.js';
import { isNewerThanKnown } from '../features.js';
import { objectId } from '../types.js';
import { NEWEST_MINOR, type KarpenterVersion } from '../version.js';
import { checkValue } from './check-value.js';
import { applyDefaults } from './defaults.js';
import { identify } from './identify.js';
import { isKind, objectSchema, specSchema } from './kinds.js';
import { knownPart } from './known-part.js';
import { planOf } from './plan.js';

export { checkValue } from './check-value.js';
export { isKarpenterObject } from './identify.js';
export { objectSchema, specSchema, type Kind } from './kinds.js';
export type { Schema } from './schema.js';

function idOf(object: ValueMap): string | undefined {
  const { kind } = object;
  const name = getPath(object, ['metadata', 'name']);
  return typeof kind === 'string' && typeof name === 'string' ? objectId({ kind, metadata: { name } }) : undefined;
}

/**
 * Whether the API server would create the object under strict field validation and, where the controller checks a
 * field in its place, whether that passes too. Reports each reason why not.
 */
export function checkObject(object: Located<ValueMap>, { minor, release }: KarpenterVersion, report: Report): boolean {
  const reportOnObject: Report = (code, problem) => report(code, { ...problem, object: idOf(object.value) });
  if (holdsUnknown(object.value.kind)) return true;
  const found = identify(object, minor);
  if (typeof found === 'string')
    return checkValue(object, objectSchema(found, minor), reportOnObject, isNewerThanKnown(release));
  reportOnObject(...found);
  return false;
}

/** The object with its `spec` as the API server stores it: with the CRD's defaults, and without nulls. */
export function withDefaults<T extends ValueMap>(object: T, { minor }: KarpenterVersion): T {
  const { kind, spec } = object;
  return isKind(kind) && spec ? { ...object, spec: applyDefaults(spec, planOf(specSchema(kind, minor))) } : object;
}

/** A valid object that code can read by its type, though it holds unknown values. */
export function knownObject<T extends ValueMap>(object: Located<T>): Located<T> {
  const { value, locate } = object;
  const { kind } = value;
  if (object.written || !isKind(kind) || !holdsUnknown(value)) return object;
  return { value: knownPart(value, planOf(objectSchema(kind, NEWEST_MINOR))) as T, locate, written: value };
}
