import type { Code } from '../../../base/diagnostics/diagnostic.js';
import { durationMs } from '../../../karpenter/duration.js';
import type { Rule } from '../rule.js';

export const codes = {
  shortLifetime: {
    name: 'short-node-lifetime',
    severity: 'note',
    summary: "A pool's nodes expire in under an hour, whether or not pods run on them.",
  },
} as const satisfies Record<string, Code>;

const HOUR_MS = 3_600_000;

export const shortLifetime: Rule = {
  codes,
  pool(pool, _context, report) {
    const { expireAfter = 'Never' } = pool.value.spec.template.spec;
    if ((durationMs(expireAfter) ?? Infinity) >= HOUR_MS) return;
    report(codes.shortLifetime, {
      ...pool.locate(['spec', 'template', 'spec', 'expireAfter']),
      message: `Each node of the pool "${pool.value.metadata.name}" is drained ${expireAfter} after its launch, even if it is busy, and its pods then wait for a new one.`,
      fix: 'To remove only idle nodes, use disruption.consolidateAfter, and make expireAfter longer.',
    });
  },
};
