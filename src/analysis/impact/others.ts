import type { Located } from '../../base/diagnostics/origin.js';
import { holdsUnknown } from '../../base/unknown.js';
import { objectId, type KubeObject } from '../../karpenter/types.js';
import { equal } from '../../base/tree.js';
import { wholeObject, type Finding } from './finding.js';
import { dependsOn } from './unknowns.js';

function byId(objects: readonly Located<KubeObject>[]): Map<string, Located<KubeObject>> {
  return new Map(objects.map((each) => [`${each.value.metadata.namespace} ${objectId(each.value)}`, each]));
}

/** Says which objects were added, removed or changed, where no node depends on them. */
export function otherFindings(
  before: readonly Located<KubeObject>[],
  after: readonly Located<KubeObject>[],
  differ: (was: KubeObject, is: KubeObject) => boolean = (was, is) => !equal(was.spec, is.spec),
): Finding[] {
  const was = byId(before);
  const is = byId(after);
  const note = (object: Located<KubeObject>, side: Finding['side'], what: string): Finding =>
    wholeObject(
      objectId(object.value),
      object,
      side,
      holdsUnknown(object.value.kind) ? dependsOn(object.value.kind) : { impact: 'none', reason: `It is ${what}.` },
    );
  return [
    ...[...was].flatMap(([id, object]) => (is.has(id) ? [] : [note(object, 'old', 'removed')])),
    ...[...is].flatMap(([id, object]) => {
      const earlier = was.get(id);
      if (!earlier) return [note(object, 'new', 'added')];
      return differ(earlier.value, object.value) ? [note(object, 'new', 'changed')] : [];
    }),
  ];
}
