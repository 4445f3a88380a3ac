import { allows } from './constraint.js';
import { LABEL } from './labels.js';
import { poolRequirements } from './requirements.js';
import type { NodePool } from './types.js';

/** The zones that a pool can launch in, by its own requirements and the cluster's `zones`. Nothing where neither says. */
export function reachableZones(pool: NodePool, zones: readonly string[] | undefined): string[] | undefined {
  const constraint = poolRequirements(pool).get(LABEL.zone);
  const candidates = zones ?? (constraint && !constraint.complement ? constraint.values : undefined);
  return candidates && [...new Set(candidates)].filter((zone) => !constraint || allows(constraint, zone));
}
