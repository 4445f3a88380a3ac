// Hand edits: where a live object is not as its manifest says.

import { formatPath, type Path } from '../base/diagnostics/path.js';
import { listed } from '../base/diagnostics/wording.js';
import { equal, getKey, getPath, isMap, withPath, type Value, type ValueMap } from '../base/tree.js';
import { REVISION_ANNOTATION } from '../karpenter/marks.js';
import { withDefaults } from '../karpenter/schema/index.js';
import type { KubeObject } from '../karpenter/types.js';
import { karpenterVersion } from '../karpenter/version.js';
import { differences } from './impact/differences.js';
import { hasPlaceholder } from './impact/spelling.js';

export interface Edit {
  readonly path: Path;
  /** Undefined where the value was removed by hand. */
  readonly live: Value | undefined;
  /** Undefined where the value was added by hand. */
  readonly wanted: Value | undefined;
}

/** What can be edited: the spec, and the manifest's own labels and annotations. Helm, Karpenter and kubectl add others. */
function editable(live: KubeObject, wanted: KubeObject): Edit[] {
  const marks = (['labels', 'annotations'] as const).flatMap((field) =>
    Object.keys(wanted.metadata[field] ?? {})
      .filter((key) => key !== REVISION_ANNOTATION)
      .map((key) => ['metadata', field, key]),
  );
  return [...marks, ['spec']].map((path) => ({ path, live: getPath(live, path), wanted: getPath(wanted, path) }));
}

/** The edits to show, each as small as it can be. Spelling and defaults make no difference. */
export function editsOf(live: KubeObject, wanted: KubeObject): Edit[] {
  const version = karpenterVersion();
  return editable(withDefaults(live, version), withDefaults(wanted, version))
    .flatMap(({ path, ...part }) => differences({ value: part.live, path }, { value: part.wanted, path }))
    .map(({ before, after }) => ({
      path: (after.value === undefined ? before : after).path,
      live: before.value,
      wanted: after.value,
    }));
}

/** The real value of a secret is not known from its placeholder, so a text or list that holds one is never compared. */
function patchableParts(edit: Edit): Edit[] {
  const { path, live, wanted } = edit;
  if (isMap(wanted) && (isMap(live) || hasPlaceholder(wanted))) {
    const map = isMap(live) ? live : {};
    return [...new Set([...Object.keys(wanted), ...Object.keys(map)])].flatMap((key) =>
      patchableParts({ path: [...path, key], live: getKey(map, key), wanted: getKey(wanted, key) }),
    );
  }
  return equal(wanted, live) || hasPlaceholder(wanted) ? [] : [edit];
}

/** The edits as a merge patch can undo them: a list is one field, and every spelling counts. */
export function revertibleEdits(live: KubeObject, wanted: KubeObject): Edit[] {
  return editable(live, wanted).flatMap(patchableParts);
}

/** The object with these edits undone. */
export function reverted<T extends KubeObject>(live: T, edits: readonly Edit[]): T {
  return edits.reduce((object, { path, wanted }) => withPath(object, path, wanted), live);
}

/** The JSON merge patch that undoes the edits. */
export function revertingPatch(edits: readonly Edit[]): ValueMap {
  return edits.reduce<ValueMap>((patch, { path, wanted }) => withPath(patch, path, wanted ?? null), {});
}

/** Names the fields and not their values, which can be secrets. */
export function describeEdits(edits: readonly Edit[]): string {
  return listed(
    edits.map(({ path }) => formatPath(path)),
    'and',
    8,
  );
}
