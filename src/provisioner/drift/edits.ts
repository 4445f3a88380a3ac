import { formatPath, type Path } from '../../base/diagnostics/path.js';
import { listed } from '../../base/diagnostics/wording.js';
import { hasPlaceholder } from '../../analysis/impact/spelling.js';
import { equal, getKey, isMap, withPath, type Value, type ValueMap } from '../../base/tree.js';
import type { RenderedObject } from '../kube/rendered.js';

/** A field whose live value is not the rendered one. A list counts as one field. */
export interface Edit {
  readonly path: Path;
  /** Undefined where the field was added by hand. */
  readonly rendered: Value | undefined;
}

function editsUnder(path: Path, keys: Iterable<string>, rendered: ValueMap, live: ValueMap): Edit[] {
  return [...keys].flatMap((key) => editsAt([...path, key], getKey(rendered, key), getKey(live, key)));
}

/** The real value of a secret is not known here, so a text or list that holds one is never compared. */
function editsAt(path: Path, rendered: Value | undefined, live: Value | undefined): Edit[] {
  if (isMap(rendered) && (isMap(live) || hasPlaceholder(rendered))) {
    const map = isMap(live) ? live : {};
    return editsUnder(path, new Set([...Object.keys(rendered), ...Object.keys(map)]), rendered, map);
  }
  return equal(rendered, live) || hasPlaceholder(rendered) ? [] : [{ path, rendered }];
}

/** The differences in the spec, and in the labels and annotations that were rendered. Helm and Karpenter add others. */
export function findEdits(rendered: RenderedObject, live: RenderedObject): Edit[] {
  const marks = (['labels', 'annotations'] as const).flatMap((field) => {
    const wanted = rendered.metadata[field] ?? {};
    return editsUnder(['metadata', field], Object.keys(wanted), wanted, live.metadata[field] ?? {});
  });
  return [...marks, ...editsAt(['spec'], rendered.spec, live.spec)];
}

/** The object with these edits undone. */
export function reverted<T extends RenderedObject>(live: T, edits: readonly Edit[]): T {
  return edits.reduce((object, { path, rendered }) => withPath(object, path, rendered), live);
}

/** The JSON merge patch that undoes them. */
export function revertingPatch(edits: readonly Edit[]): ValueMap {
  return edits.reduce<ValueMap>((patch, { path, rendered }) => withPath(patch, path, rendered ?? null), {});
}

/** Names the fields and not their values, which can be secrets. */
export function describeEdits(edits: readonly Edit[]): string {
  return listed(
    edits.map(({ path }) => formatPath(path)),
    'and',
    8,
  );
}
