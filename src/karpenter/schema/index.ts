// The API server's verdict on Karpenter's objects, offline.

import type { Report } from '../../base/diagnostics/diagnostic.js';
import type { Located } from '../../base/diagnostics/origin.js';
import { getPath, type ValueMap, withPath } from '../../base/tree.js';
import { holdsUnknown } from '../../base/unknown.js';
import { AUTO_MODE_EXPIRY, isAutoModeClass, isAutoModePool } from '../auto-mode.js';
import { isNewerThanKnown } from '../features.js';
import { objectId } from '../types.js';
import { NEWEST_MINOR, type KarpenterVersion } from '../version.js';
import { autoModeClassSchema, checkAutoModeClass } from './auto-mode-class.js';
import { checkValue } from './check-value.js';
import { applyDefaults } from './defaults.js';
import { identify, isKarpenterObject } from './identify.js';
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
  if (isAutoModeClass(object.value)) return checkAutoModeClass(object, reportOnObject);
  const found = identify(object, minor);
  if (typeof found === 'string')
    return checkValue(object, objectSchema(found, minor), reportOnObject, isNewerThanKnown(release));
  reportOnObject(...found);
  return false;
}

/** The object with its `spec` as the API server stores it: with the CRD's defaults, and without nulls. */
export function withDefaults<T extends ValueMap>(object: T, { minor }: KarpenterVersion): T {
  const { kind, spec } = object;
  if (isAutoModeClass(object)) return applyDefaults(object, planOf(autoModeClassSchema)) as T;
  if (!isKind(kind) || !spec) return object;
  const expiry = ['template', 'spec', 'expireAfter'];
  const own = isAutoModePool(object) ? withPath(spec, expiry, getPath(spec, expiry) ?? AUTO_MODE_EXPIRY) : spec;
  return { ...object, spec: applyDefaults(own, planOf(specSchema(kind, minor))) };
}

/** A valid object that code can read by its type, though it holds unknown values. */
export function knownObject<T extends ValueMap>(object: Located<T>): Located<T> {
  const { value, locate } = object;
  if (object.written || !holdsUnknown(value)) return object;
  const schema = isKind(value.kind)
    ? objectSchema(value.kind, NEWEST_MINOR)
    : isAutoModeClass(value) && autoModeClassSchema;
  return schema ? { value: knownPart(value, planOf(schema)) as T, locate, written: value } : object;
}

/** Whether `checkObject` is for this object: it is Karpenter's, or a class of EKS Auto Mode. */
export function isCheckable(object: ValueMap): boolean {
  return isKarpenterObject(object) || isAutoModeClass(object);
}
