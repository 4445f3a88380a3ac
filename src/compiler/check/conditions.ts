// What the rules on instance types share: a pool's conditions on them, and where each was written.

import { watchingGaps } from '../../base/gaps.js';
import { holdsUnknown } from '../../base/unknown.js';
import { classFilters, type Filter } from '../../catalog/class-filters.js';
import { requirementFilters } from '../../catalog/removals.js';
import type { Located, Site } from '../../base/diagnostics/origin.js';
import { isAutoModePool, stockLabel } from '../../karpenter/auto-mode.js';
import { normalizeLabel } from '../../karpenter/labels.js';
import { labelRequirements } from '../../karpenter/requirements.js';
import type { NodePool, Requirement } from '../../karpenter/types.js';
import type { RuleContext } from './rule.js';

export const REQUIREMENTS = ['spec', 'template', 'spec', 'requirements'] as const;
export const LABELS = ['spec', 'template', 'metadata', 'labels'] as const;

/** A requirement, a label of the template, or a demand of the pool's class. */
export interface PoolCondition extends Filter {
  /** The label, where it is the pool's own. */
  readonly key?: string;
  readonly site: () => Site;
}

export function conditionsOf(pool: Located<NodePool>, { catalog, settingsOf, classOf }: RuleContext): PoolCondition[] {
  const { spec, metadata } = pool.value.spec.template;
  const settings = settingsOf(pool.value);
  const written = [...spec.requirements, ...labelRequirements(metadata?.labels)];
  const siteOf = (index: number): Site =>
    index < spec.requirements.length
      ? pool.locate([...REQUIREMENTS, index])
      : pool.locate([...LABELS, written[index]?.key ?? '']);
  return [
    ...requirementFilters(catalog, written, settings).map((each) => ({ ...each, site: () => siteOf(each.index) })),
    ...watchingGaps(() => classFilters(catalog, settings)).map((each) => ({
      ...each,
      site: () => classOf(pool.value)?.locate(['spec', each.field]) ?? {},
    })),
  ];
}

/** One value of an `In` or `NotIn` requirement, or of a label of the template, which Karpenter reads as `In`. */
export interface ListedValue {
  /** The label's normal key in open-source Karpenter. */
  readonly key: string;
  /** The key that the pool's nodes have, which differs under EKS Auto Mode. */
  readonly label: string;
  readonly value: string;
  readonly operator: Requirement['operator'];
  readonly site: () => Site;
}

/** The values that a pool lists for some labels. */
export function listedValues(pool: Located<NodePool>, isWanted: (key: string) => boolean): ListedValue[] {
  const found: ListedValue[] = [];
  const provider = { isAutoMode: isAutoModePool(pool.value) };
  pool.value.spec.template.spec.requirements.forEach(({ key: written, operator, values = [] }, index) => {
    const label = normalizeLabel(written);
    const key = stockLabel(label, provider);
    if ((operator !== 'In' && operator !== 'NotIn') || !isWanted(key)) return;
    values.forEach((value, place) => {
      found.push({ key, label, value, operator, site: () => pool.locate([...REQUIREMENTS, index, 'values', place]) });
    });
  });
  for (const [written, value] of Object.entries(pool.value.spec.template.metadata?.labels ?? {})) {
    const label = normalizeLabel(written);
    const key = stockLabel(label, provider);
    if (isWanted(key)) found.push({ key, label, value, operator: 'In', site: () => pool.locate([...LABELS, written]) });
  }
  return found.filter(({ key, value }) => !holdsUnknown(key) && !holdsUnknown(value));
}

/** What follows from a listed value that no node can have. */
export function wastedEffect({ operator }: ListedValue): string {
  return operator === 'In' ? 'so it is never used' : 'so it excludes nothing';
}
