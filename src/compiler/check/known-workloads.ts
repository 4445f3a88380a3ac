import { readWorkloads, type Workload } from '../../karpenter/pods/workload.js';
import type { Fleet, Lowered } from '../lower/fleet.js';

const byFleet = new WeakMap<Fleet, readonly Workload[]>();

/** The workloads that a config holds, and those that were given beside it. A cluster may run others. */
export function knownWorkloads({ fleet, outside }: Lowered): readonly Workload[] {
  const known = byFleet.get(fleet) ?? [
    ...readWorkloads(fleet.workloads, () => undefined).workloads,
    ...(outside?.workloads ?? []),
  ];
  byFleet.set(fleet, known);
  return known;
}
