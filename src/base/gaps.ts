// A gap is a field whose value is unknown. Reading one is recorded, so that whoever runs a check learns whether its
// answer rests on an unknown value, and no check has to ask.

import type { Path } from './diagnostics/path.js';
import { getPath, type Value, type ValueMap, isMap } from './tree.js';
import { holdsUnknown } from './unknown.js';

let reads: Path[] | undefined;

/** Makes a key a gap. With no stand-in, it reads as absent and is not among the map's keys. */
export function setGap(map: ValueMap, key: string, path: Path, standIn?: Value): void {
  const get = (): Value | undefined => {
    reads?.push(path);
    return standIn;
  };
  Object.defineProperty(map, key, { get, enumerable: standIn !== undefined, configurable: true });
}

/** Runs a synchronous step, which can see the paths of the gaps that it has read so far. No outer step sees them. */
export function watchingGaps<T>(step: (read: readonly Path[]) => T): T {
  const outer = reads;
  reads = [];
  try {
    return step(reads);
  } finally {
    reads = outer;
  }
}

/** A step's answer, or nothing where it read a gap. */
export function ifKnown<T>(step: () => T): T | undefined {
  return watchingGaps((read) => {
    const answer = step();
    return read.length > 0 ? undefined : answer;
  });
}

/** Whether a path leads to or through a text with an unknown value, or through a key that is unknown or may be. */
export function isUnknownAt(root: unknown, path: Path): boolean {
  let value = root;
  for (const step of path) {
    if (typeof value === 'string') break;
    if (holdsUnknown(step)) return true;
    const next = getPath(value, [step]);
    if (next === undefined && isMap(value) && Object.keys(value).some(holdsUnknown)) return true;
    value = next;
  }
  return typeof value === 'string' && holdsUnknown(value);
}

/** The paths of the texts and keys with an unknown value. */
export function unknownPaths(value: unknown, path: Path = []): Path[] {
  if (typeof value !== 'object' || value === null) return holdsUnknown(value) ? [path] : [];
  const parts: [string | number, unknown][] = Array.isArray(value) ? [...value.entries()] : Object.entries(value);
  return parts.flatMap(([step, part]) =>
    holdsUnknown(step) ? [[...path, step]] : unknownPaths(part, [...path, step]),
  );
}
