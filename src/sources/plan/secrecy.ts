// Keeps track of what a plan marks sensitive, so that a comparison can judge it and never show it.

import type { Located, Origin } from '../../base/diagnostics/origin.js';
import type { Path } from '../../base/diagnostics/path.js';
import { getPath, isMap, type Value, type ValueMap } from '../../base/tree.js';
import { unknownValue } from '../../base/unknown.js';
import { digestOf } from '../../formats/hcl/language/digest.js';
import { checkObject } from '../../karpenter/schema/index.js';
import { karpenterVersion } from '../../karpenter/version.js';
import { concernsNodes } from '../plain.js';

export function originIn(address: string, sensitive = false): Origin {
  return { kind: 'flag', flag: address, sensitive };
}

/** Whether a path, or one above it, is marked. */
export function isMarked(marks: Value | undefined, path: Path): boolean {
  return marks === true || path.some((_, index) => getPath(marks, path.slice(0, index + 1)) === true);
}

export function holdsMark(marks: Value | undefined): boolean {
  return typeof marks === 'object' && marks !== null ? Object.values(marks).some(holdsMark) : marks === true;
}

export function secretMark(value: unknown): string {
  return unknownValue('sensitive', digestOf(value));
}

/** A value of the resource at `address`. */
export function planned(address: string, value: ValueMap, isSecret: (path: Path) => boolean): Located<ValueMap> {
  return { value, locate: (path) => ({ origin: originIn(address, isSecret(path)), path }) };
}

function masked(value: Value, path: Path, isHidden: (path: Path) => boolean): Value {
  if (Array.isArray(value)) return value.map((item, index) => masked(item, [...path, index], isHidden));
  if (!isMap(value)) return isHidden(path) ? secretMark(value) : value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, masked(item, [...path, key], isHidden)]));
}

/** A message about a value would quote it, so a secret that draws one becomes an unknown value. */
export function discreet(document: Located<ValueMap>): Located<ValueMap> {
  if (!concernsNodes(document)) return document;
  const faulty: Path[] = [];
  checkObject(document, karpenterVersion(), (_, { path = [] }) => void faulty.push(path));
  const isHidden = (path: Path): boolean =>
    path.length > 2 &&
    document.locate(path).origin?.sensitive === true &&
    faulty.some((above) => above.every((step, index) => step === path[index]));
  return faulty.length > 0 ? { ...document, value: masked(document.value, [], isHidden) as ValueMap } : document;
}
