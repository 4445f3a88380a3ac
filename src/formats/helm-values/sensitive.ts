import type { Located } from '../../base/diagnostics/origin.js';
import { formatPath, type Path } from '../../base/diagnostics/path.js';
import type { MergedValues } from './layer.js';
import { getPath, SENSITIVE_PLACEHOLDER, withPath, type Scalar, type Value, type ValueMap } from '../../base/tree.js';

type MaybeMerged = Located<ValueMap> & Pick<MergedValues, 'sensitivePaths'>;

/** The scalars that came from `set_sensitive`. It asks for the origin of every scalar, unless `sensitivePaths` is there. */
export function sensitiveLeaves(located: MaybeMerged): { path: Path; value: Scalar }[] {
  const leaves = new Map<string, { path: Path; value: Scalar }>();
  function visit(value: Value | undefined, path: Path): void {
    if (Array.isArray(value)) value.forEach((item, index) => visit(item, [...path, index]));
    else if (typeof value === 'object' && value !== null) {
      for (const [key, item] of Object.entries(value)) visit(item, [...path, key]);
    } else if (value !== undefined && value !== null && located.locate(path).origin?.sensitive) {
      leaves.set(formatPath(path), { path, value });
    }
  }
  for (const path of located.sensitivePaths ?? [[]]) visit(getPath(located.value, path), path);
  return [...leaves.values()];
}

/** The values with a placeholder for each scalar that came from `set_sensitive`. */
export function maskSensitive(located: MaybeMerged): ValueMap {
  return sensitiveLeaves(located).reduce((map, { path }) => withPath(map, path, SENSITIVE_PLACEHOLDER), located.value);
}
