import type { Code, Report } from '../../base/diagnostics/diagnostic.js';
import type { Located, Site } from '../../base/diagnostics/origin.js';
import { startsWith } from '../../base/diagnostics/path.js';
import { alwaysBlocked, budgetsOf } from '../../karpenter/budgets.js';
import { isRetired, RETIRED_PATH } from '../../karpenter/marks.js';
import { objectId, type NodePool } from '../../karpenter/types.js';
import { getPath, isMap, withPath } from '../../base/tree.js';
import type { Pass } from './fleet.js';

export const codes = {
  retiredStaticPool: {
    name: 'retired-static-pool',
    severity: 'error',
    summary: 'A pool with `replicas` cannot be retired: Karpenter replaces its drifted nodes only from the same pool.',
  },
  retirementBlocked: {
    name: 'retirement-blocked',
    severity: 'warning',
    summary: 'A retired pool cannot empty, because its budgets never allow drift or no other pool can take its pods.',
  },
} as const satisfies Record<string, Code>;

const LIMITS = ['spec', 'limits'];

/**
 * The annotation changes the template's hash, which drifts every node, and with no CPU to spend the pool cannot launch
 * their replacements. So Karpenter moves the pods to other pools, at the pace of this pool's budgets.
 * `site` is the line that asked for it.
 */
export function retirePool(pool: Located<NodePool>, site?: Site): Located<NodePool> {
  const limits = Object.fromEntries(['cpu', ...Object.keys(pool.value.spec.limits ?? {})].map((name) => [name, '0']));
  return {
    value: withPath(withPath(pool.value, RETIRED_PATH, 'true'), LIMITS, limits),
    locate: (path, part) =>
      site && (startsWith(path, RETIRED_PATH) || startsWith(path, LIMITS)) ? site : pool.locate(path, part),
  };
}

/** Reports what would keep a pool's nodes where they are, and says whether it can be retired at all. */
export function checkRetirement(pool: Located<NodePool>, site: Site, report: Report): boolean {
  const { name } = pool.value.metadata;
  const object = objectId(pool.value);
  if (pool.value.spec.replicas !== undefined) {
    report(codes.retiredStaticPool, {
      ...site,
      object,
      message: `The pool "${name}" has replicas, so Karpenter would replace its nodes in the same pool or not at all.`,
      fix: 'Lower replicas in steps down to 0, and then remove the pool. No budget applies to a step.',
    });
    return false;
  }
  if (alwaysBlocked(budgetsOf(pool.value), 'Drifted')) {
    report(codes.retirementBlocked, {
      ...pool.locate(['spec', 'disruption', 'budgets']),
      object,
      message: `The pool "${name}" is retired, but its budgets never let a drifted node go.`,
      fix: 'Allow at least one node for the reason Drifted.',
    });
  }
  return true;
}

/** Lowers `nodePools.NAME.retire`. */
export const retirePools: Pass = (fleet, { values }, report) => {
  const asked: { name: string; site: Site }[] = [];
  const nodePools = fleet.nodePools.map((pool) => {
    const { name } = pool.value.metadata;
    const path = ['nodePools', name, 'retire'];
    if (getPath(values.value, path) !== true) return pool;
    const site = values.locate(path);
    asked.push({ name, site });
    return checkRetirement(pool, site, report) ? retirePool(pool, site) : pool;
  });
  const [first] = asked;
  // A pool with an error is left out of the fleet, and takes pods once that is fixed.
  const isLeftOut = ([name, pool]: [string, unknown]): boolean =>
    isMap(pool) && pool.enabled !== false && !nodePools.some(({ value }) => value.metadata.name === name);
  const lacksPool = Object.entries(getPath(values.value, ['nodePools']) ?? {}).some(isLeftOut);
  if (first && !lacksPool && nodePools.every(({ value }) => isRetired(value))) {
    report(codes.retirementBlocked, {
      ...first.site,
      object: `NodePool/${first.name}`,
      message: 'Every pool is retired, so Karpenter can launch no node, and a node stays until its pods fit elsewhere.',
      fix: 'Add the pool that takes over their pods.',
    });
  }
  return first ? { ...fleet, nodePools } : fleet;
};
