import type { Code } from '../../../base/diagnostics/diagnostic.js';
import { count } from '../../../base/diagnostics/wording.js';
import { terminatesFirst } from '../../../catalog/settings.js';
import { spareNodes } from '../../../karpenter/static-pool.js';
import type { Rule } from '../rule.js';

export const codes = {
  staticLimit: {
    name: 'static-pool-at-limit',
    severity: 'warning',
    summary: "A static pool's limits.nodes leaves no room for its replicas, or for a drifted node's replacement.",
  },
} as const satisfies Record<string, Code>;

export const staticLimit: Rule = {
  codes,
  pool(pool, { controller }, report) {
    const { spec, metadata } = pool.value;
    const spare = spareNodes(spec);
    if (spare === undefined || spare > 0 || (spare === 0 && terminatesFirst(controller.value))) return;
    const replicas = spec.replicas ?? 0;
    // A limit of 0 is how a pool is paused.
    if (replicas + spare === 0) return;
    report(codes.staticLimit, {
      ...pool.locate(['spec', 'limits', 'nodes']),
      message:
        spare < 0
          ? `The pool "${metadata.name}" asks for ${count(replicas, 'replica')}, and this limit stops it at ${replicas + spare}.`
          : `The pool "${metadata.name}" never replaces a drifted node: Karpenter launches the new node first, and limits.nodes equals replicas.`,
      fix: `Raise limits.nodes to ${replicas + 1} or more.`,
    });
  },
};
