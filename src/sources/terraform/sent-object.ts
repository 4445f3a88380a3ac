// The object that Terraform's Kubernetes provider sends for the `manifest` of a `kubernetes_manifest`.

import { getKey, isMap, type Value, type ValueMap } from '../../base/tree.js';
import { isKind, KINDS, objectSchema } from '../../karpenter/schema/kinds.js';
import type { Schema } from '../../karpenter/schema/schema.js';
import { NEWEST_MINOR } from '../../karpenter/version.js';

const WHOLE_NUMBER = /^-?\d{1,15}$/;

/** The provider prints at most ten digits, so an account id becomes 1.23456789e+11. Such a number must stay an error. */
const PRINTED_WHOLE = /^-?(\d{1,10}|(?=.{3,11}$)\d+\.(?!0{4})\d+)$/;

function convertedScalar(value: string | number | bigint | boolean, type: Schema['type']): Value {
  const text = String(value);
  if (typeof value !== 'string' && typeof value !== 'boolean' && !PRINTED_WHOLE.test(text)) return value;
  switch (type) {
    case 'string':
      return text;
    case 'int-or-string':
      return WHOLE_NUMBER.test(text) ? Number(text) : text;
    case 'integer':
    case 'number':
      return WHOLE_NUMBER.test(text) ? Number(text) : value;
    case 'boolean':
      return text === 'true' || text === 'false' ? text === 'true' : value;
    default:
      return value;
  }
}

function converted(value: Value, schema: Schema | undefined): Value {
  // The CRD gives no types for what only the controller checks.
  const typed = schema?.checkedByController ? undefined : schema;
  if (Array.isArray(value)) return value.map((item) => converted(item, typed?.items));
  if (!isMap(value)) return typed && value !== null ? convertedScalar(value, typed.type) : value;
  return Object.fromEntries(
    Object.entries(value)
      .filter(([, each]) => each !== null)
      .map(([key, each]) => [
        key,
        converted(each, getKey(typed?.properties ?? {}, key) ?? typed?.additionalProperties),
      ]),
  );
}

/** The provider leaves a null attribute out, and converts a string, number or bool to the type that the CRD wants. */
export function sentObject(manifest: ValueMap): ValueMap {
  const { apiVersion, kind } = manifest;
  const isKnown = isKind(kind) && apiVersion === KINDS[kind].apiVersion;
  return converted(manifest, isKnown ? objectSchema(kind, NEWEST_MINOR) : undefined) as ValueMap;
}
