import type { Path } from '../../base/diagnostics/path.js';
import { byText, equal, getKey, isMap, type Value } from '../../base/tree.js';
import { hasPlaceholder, meaningOf } from './spelling.js';

/** A value of an object, and where in the object it is. */
export interface Spot {
  readonly value: Value | undefined;
  readonly path: Path;
}

/** A value that means something else than it did. The two paths differ where a list's item has moved. */
export interface Difference {
  readonly before: Spot;
  readonly after: Spot;
}

/** Whether the two values surely differ, whatever a placeholder hides. */
export function isCertain({ before, after }: Difference): boolean {
  return meaningOf(before.value, before.path) !== meaningOf(after.value, after.path);
}

function child({ value, path }: Spot, key: string): Spot {
  return { value: isMap(value) ? getKey(value, key) : undefined, path: [...path, key] };
}

/** The items of a list, without those that `other` has too. One with a placeholder may differ, so it stays. */
function unmatched({ value, path }: Spot, other: Spot): Spot[] {
  const spare = new Map<string | undefined, number>();
  for (const item of Array.isArray(other.value) ? other.value : []) {
    const id = meaningOf(item, path);
    spare.set(id, (spare.get(id) ?? 0) + 1);
  }
  return (Array.isArray(value) ? value : []).flatMap((item, index) => {
    const id = meaningOf(item, path);
    const left = spare.get(id) ?? 0;
    spare.set(id, left - 1);
    return left > 0 && !hasPlaceholder(item) ? [] : [{ value: item, path: [...path, index] }];
  });
}

function listDifferences(before: Spot, after: Spot): Difference[] {
  const gone = unmatched(before, after);
  const come = unmatched(after, before);
  if (gone.length === come.length) return gone.flatMap((item, index) => differences(item, come[index] ?? item));
  return [
    ...gone.map((item) => ({ before: item, after: { value: undefined, path: after.path } })),
    ...come.map((item) => ({ before: { value: undefined, path: before.path }, after: item })),
  ];
}

/** The smallest parts in which two values differ in more than spelling, or may differ behind a placeholder. */
export function differences(before: Spot, after: Spot): Difference[] {
  const same =
    equal(before.value, after.value) || meaningOf(before.value, before.path) === meaningOf(after.value, after.path);
  if (same && !hasPlaceholder(after.value)) return [];
  const values = [before.value, after.value].filter((value) => value !== undefined);
  let parts: Difference[] = [];
  if (values.every(isMap)) {
    const keys = [...new Set(values.flatMap((map) => Object.keys(map)))].sort(byText);
    parts = keys.flatMap((key) => differences(child(before, key), child(after, key)));
  } else if (values.every((value) => Array.isArray(value))) {
    parts = listDifferences(before, after);
  }
  return parts.length > 0 ? parts : [{ before, after }];
}

/** The smallest parts in which two values are not written alike. A list counts as one part. */
export function literalDifferences(before: Spot, after: Spot): Difference[] {
  if (equal(before.value, after.value) && !hasPlaceholder(after.value)) return [];
  if (!isMap(before.value) || !isMap(after.value)) return [{ before, after }];
  const keys = Object.keys({ ...before.value, ...after.value }).sort(byText);
  return keys.flatMap((key) => literalDifferences(child(before, key), child(after, key)));
}
