import type { Code } from '../../../base/diagnostics/diagnostic.js';
import { isLabelValue, isQualifiedName } from '../../../karpenter/schema/names.js';
import { listedValues } from '../conditions.js';
import type { Rule } from '../rule.js';

export const codes = {
  poolNeverReady: {
    name: 'pool-never-ready',
    severity: 'error',
    summary:
      "The API server accepts a pool that Karpenter's own validation refuses: a requirement's value or a label's key is malformed, or a taint is repeated.",
  },
} as const satisfies Record<string, Code>;

const EFFECT = 'so Karpenter never marks the pool ready.';
const FORM = 'at most 63 letters, digits, "-", "_" and ".", with a letter or digit at each end';

export const invalidPool: Rule = {
  codes,
  isLocal: true,
  pool(pool, _context, report) {
    const { spec, metadata } = pool.value.spec.template;
    for (const { value, site } of listedValues(pool, () => true)) {
      if (isLabelValue(value)) continue;
      report(codes.poolNeverReady, {
        ...site(),
        message: `"${value}" cannot be the value of a label, ${EFFECT}`,
        fix: /[ ,]/.test(value.trim())
          ? 'Make each value an item of the list.'
          : `Use ${FORM}. There are no wildcards.`,
      });
    }
    for (const key of Object.keys(metadata?.labels ?? {})) {
      if (isQualifiedName(key)) continue;
      report(codes.poolNeverReady, {
        ...pool.locate(['spec', 'template', 'metadata', 'labels', key], 'key'),
        message: `"${key}" cannot be the key of a label, ${EFFECT}`,
        fix: `After an optional domain and "/", use ${FORM}.`,
      });
    }
    const seen = new Set<string>();
    for (const field of ['taints', 'startupTaints'] as const) {
      spec[field]?.forEach(({ key, effect }, index) => {
        const id = `${key}:${effect}`;
        if (seen.has(id)) {
          report(codes.poolNeverReady, {
            ...pool.locate(['spec', 'template', 'spec', field, index]),
            message: `The taint ${id} is there twice, ${EFFECT}`,
            fix: 'Keep one. A key and an effect can appear only once in taints and startupTaints together.',
          });
        }
        seen.add(id);
      });
    }
  },
};
