import { byText, getKey } from '../base/tree.js';
import { holdsUnknown } from '../base/unknown.js';
import { AUTO_MODE_CLASS_LABEL, COMPUTE_TYPE_LABEL, isAutoModePool, stockLabel } from './auto-mode.js';
import { allows, constraintId, constraintOf, intersect, isSubset, overlaps, type Constraint } from './constraint.js';
import { isWellKnownLabel, LABEL, NODE_CLASS_LABEL, normalizeLabel } from './labels.js';
import type { NodePool, Requirement, StringMap } from './types.js';

/** One constraint for each label, under its normal key. A label that is not here is free. */
export type Requirements = ReadonlyMap<string, Constraint>;

function add(requirements: Map<string, Constraint>, key: string, constraint: Constraint): void {
  const earlier = requirements.get(key);
  requirements.set(key, earlier ? intersect(earlier, constraint) : constraint);
}

/** The most that a requirement with unknown values may allow. Nothing where that is any node. */
function atItsWidest(requirement: Requirement): Requirement | undefined {
  const { key, operator, values = [], minValues } = requirement;
  if (holdsUnknown(key) || holdsUnknown(operator)) return undefined;
  if (!holdsUnknown(values) || operator === 'DoesNotExist') return requirement;
  if (operator !== 'NotIn') return { key, operator: 'Exists', ...(minValues && { minValues }) };
  const known = values.filter((value) => !holdsUnknown(value));
  return known.length > 0 ? { ...requirement, values: known } : undefined;
}

/** Resolves aliases, and intersects the requirements that share a label. */
export function requirementsOf(list: readonly Requirement[]): Requirements {
  const requirements = new Map<string, Constraint>();
  for (const { key, operator, values, minValues } of list.flatMap((each) => atItsWidest(each) ?? [])) {
    add(requirements, normalizeLabel(key), constraintOf(operator, values, minValues));
  }
  return requirements;
}

/** Labels or a node selector, as a list of requirements. */
export function labelRequirements(labels: Readonly<StringMap> = {}): Requirement[] {
  return Object.entries(labels).map(([key, value]) => ({ key, operator: 'In', values: [value] }));
}

/** What Karpenter holds a pool's nodes to: its requirements, its template's labels, its name and its class's. */
export function poolRequirements(pool: NodePool): Requirements {
  const {
    metadata,
    spec: { template },
  } = pool;
  const { name } = template.spec.nodeClassRef;
  const ofClass: StringMap = isAutoModePool(pool)
    ? { [AUTO_MODE_CLASS_LABEL]: name, [COMPUTE_TYPE_LABEL]: 'auto' }
    : { [NODE_CLASS_LABEL]: name };
  const list = template.spec.requirements.concat(
    labelRequirements(template.metadata?.labels).filter(
      ({ key }) => key !== LABEL.nodePool && key !== NODE_CLASS_LABEL,
    ),
    { key: LABEL.nodePool, operator: 'In', values: [metadata.name] },
    labelRequirements(ofClass),
  );
  return requirementsOf(list);
}

export function intersectRequirements(a: Requirements, b: Requirements): Requirements {
  const both = new Map(a);
  for (const [key, constraint] of b) add(both, key, constraint);
  return both;
}

/** The labels that both constrain, and that no node could give a value to please both. */
export function conflicts(a: Requirements, b: Requirements): string[] {
  const keys: string[] = [];
  for (const [key, constraint] of b) {
    const other = a.get(key);
    if (other && !overlaps(other, constraint)) keys.push(key);
  }
  return keys;
}

/**
 * The labels for which Karpenter refuses to put a pod on a pool's new node: conflicts, and labels that the pod needs
 * and the pool lacks. A well-known label may be lacking, because the instance type supplies it.
 */
export function incompatibleLabels(pool: Requirements, pod: Requirements, minor?: number): string[] {
  const keys: string[] = [];
  const isAutoMode = pool.has(AUTO_MODE_CLASS_LABEL);
  for (const [key, wanted] of pod) {
    const offered = pool.get(key);
    if (
      offered
        ? !overlaps(offered, wanted)
        : !allows(wanted, undefined) && !isWellKnownLabel(stockLabel(key, { isAutoMode }), minor)
    ) {
      keys.push(key);
    }
  }
  return keys;
}

/** The required labels that a node fails. Any one of them drifts it. */
export function unmetLabels(requirements: Requirements, labels: Readonly<StringMap>): string[] {
  const aliased = Object.keys(labels).filter((key) => normalizeLabel(key) !== key);
  const valueOf = (key: string): string | undefined =>
    getKey(labels, key) ?? aliased.filter((alias) => normalizeLabel(alias) === key).map((alias) => labels[alias])[0];
  return [...requirements].filter(([key, constraint]) => !allows(constraint, valueOf(key))).map(([key]) => key);
}

/** The labels on which `after` refuses something that `before` allowed. None means that `before` is a subset. */
export function narrowedLabels(before: Requirements, after: Requirements): string[] {
  return [...after]
    .filter(([key, constraint]) => {
      const earlier = before.get(key);
      return !earlier || !isSubset(earlier, constraint);
    })
    .map(([key]) => key);
}

/** The same text for requirements that are written alike up to order, for caches. It leaves out `minValues`. */
export function requirementsId(requirements: Requirements): string {
  return [...requirements]
    .map(([key, constraint]) => JSON.stringify(key) + constraintId(constraint))
    .sort(byText)
    .join('');
}

/** For a message: `karpenter.k8s.aws/instance-category In [c, m, r]`. */
export function describeRequirement({ key, operator, values = [] }: Requirement): string {
  if (operator === 'Exists' || operator === 'DoesNotExist') return `${key} ${operator}`;
  if (operator !== 'In' && operator !== 'NotIn') return `${key} ${operator} ${values.join(', ')}`;
  const shown = values.length > 6 ? [...values.slice(0, 5), `and ${values.length - 5} more`] : values;
  return `${key} ${operator} [${shown.join(', ')}]`;
}
