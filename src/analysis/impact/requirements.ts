import type { Value } from '../../base/tree.js';
import { constraintId, type Constraint } from '../../karpenter/constraint.js';
import { LABEL, normalizeLabel } from '../../karpenter/labels.js';
import { narrowedLabels, requirementsOf, unmetLabels } from '../../karpenter/requirements.js';
import type { NodePool } from '../../karpenter/types.js';
import type { Difference, Spot } from './differences.js';
import { BEHIND_PLACEHOLDER, finding, type Finding, type Pair, type Verdict } from './finding.js';
import { narrowingVerdicts, type Population } from './narrowing.js';
import { hasPlaceholder } from './spelling.js';
import type { NodeClaim } from './types.js';
import { givenUnknowns, unknownRequirementVerdicts } from './unknown-requirements.js';

const PATH = ['spec', 'template', 'spec', 'requirements'];
const WIDER: Verdict = { impact: 'none', reason: 'Every node that met the old requirements meets the new ones.' };

/** A label's requirement, or its list of them where it has several. The path is that of the last. */
function spotOf(pool: NodePool, key: string): Spot {
  const { requirements } = pool.spec.template.spec;
  const own = requirements.filter((each) => normalizeLabel(each.key) === key);
  const index = requirements.findLastIndex((each) => normalizeLabel(each.key) === key);
  return { value: own.length > 1 ? own : own[0], path: index < 0 ? PATH : [...PATH, index] };
}

function idOf(constraint: Constraint | undefined): string | undefined {
  return constraint && `${constraintId(constraint)} ${constraint.minValues}`;
}

/** A claim gets most of its labels only when its instance is launched. */
function fails(key: string, wanted: Constraint, { metadata: { labels = {} } }: NodeClaim): boolean | undefined {
  if (!Object.hasOwn(labels, LABEL.instanceType) && !Object.hasOwn(labels, key)) return undefined;
  return unmetLabels(new Map([[key, wanted]]), labels).length > 0;
}

function atValues({ before, after }: Difference): Difference {
  const deeper = (spot: Spot): Spot => ({ ...spot, path: [...spot.path, 'values'] });
  return { before: deeper(before), after: deeper(after) };
}

/**
 * One finding for each label whose requirements changed. `population` is asked for only where one is narrowed. `images`
 * is what chooses the class's images, where their family is unknown.
 */
export function requirementFindings(pair: Pair<NodePool>, population: () => Population, images?: Value): Finding[] {
  const was = pair.before.value;
  const is = pair.after.value;
  const before = requirementsOf(was.spec.template.spec.requirements);
  const after = requirementsOf(is.spec.template.spec.requirements);
  const keys = narrowedLabels(before, after);
  const narrowed = new Map([...after].filter(([key]) => keys.includes(key)));
  const verdicts = narrowed.size > 0 ? narrowingVerdicts(narrowed, population()) : undefined;
  const anyHidden = hasPlaceholder([was.spec.template.spec.requirements, is.spec.template.spec.requirements]);

  const unknown = unknownRequirementVerdicts(was, is, WIDER);

  return [...new Set([...after.keys(), ...before.keys(), ...unknown.keys()])].flatMap((key) => {
    const said = unknown.get(key);
    if (said) return [finding(pair, { before: spotOf(was, key), after: spotOf(is, key) }, said)];
    const wanted = after.get(key);
    const isSame = idOf(before.get(key)) === idOf(wanted);
    if (isSame && !anyHidden) return [];
    const difference = { before: spotOf(was, key), after: spotOf(is, key) };
    const isHidden = wanted && hasPlaceholder([difference.before.value, difference.after.value]);
    if (isSame && !isHidden) return [];
    const judged = verdicts?.get(key);
    const narrowing = judged && givenUnknowns(judged, key, was, images);
    const verdict =
      narrowing && wanted ? { ...narrowing, hits: (claim: NodeClaim) => fails(key, wanted, claim) } : WIDER;
    return [finding(pair, difference, isHidden ? BEHIND_PLACEHOLDER : verdict, atValues(difference))];
  });
}
