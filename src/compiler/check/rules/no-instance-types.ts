import { newerThanTable } from '../../../catalog/names.js';
import { describeRemovals, removals, type Removal } from '../../../catalog/removals.js';
import type { Code } from '../../../base/diagnostics/diagnostic.js';
import type { Site } from '../../../base/diagnostics/origin.js';
import { listed } from '../../../base/diagnostics/wording.js';
import { classCause } from '../class-cause.js';
import { conditionsOf, type PoolCondition } from '../conditions.js';
import type { Rule } from '../rule.js';
import { firstUsers } from '../sites.js';

export const codes = {
  noInstanceTypes: {
    name: 'no-instance-types',
    severity: 'error',
    summary:
      "No instance type meets a pool's requirements and its class, so its pods stay pending. It is a note where the pool asks for something that may be newer than karpctl's table.",
  },
} as const satisfies Record<string, Code>;

/** A condition that nothing meets, or else the narrowest of those without which something would fit. */
function likeliestCause(list: readonly Removal<PoolCondition>[]): Site {
  const rank = ({ filter, leftWithout }: Removal): number => (filter.types === 0n ? 2 : Math.sign(leftWithout));
  const suspects = list.toSorted((a, b) => rank(b) - rank(a) || b.removes - a.removes);
  return firstUsers(...suspects.map(({ filter }) => filter.site()));
}

export const noInstanceTypes: Rule = {
  codes,
  pool(pool, context, report) {
    const { catalog } = context;
    const { requirements, settings, types } = context.launchOf(pool.value);
    if (types !== 0n) return;
    const conditions = conditionsOf(pool, context);
    const list = removals(catalog, conditions);
    const newer = newerThanTable(catalog, requirements, settings);
    const { name } = pool.value.metadata;
    if (newer.length > 0) {
      report(codes.noInstanceTypes, {
        ...likeliestCause(list),
        severity: 'note',
        message: `No type in karpctl's table fits the pool "${name}", but ${listed(newer, 'and', 4)} may be newer than the table.`,
        fix: 'Run "karpctl catalog refresh" to check against your account.',
      });
      return;
    }
    const message = `No instance type${catalog.region ? ` in ${catalog.region}` : ''} fits the pool "${name}", so its pods stay pending.`;
    const nodeClass = context.classOf(pool.value);
    const cause = nodeClass && classCause(conditions, requirements, nodeClass);
    if (cause) return report(codes.noInstanceTypes, { ...cause, message: `${message} ${cause.message}` });
    report(codes.noInstanceTypes, {
      ...likeliestCause(list),
      message,
      fix: ['Loosen one of these:', ...describeRemovals(catalog, list)].join('\n'),
    });
  },
};
