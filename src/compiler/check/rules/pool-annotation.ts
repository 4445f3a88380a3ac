import type { Code } from '../../../base/diagnostics/diagnostic.js';
import type { Rule } from '../rule.js';

export const codes = {
  ignoredDoNotDisrupt: {
    name: 'do-not-disrupt-ignored',
    severity: 'warning',
    summary: "do-not-disrupt stands on a NodePool itself, where it protects none of the pool's nodes.",
  },
} as const satisfies Record<string, Code>;

const KEY = 'karpenter.sh/do-not-disrupt';

export const poolAnnotation: Rule = {
  codes,
  pool(pool, _context, report) {
    const { metadata, spec } = pool.value;
    const field = (['annotations', 'labels'] as const).find((each) => metadata[each]?.[KEY] === 'true');
    if (!field || spec.template.metadata?.annotations?.[KEY] !== undefined) return;
    report(codes.ignoredDoNotDisrupt, {
      ...pool.locate(['metadata', field, KEY], 'key'),
      message: `Karpenter reads ${KEY} on pods and nodes, and not on a NodePool. The nodes of "${metadata.name}" are still disrupted.`,
      fix: 'Give the pool a budget of {nodes: "0"}, or put it under spec.template.metadata.annotations.',
    });
  },
};
