import { compareFleets, unknownImpact } from '../../analysis/impact/compare.js';
import { acrossEnvironments, addedEnvironment, removedEnvironment } from '../../analysis/impact/environments.js';
import type { Environment, FleetImpact, Side } from '../../analysis/impact/types.js';
import { shippedCatalog } from '../../catalog/store.js';
import type { Input } from './input.js';
import type { Sides } from './sides.js';

function compare(before: Input | string | undefined, after: Input): FleetImpact {
  if (before === undefined) return addedEnvironment(after.side);
  if (typeof before === 'string') return unknownImpact(after.side, before);
  const sideOf = ({ side, workloads }: Input): Side =>
    before.workloads && after.workloads ? { ...side, extras: [...(side.extras ?? []), ...(workloads ?? [])] } : side;
  return compareFleets(sideOf(before), sideOf(after), { catalog: before.catalog ?? after.catalog ?? shippedCatalog() });
}

/** Compares each environment with itself. */
export function compareSides({ before, after }: Sides): FleetImpact {
  const impacts = new Map<Environment, FleetImpact>();
  for (const [name, input] of after) impacts.set(name, compare(before.get(name), input));
  for (const [name, input] of before) {
    if (!after.has(name) && typeof input !== 'string') impacts.set(name, removedEnvironment(input.side, name));
  }
  return acrossEnvironments(impacts);
}
