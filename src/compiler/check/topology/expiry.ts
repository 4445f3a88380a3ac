// A pod that may not be disrupted, on a node that expires. Karpenter starts to drain the node, and never finishes.

import type { Report } from '../../../base/diagnostics/diagnostic.js';
import { getPath } from '../../../base/tree.js';
import type { Demand } from '../../../catalog/demand.js';
import type { Reach } from '../../../catalog/reach.js';
import { isAutoModePool } from '../../../karpenter/auto-mode.js';
import { DO_NOT_DISRUPT } from '../../../karpenter/cluster-state.js';
import type { Workload } from '../../../karpenter/pods/workload.js';
import type { Fleet } from '../../lower/fleet.js';
import { codes } from './codes.js';

/** The kinds whose pods never end by themselves. */
const LASTING = ['Deployment', 'StatefulSet', 'ReplicaSet'];

export function checkExpiry(workload: Workload, demand: Demand, fleet: Fleet, reach: Reach, report: Report): void {
  const { kind, name, source, specPath } = workload;
  const path = [...specPath.slice(0, -1), 'metadata', 'annotations', DO_NOT_DISRUPT];
  if (!LASTING.includes(kind) || getPath(source.value, path) !== 'true') return;
  const pool = fleet.nodePools.find(({ value }) => {
    const { expireAfter, terminationGracePeriod } = value.spec.template.spec;
    // Auto Mode gives every node a grace period.
    const waitsForever = terminationGracePeriod === undefined && !isAutoModePool(value);
    return waitsForever && expireAfter !== 'Never' && !reach.refusal(value, demand);
  })?.value;
  if (!pool) return;
  report(codes.expiryNeverEnds, {
    ...source.locate(path, 'key'),
    message: `Nodes of the pool "${pool.metadata.name}" expire after ${pool.spec.template.spec.expireAfter ?? '720h'}. One that runs a pod of "${name}" then stays half drained, and billed, until you delete that pod.`,
    fix: "Set the pool's terminationGracePeriod, or set its expireAfter to Never.",
  });
}
