import type { Located } from '../../base/diagnostics/origin.js';
import { holdsUnknown } from '../../base/unknown.js';
import { objectId, type KubeObject } from '../../karpenter/types.js';
import { equal, getKey, getPath } from '../../base/tree.js';
import { cautious, unknown, wholeObject, type Finding, type Verdict } from './finding.js';
import { dependsOn } from './unknowns.js';

function byId(objects: readonly Located<KubeObject>[]): Map<string, Located<KubeObject>> {
  return new Map(objects.map((each) => [`${each.value.metadata.namespace} ${objectId(each.value)}`, each]));
}

/** Says which objects were added, removed or changed. No node depends on them, unless `verdictOf` says so. */
export function otherFindings(
  before: readonly Located<KubeObject>[],
  after: readonly Located<KubeObject>[],
  differ: (was: KubeObject, is: KubeObject) => boolean,
  verdictOf?: (object: KubeObject, what: string) => Verdict | undefined,
): Finding[] {
  const was = byId(before);
  const is = byId(after);
  const note = (object: Located<KubeObject>, side: Finding['side'], what: string): Finding => {
    const { kind } = object.value;
    const verdict = holdsUnknown(kind) ? dependsOn(kind) : verdictOf?.(object.value, what);
    const reason = verdict ? `It is ${what}. ${verdict.reason}` : `It is ${what}.`;
    return wholeObject(objectId(object.value), object, side, { impact: 'none', ...verdict, reason });
  };
  return [
    ...[...was].flatMap(([id, object]) => (is.has(id) ? [] : [note(object, 'old', 'removed')])),
    ...[...is].flatMap(([id, object]) => {
      const earlier = was.get(id);
      if (!earlier) return [note(object, 'new', 'added')];
      return differ(earlier.value, object.value) ? [note(object, 'new', 'changed')] : [];
    }),
  ];
}

const KINDS: Readonly<Record<string, Verdict>> = {
  NodeOverlay: cautious(
    'No node drifts, but consolidation follows the new prices and capacities, and may replace nodes.',
  ),
  CapacityBuffer: cautious('No node drifts, but consolidation may remove the nodes that held spare capacity.'),
};

/** A pool is among the extras where it has a generated name, and a class where it has no spec. */
function extraVerdict({ kind, metadata }: KubeObject, what: string): Verdict | undefined {
  if (kind === 'CapacityBuffer' && what === 'added') return undefined;
  // An export of a cluster lists the claims that Karpenter made, which no manifest is expected to keep.
  if (kind === 'NodeClaim' && getPath(metadata, ['ownerReferences'])) return undefined;
  if (!['NodeClaim', 'NodePool', 'EC2NodeClass'].includes(kind) || what === 'added') return getKey(KINDS, kind);
  return unknown(`karpctl cannot tell which nodes depend on this ${kind}.`);
}

/** The changes to objects of other kinds. */
export function extraFindings(
  before: readonly Located<KubeObject>[],
  after: readonly Located<KubeObject>[],
): Finding[] {
  return otherFindings(before, after, (was, is) => !equal(was.spec, is.spec), extraVerdict);
}
