import type { Code } from '../../../base/diagnostics/diagnostic.js';
import type { Origin } from '../../../base/diagnostics/origin.js';
import { formatPath, type Path } from '../../../base/diagnostics/path.js';
import { objectAt } from '../../lower/values/entries.js';
import type { MergedValues } from '../../../formats/helm-values/layer.js';
import { isMap, type ValueMap } from '../../../base/tree.js';
import type { Rule } from '../rule.js';

export const codes = {
  emptyKeyDeletes: {
    name: 'empty-key-deletes',
    severity: 'warning',
    summary:
      'A key with nothing under it is null, so it deletes the map or list that an earlier layer or the chart put there.',
  },
} as const satisfies Record<string, Code>;

function nullsIn(map: ValueMap, above: Path = [], found: Path[] = []): Path[] {
  for (const key of Object.keys(map)) {
    const value = map[key];
    if (value === null) found.push([...above, key]);
    else if (isMap(value)) nullsIn(value, [...above, key], found);
  }
  return found;
}

/** The empty keys that take something away. Whoever writes `null` or `~` means to. */
function losses(merged: MergedValues): { path: Path; origin: Origin; layer: string }[] {
  return nullsIn(merged.supplied).flatMap((path) => {
    const steps = merged.trace(path);
    const earlier = steps.at(-2);
    const origin = steps.at(-1)?.origin;
    if (!earlier || origin?.spelling !== '') return [];
    const { value, layer } = earlier;
    return typeof value === 'object' && Object.keys(value ?? {}).length > 0 ? { path, origin, layer } : [];
  });
}

export const emptyKey: Rule = {
  codes,
  config({ merged, controller }, report) {
    for (const release of [merged, controller]) {
      for (const { path, origin, layer } of losses(release)) {
        report(codes.emptyKeyDeletes, {
          origin,
          path,
          object: objectAt(path),
          message: `Nothing stands under ${formatPath(path)}, so it is null, and deletes what ${layer} put there.`,
          fix: 'Remove the key to keep that. To delete it, write null.',
        });
      }
    }
  },
};
