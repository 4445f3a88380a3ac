import type { InstanceType } from '../../../catalog/instance-type.js';
import { newerThanTable } from '../../../catalog/names.js';
import { capacity } from '../../../catalog/resources.js';
import type { Code } from '../../../base/diagnostics/diagnostic.js';
import { amountsOf, describeAmounts } from '../../../karpenter/pods/requests.js';
import { getKey } from '../../../base/tree.js';
import type { Rule } from '../rule.js';

export const codes = {
  limitBelowOneNode: {
    name: 'limit-below-one-node',
    severity: 'warning',
    summary:
      "A pool's limit is less than any one of its types has, so it launches no node. A limit of 0 counts as meant.",
  },
} as const satisfies Record<string, Code>;

const IN_BYTES = ['memory', 'ephemeral-storage'];

export const lowLimits: Rule = {
  codes,
  pool(pool, { catalog, launchOf }, report) {
    const { limits = {} } = pool.value.spec;
    const { requirements, settings, types } = launchOf(pool.value);
    const sample = catalog.first(types);
    if (!sample) return;
    for (const [resource, limit] of amountsOf(limits)) {
      const size = (type: InstanceType): number => getKey(capacity(type, settings), resource) ?? 0;
      if (limit === 0 || size(sample) <= limit) continue;
      const smallest = catalog.list(types).reduce((a, b) => (size(b) < size(a) ? b : a));
      if (size(smallest) <= limit || newerThanTable(catalog, requirements, settings).length > 0) continue;
      const written = String(limits[resource]);
      const lacksUnit = IN_BYTES.includes(resource) && /^\d+$/.test(written);
      report(codes.limitBelowOneNode, {
        ...pool.locate(['spec', 'limits', resource]),
        message: `The pool "${pool.value.metadata.name}" can launch no node within this limit: even ${smallest.name} has ${describeAmounts([[resource, size(smallest)]])}.`,
        fix: lacksUnit
          ? `A bare number counts bytes. Add a unit, as in ${written}Gi.`
          : 'Raise the limit, or allow smaller types. To stop all launches, write 0.',
      });
    }
  },
};
