// A reader's own look at whether an object is whole. The checks report its mistakes later.

import type { Located } from '../base/diagnostics/origin.js';
import type { Path } from '../base/diagnostics/path.js';
import { getPath, isMap, type ValueMap } from '../base/tree.js';
import type { Document } from '../karpenter/document.js';
import { checkObject, isCheckable } from '../karpenter/schema/index.js';
import { convertDocuments } from '../karpenter/v1beta1/index.js';
import { readyToConvert } from '../karpenter/v1beta1/unknowns.js';
import { karpenterVersion } from '../karpenter/version.js';
import { ignore } from './tree.js';

function isBeta(document: Located<ValueMap>): document is Document {
  const { apiVersion, spec } = document.value;
  const isNamed = typeof getPath(document.value, ['metadata', 'name']) === 'string';
  return typeof apiVersion === 'string' && apiVersion.endsWith('/v1beta1') && isNamed && isMap(spec);
}

/** The paths at which the API server would refuse a Karpenter object or a class of EKS Auto Mode, with v1beta1 as v1. */
export function refusedPaths(document: Located<ValueMap>): Path[] {
  if (!isCheckable(document.value)) return [];
  const ready = readyToConvert(document);
  const [converted = ready] = isBeta(ready) ? convertDocuments([ready], 'import', ignore) : [];
  const paths: Path[] = [];
  checkObject(converted, karpenterVersion(), (code, { path = [], severity = code.severity }) => {
    if (severity === 'error') paths.push(path);
  });
  return paths;
}

export function passesSchema(document: Located<ValueMap>): boolean {
  return refusedPaths(document).length === 0;
}
