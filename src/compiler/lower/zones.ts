import type { Config } from '../config/config.js';
import { allows } from '../../karpenter/constraint.js';
import { LABEL } from '../../karpenter/labels.js';
import { poolRequirements } from '../../karpenter/requirements.js';
import type { NodePool } from '../../karpenter/types.js';

/** The zones that a pool can launch in, by its own requirements and the config's `zones`. Nothing where neither says. */
export function reachableZones(pool: NodePool, { zones }: Pick<Config, 'zones'>): string[] | undefined {
  const constraint = poolRequirements(pool).get(LABEL.zone);
  const candidates = zones ?? (constraint && !constraint.complement ? constraint.values : undefined);
  return candidates && [...new Set(candidates)].filter((zone) => !constraint || allows(constraint, zone));
}
