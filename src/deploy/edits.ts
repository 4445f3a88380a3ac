import type { Path } from '../base/diagnostics/path.js';
import { differences } from '../analysis/impact/differences.js';
import { REVISION_ANNOTATION } from '../karpenter/marks.js';
import { withDefaults } from '../karpenter/schema/index.js';
import type { KubeObject } from '../karpenter/types.js';
import { karpenterVersion } from '../karpenter/version.js';
import { getPath, type Value } from '../base/tree.js';
import type { LiveObject } from '../clients/kube/resources.js';

export interface Edit {
  readonly path: Path;
  readonly live: Value | undefined;
  readonly wanted: Value | undefined;
}

export function asManifest({ apiVersion, kind, metadata, spec = {} }: LiveObject): KubeObject {
  return { apiVersion, kind, metadata, spec };
}

/**
 * Where a live object is not as its manifest says. Spelling and defaults make no difference, and nor does a label or
 * annotation that only the live object has: Helm, Karpenter and kubectl all add their own.
 */
export function editsOf(live: KubeObject, wanted: KubeObject): Edit[] {
  const marks = (['labels', 'annotations'] as const).flatMap((field) =>
    Object.keys(wanted.metadata[field] ?? {})
      .filter((key) => key !== REVISION_ANNOTATION)
      .map((key) => ['metadata', field, key]),
  );
  const [was, is] = [live, wanted].map((object) => withDefaults(object, karpenterVersion()));
  return [...marks, ['spec']]
    .flatMap((path) => differences({ value: getPath(was, path), path }, { value: getPath(is, path), path }))
    .map(({ before, after }) => ({
      path: (after.value === undefined ? before : after).path,
      live: before.value,
      wanted: after.value,
    }));
}
