// Edits of a pool's requirements, where some of them hold unknown values.

import { equal, type Value } from '../../base/tree.js';
import { holdsUnknown } from '../../base/unknown.js';
import { isTypeLabel } from '../../catalog/type-labels.js';
import { isAutoModePool } from '../../karpenter/auto-mode.js';
import { LABEL, normalizeLabel } from '../../karpenter/labels.js';
import { labelRequirements } from '../../karpenter/requirements.js';
import type { NodePool, Requirement } from '../../karpenter/types.js';
import type { Verdict } from './finding.js';
import { dependsOn } from './unknowns.js';

function onLabel(list: readonly Requirement[], key: string): Requirement[] {
  return list.filter((each) => normalizeLabel(each.key) === key);
}

/** Whether a node that met `was` meets `is`, whatever the unknown values are. */
function implies(was: Requirement, is: Requirement): boolean {
  const hasAll = (outer: Requirement, inner: Requirement): boolean =>
    (inner.values ?? []).every((value) => outer.values?.includes(value));
  if (was.operator !== is.operator) return false;
  if (is.operator === 'In') return hasAll(is, was);
  return is.operator === 'NotIn' ? hasAll(was, is) : equal(was.values, is.values);
}

/** The labels whose requirements hold an unknown value and have changed, each with what that does. */
export function unknownRequirementVerdicts(was: NodePool, is: NodePool, wider: Verdict): Map<string, Verdict> {
  const before = was.spec.template.spec.requirements;
  const after = is.spec.template.spec.requirements;
  const verdicts = new Map<string, Verdict>();
  for (const key of [...before, ...after].filter(holdsUnknown).map((each) => normalizeLabel(each.key))) {
    const had = onLabel(before, key);
    const wanted = onLabel(after, key);
    if (equal(had, wanted)) continue;
    const isWider = wanted.every((each) => had.some((earlier) => implies(earlier, each)));
    verdicts.set(key, isWider ? wider : dependsOn([had, wanted]));
  }
  return verdicts;
}

const PLACES: readonly string[] = [LABEL.zone, LABEL.zoneId, LABEL.region];

function bearsOn(other: string, key: string, isOfTypes: (label: string) => boolean): boolean {
  const areBoth = (test: (label: string) => boolean): boolean => test(other) && test(key);
  return other === key || areBoth(isOfTypes) || areBoth((label) => PLACES.includes(label));
}

/**
 * A narrowing is judged on every node that the pool might have launched. That none or all of those drift holds for the
 * real ones too, but that some do depends on which they are. An unknown key may even be the label itself.
 */
export function givenUnknowns(verdict: Verdict, key: string, pool: NodePool, ofClass: Value | undefined): Verdict {
  const { spec, metadata } = pool.spec.template;
  const unknown = [...spec.requirements, ...labelRequirements(metadata?.labels)].filter(holdsUnknown);
  const isOfTypes = (label: string): boolean => isTypeLabel(label, { isAutoMode: isAutoModePool(pool) });
  const anyLabel = unknown.filter((each) => holdsUnknown([each.key, each.operator]));
  if (anyLabel.length > 0 && verdict.impact === 'all') return dependsOn(anyLabel);
  if (anyLabel.length > 0 && !isOfTypes(key) && !PLACES.includes(key)) return dependsOn(anyLabel);
  if (verdict.impact !== 'some') return verdict;
  const byImage = [LABEL.os, LABEL.windowsBuild, LABEL.arch].some((label) => label === key) ? ofClass : undefined;
  const deciding = [anyLabel, unknown.filter((each) => bearsOn(normalizeLabel(each.key), key, isOfTypes)), byImage];
  return holdsUnknown(deciding) ? dependsOn(deciding) : verdict;
}
