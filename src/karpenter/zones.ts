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

/** The zones that a pool adds to every spread. Karpenter counts each that it lists, even one that the cluster lacks. */
export function countedZonesOf(pool: NodePool, zones: readonly string[] | undefined): string[] | undefined {
  return reachableZones(pool, undefined) ?? reachableZones(pool, zones);
}
