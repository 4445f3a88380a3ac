import { locateUnder } from '../../../base/diagnostics/origin.js';
import { byText } from '../../../base/tree.js';
import type { Pass } from '../fleet.js';
import { launchOf } from '../launch.js';
import { workloadObjects } from './deployment.js';
import { policyObjects } from './engine.js';
import { policyOf } from './policy.js';
import { reachOf, type Reach } from '../../../catalog/reach.js';
import type { WorkloadEntry } from './schema.js';

/** Fills the workloads chart from `workloads` and `topologySpread`. It needs the pools in their final form. */
export const addWorkloads: Pass = (fleet, context, report) => {
  const { value, locate } = context.values;
  const entries = (fleet.refused.has('workloads') ? {} : (value.workloads ?? {})) as Record<string, WorkloadEntry>;
  let known: Reach | undefined;
  const around = { fleet, report, reach: (): Reach => (known ??= reachOf(launchOf(fleet, context))) };
  const deployments = Object.entries(entries)
    .filter(([, entry]) => entry.enabled !== false)
    .sort(([a], [b]) => byText(a, b))
    .flatMap(([name, entry]) =>
      workloadObjects(name, { value: entry, locate: locateUnder(locate, ['workloads', name]) }, around),
    );
  const policy = policyOf(fleet, context);
  const workloads = [...deployments, ...(policy ? policyObjects(policy, context, report) : [])];
  return workloads.length > 0 ? { ...fleet, workloads } : fleet;
};
