import type { Code } from '../../../base/diagnostics/diagnostic.js';
import { AUTO_MODE_EXPIRY, isAutoModePool } from '../../../karpenter/auto-mode.js';
import { durationMs } from '../../../karpenter/duration.js';
import type { Rule } from '../rule.js';

export const codes = {
  autoModeLifetime: {
    name: 'auto-mode-lifetime',
    severity: 'warning',
    summary: 'A pool of EKS Auto Mode asks its nodes to live longer than the 21 days that EKS allows.',
  },
} as const satisfies Record<string, Code>;

const MOST_HOURS = 21 * 24;
const DEFAULT_GRACE = '24h';

function hours(duration: string): number {
  return duration === 'Never' ? Infinity : (durationMs(duration) ?? 0) / 3_600_000;
}

export const autoModeLifetime: Rule = {
  codes,
  pool({ value, locate }, _context, report) {
    if (!isAutoModePool(value)) return;
    const { expireAfter, terminationGracePeriod: grace = DEFAULT_GRACE } = value.spec.template.spec;
    const expiry = expireAfter ?? AUTO_MODE_EXPIRY;
    if (hours(expiry) + hours(grace) <= MOST_HOURS) return;
    report(codes.autoModeLifetime, {
      ...locate(['spec', 'template', 'spec', expireAfter ? 'expireAfter' : 'terminationGracePeriod']),
      message: `A node of EKS Auto Mode lives at most 21 days (${MOST_HOURS}h), which expireAfter (${expiry}) and terminationGracePeriod (${grace}) together exceed.`,
      fix: `Lower them, or leave both out for ${AUTO_MODE_EXPIRY} and ${DEFAULT_GRACE}.`,
    });
  },
};
