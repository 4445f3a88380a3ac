// v1beta1 objects whose apiVersion, name or spec is an unknown value.

import type { Located } from '../../base/diagnostics/origin.js';
import { getPath, isMap, type ValueMap } from '../../base/tree.js';
import { holdsUnknown, isUnknown } from '../../base/unknown.js';
import { edited } from '../document.js';
import { CLASS, POOL } from '../fields.js';
import { POOL_KUBELET, CLASS_REF } from './node-pool.js';

/** Whether a pool or a class has a form that v1beta1 allows and v1 refuses. */
function hasBetaForm({ kind, spec }: ValueMap): boolean {
  const at = (path: readonly string[]): unknown => getPath({ spec }, path);
  if (kind === CLASS.kind) return at(['spec', 'amiFamily']) != null && at(['spec', 'amiSelectorTerms']) == null;
  return (
    (isMap(at(CLASS_REF)) && at([...CLASS_REF, 'group']) == null) ||
    at(POOL_KUBELET) != null ||
    at(['spec', 'disruption', 'expireAfter']) != null ||
    at(['spec', 'disruption', 'consolidationPolicy']) === 'WhenUnderutilized'
  );
}

/** An object that may be v1beta1, with the version and the name that its conversion needs. Any other stays as it is. */
export function readyToConvert(document: Located<ValueMap>): Located<ValueMap> {
  const { apiVersion, kind, metadata, spec } = document.value;
  const v1 = [POOL, CLASS].find((each) => each.kind === kind)?.apiVersion;
  if (v1 === undefined) return document;
  const isBeta = holdsUnknown(apiVersion) ? hasBetaForm(document.value) : apiVersion === `${v1}beta1`;
  if (!isBeta) return document;
  // Nothing is known of such a spec, so nothing in it needs converting.
  if (isUnknown(spec)) return edited(document, ['apiVersion'], v1);
  const beta = edited(document, ['apiVersion'], `${v1}beta1`);
  if (isUnknown(metadata)) return edited(beta, ['metadata'], { name: metadata ?? null });
  const key = isMap(metadata) && metadata.name === undefined ? Object.keys(metadata).find(holdsUnknown) : undefined;
  return key === undefined ? beta : edited(beta, ['metadata', 'name'], key);
}
