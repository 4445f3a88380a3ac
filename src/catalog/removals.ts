import { count } from '../base/diagnostics/wording.js';
import { normalizeLabel } from '../karpenter/labels.js';
import { describeRequirement, requirementsOf } from '../karpenter/requirements.js';
import type { Requirement } from '../karpenter/types.js';
import { countTypes, type Catalog } from './catalog.js';
import type { Filter } from './class-filters.js';
import { typesForLabel } from './match.js';
import type { NodeSettings } from './settings.js';

/** The requirements on one label. Karpenter joins them before it looks at any type. */
export interface RequirementFilter extends Filter {
  readonly key: string;
  /** The place in the list of the first of them. */
  readonly index: number;
}

export function requirementFilters(
  catalog: Catalog,
  list: readonly Requirement[],
  settings: NodeSettings,
): RequirementFilter[] {
  const requirements = requirementsOf(list);
  return [...requirements.keys()].map((key) => {
    const isOnKey = (requirement: Requirement): boolean => normalizeLabel(requirement.key) === key;
    const texts = list.filter(isOnKey).map(describeRequirement);
    return {
      key,
      index: list.findIndex(isOnKey),
      description: texts.map((text, place) => (place === 0 ? text : text.slice(text.indexOf(' ') + 1))).join(' and '),
      types: typesForLabel(catalog, requirements, key, settings),
    };
  });
}

/** What one condition does to the table. */
export interface Removal<F extends Filter = Filter> {
  readonly filter: F;
  /** The types that it removes on its own. */
  readonly removes: number;
  /** The types left after it and those before it. */
  readonly left: number;
  /** The types that all the others leave. */
  readonly leftWithout: number;
}

/** Explains why few types fit, or none. Conditions that remove nothing are left out. */
export function removals<F extends Filter>(catalog: Catalog, filters: readonly F[]): Removal<F>[] {
  const active = filters.filter(({ types }) => types !== catalog.all);
  const passing = (some: readonly F[]): number => countTypes(some.reduce((set, { types }) => set & types, catalog.all));
  return active.map((filter, place) => ({
    filter,
    removes: catalog.types.length - countTypes(filter.types),
    left: passing(active.slice(0, place + 1)),
    leftWithout: passing(active.toSpliced(place, 1)),
  }));
}

/** One line for each condition, for a message or a `fix`. */
export function describeRemovals(catalog: Catalog, list: readonly Removal[]): string[] {
  return list.map(({ filter, removes, leftWithout }) => {
    const hint = leftWithout > 0 ? `; ${count(leftWithout, 'type')} would fit without it` : '';
    return `${filter.description} removes ${removes} of ${catalog.types.length} types${hint}`;
  });
}
