import { countTypes } from '../../../catalog/catalog.js';
import { nameParts } from '../../../catalog/instance-type.js';
import { matchTypes } from '../../../catalog/match.js';
import type { Code } from '../../../base/diagnostics/diagnostic.js';
import { count, listed } from '../../../base/diagnostics/wording.js';
import { LABEL } from '../../../karpenter/labels.js';
import { REQUIREMENTS } from '../conditions.js';
import type { Rule } from '../rule.js';

export const codes = {
  excludedTypes: {
    name: 'placement-excludes-types',
    severity: 'warning',
    summary:
      "A pool allows types that EC2 does not allow in its class's placement group, so Karpenter skips them. It is a note where the pool does not ask for them by name or category.",
  },
} as const satisfies Record<string, Code>;

export const excludedTypes: Rule = {
  codes,
  pool(pool, { catalog, launchOf }, report) {
    const { requirements, settings, types } = launchOf(pool.value);
    const strategy = settings.placementStrategy;
    // Where nothing is left, the rule for pools that cannot launch says why.
    if (strategy === undefined || types === 0n) return;
    const excluded = matchTypes(catalog, requirements, { ...settings, placementStrategy: undefined }) & ~types;
    if (excluded === 0n) return;
    const lost = catalog.list(excluded).map(({ name }) => nameParts(name));
    const kept = new Set(catalog.list(types).map(({ name }) => nameParts(name).category));
    const lists = (key: string): boolean => requirements.get(key)?.complement === false;
    const isAskedFor =
      lists(LABEL.instanceType) ||
      lists(LABEL.family) ||
      (lists(LABEL.category) && lost.some(({ category }) => !kept.has(category)));
    const families = [...new Set(lost.flatMap(({ family }) => family ?? []))];
    report(codes.excludedTypes, {
      ...pool.locate(REQUIREMENTS),
      severity: isAskedFor ? 'warning' : 'note',
      message: `EC2 does not allow ${count(countTypes(excluded), 'type')} of this pool in a ${strategy} placement group: those of ${listed(families, 'and', 8)}.`,
      fix: 'Leave them out of the requirements, or give them a pool on another class.',
    });
  },
};
