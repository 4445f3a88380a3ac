import { unmetMinValues, type Shortfall } from '../../../catalog/match.js';
import { newerThanTable } from '../../../catalog/names.js';
import type { Code } from '../../../base/diagnostics/diagnostic.js';
import { count, listed } from '../../../base/diagnostics/wording.js';
import { stockLabel } from '../../../karpenter/auto-mode.js';
import { has } from '../../../karpenter/features.js';
import { isWellKnownLabel, LABEL, normalizeLabel } from '../../../karpenter/labels.js';
import type { Requirements } from '../../../karpenter/requirements.js';
import { getPath } from '../../../base/tree.js';
import { REQUIREMENTS } from '../conditions.js';
import type { Rule, RuleContext } from '../rule.js';

export const codes = {
  minValuesUnmet: {
    name: 'min-values-unmet',
    severity: 'error',
    summary:
      "A pool's instance types have fewer values of a label than its minValues, so its pods stay pending. It is a note where newer types may make up the number, or the controller's minValuesPolicy is BestEffort.",
  },
} as const satisfies Record<string, Code>;

const ZONE_LABELS: readonly string[] = [LABEL.zone, LABEL.zoneId];

/** A type is offered only in the zones of the cluster's subnets. */
function zoneShortfall(requirements: Requirements, { config }: RuleContext): Shortfall[] {
  const found = new Set(config.zones).size;
  return ZONE_LABELS.flatMap((key) => {
    const wanted = requirements.get(key)?.minValues ?? 0;
    return config.zones && found < wanted ? [{ key, wanted, found }] : [];
  });
}

function isBestEffort({ controller, version }: RuleContext): boolean {
  return has(version, 'minValuesPolicy') && getPath(controller.value, ['settings', 'minValuesPolicy']) === 'BestEffort';
}

export const minValues: Rule = {
  codes,
  pool(pool, context, report) {
    const { catalog } = context;
    const { requirements, settings, types } = context.launchOf(pool.value);
    if (types === 0n) return;
    const all = [...unmetMinValues(catalog, types, requirements, settings), ...zoneShortfall(requirements, context)];
    for (const { key, wanted, found } of new Map(all.map((each) => [each.key, each])).values()) {
      const index = pool.value.spec.template.spec.requirements.findIndex(
        (each) => normalizeLabel(each.key) === key && each.minValues === wanted,
      );
      const isOfTypes = isWellKnownLabel(stockLabel(key, settings)) && !ZONE_LABELS.includes(key);
      const newer = isOfTypes ? newerThanTable(catalog, requirements, settings) : [];
      const excuse = isBestEffort(context)
        ? 'Karpenter relaxes it, because minValuesPolicy is BestEffort.'
        : newer.length > 0 && `It may yet be met by ${listed(newer, 'and', 4)}, which karpctl's table lacks.`;
      report(codes.minValuesUnmet, {
        ...pool.locate([...REQUIREMENTS, index, 'minValues']),
        severity: excuse ? 'note' : 'error',
        message: `minValues asks for ${count(wanted, 'value')} of ${key}, and the types of the pool "${pool.value.metadata.name}" have ${found}. ${excuse || 'Its pods stay pending.'}`,
        fix:
          found > 0
            ? `Lower it to ${found}, or loosen the requirements.`
            : 'Remove minValues: it counts only labels that instance types have.',
      });
    }
  },
};
