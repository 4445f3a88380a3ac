// A field that Karpenter does not have has no effect. One that a change leaves as it is need not stop the comparison.

import type { Diagnostic } from '../../base/diagnostics/diagnostic.js';
import type { Located } from '../../base/diagnostics/origin.js';
import { equal, getPath, withPath, type Value, type ValueMap } from '../../base/tree.js';
import { codes } from '../../karpenter/schema/codes.js';
import type { ClusterSources } from '../../sources/clusters.js';
import { identityOf } from '../../sources/plain.js';
import type { ReadObjects } from './manifests.js';

function straysOf({ invalid }: ReadObjects): Diagnostic[] {
  return invalid.flatMap(({ errors }) => errors).filter(({ code }) => code === codes.unknownField.name);
}

function valueAt({ documents }: ClusterSources, { object, path = [] }: Diagnostic): Value | undefined {
  return getPath(documents.find((each) => identityOf(each) === object)?.value, path);
}

/** The new side's errors about fields that both sides hold alike. */
export function sharedStrays(
  [was, is]: readonly [ClusterSources, ClusterSources],
  [before, after]: readonly [ReadObjects, ReadObjects],
): Diagnostic[] {
  const earlier = straysOf(before);
  return straysOf(after).filter(
    (stray) =>
      earlier.some(({ object, path }) => object === stray.object && equal(path, stray.path)) &&
      valueAt(is, stray) !== undefined &&
      equal(valueAt(was, stray), valueAt(is, stray)),
  );
}

export function withoutStrays(cluster: ClusterSources, strays: readonly Diagnostic[]): ClusterSources {
  const pruned = (document: Located<ValueMap>): Located<ValueMap> => ({
    ...document,
    value: strays
      .filter(({ object }) => object === identityOf(document))
      .reduce((value, { path = [] }) => withPath(value, path, undefined), document.value),
  });
  return { ...cluster, documents: cluster.documents.map(pruned) };
}
