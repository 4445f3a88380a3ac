import type { Code } from '../../../base/diagnostics/diagnostic.js';
import { NEWEST_MINOR } from '../../../karpenter/version.js';
import type { Rule } from '../rule.js';

export const codes = {
  unstatedVersion: {
    name: 'unstated-karpenter-version',
    severity: 'note',
    summary: 'A config names no Karpenter version, so it stays on the default, which is not the newest.',
  },
} as const satisfies Record<string, Code>;

export const unstatedVersion: Rule = {
  codes,
  config({ config, version: { release } }, report) {
    if (config.form !== 'module' || config.karpenterVersion !== undefined) return;
    report(codes.unstatedVersion, {
      ...config.locate(['karpenter'], 'key'),
      message: `The config names no Karpenter version, so it stays on ${release}. The newest that karpctl knows is 1.${NEWEST_MINOR}.`,
      fix: `Set karpenter.version to ${release} to say so, or to 1.${NEWEST_MINOR} to upgrade.`,
    });
  },
};
