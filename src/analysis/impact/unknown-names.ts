// A name with an unknown value may be that of another object.

import type { Located } from '../../base/diagnostics/origin.js';
import { holdsUnknown, knownParts } from '../../base/unknown.js';
import { objectId, type KubeObject } from '../../karpenter/types.js';
import { wholeObject, type Finding } from './finding.js';
import { dependsOn } from './unknowns.js';

type ByName = ReadonlyMap<string, Located<KubeObject>>;

/** Whether two texts may turn out equal, by how they start and end. */
export function mayEqual(a: string, b: string): boolean {
  if (!holdsUnknown([a, b])) return a === b;
  const one = knownParts(a);
  const other = knownParts(b);
  const fits = (x = '', y = '', has: 'startsWith' | 'endsWith'): boolean => x[has](y) || y[has](x);
  return fits(one[0], other[0], 'startsWith') && fits(one.at(-1), other.at(-1), 'endsWith');
}

/** For a pool that seems gone, though a new pool may have its name. */
export function perhapsKept(pool: Located<KubeObject>, newName: string): Finding {
  const { reason } = dependsOn([pool.value.metadata.name, newName]);
  return wholeObject(objectId(pool.value), pool, 'old', {
    impact: 'unknown',
    reason: `Unless "${newName}" evaluates to this pool's name, the pool is gone and its nodes are deleted at once. ${reason}`,
  });
}

/** The changes of the classes that a pool may mean, where neither side has one of just the name that it gives. */
export function throughUnknownNames(
  name: string,
  { before, after }: { readonly before: ByName; readonly after: ByName },
  findings: ReadonlyMap<string, readonly Finding[]>,
): Finding[] {
  if (before.has(name) || after.has(name)) return [];
  return [...new Map([...before, ...after])].flatMap(([other, nodeClass]) => {
    const isKept = before.has(other) && after.has(other);
    const isHarmless = isKept && (findings.get(other) ?? []).every(({ impact }) => impact === 'none');
    if (isHarmless || !mayEqual(name, other)) return [];
    const reason = `This class changes, and the pool may use it. ${dependsOn([name, other]).reason}`;
    return wholeObject(objectId(nodeClass.value), nodeClass, after.has(other) ? 'new' : 'old', {
      impact: 'unknown',
      reason,
    });
  });
}
