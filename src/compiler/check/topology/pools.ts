// A workload against the pools that would launch its nodes.

import type { Report } from '../../../base/diagnostics/diagnostic.js';
import { count, listed } from '../../../base/diagnostics/wording.js';
import { LABEL, normalizeLabel } from '../../../karpenter/labels.js';
import { shunsPools } from '../../../karpenter/pods/passed-over.js';
import { selects } from '../../../karpenter/pods/selector.js';
import type { Workload } from '../../../karpenter/pods/workload.js';
import type { Fleet } from '../../lower/fleet.js';
import { WORKLOAD_LABEL } from '../../lower/workloads/generated.js';
import { demandOf, type Demand } from '../../../catalog/demand.js';
import type { Reach } from '../../../catalog/reach.js';
import { describeRefusals, STEP, type PoolRefusal } from '../../../catalog/refusals.js';
import { codes } from './codes.js';
import { checkExpiry } from './expiry.js';

/** Nothing as soon as one pool takes the pod. */
function refusalsOf(demand: Demand, fleet: Fleet, reach: Reach): PoolRefusal[] | undefined {
  const refusals: PoolRefusal[] = [];
  for (const { value } of fleet.nodePools) {
    const refusal = reach.refusalWithLimits(value, demand);
    if (!refusal) return undefined;
    refusals.push(refusal);
  }
  return refusals;
}

function checkZones(workload: Workload, demand: Demand, reach: Reach, report: Report): void {
  const { name, spec, replicas, labels, locate } = workload;
  for (const [index, constraint] of (spec.topologySpreadConstraints ?? []).entries()) {
    const { topologyKey, whenUnsatisfiable, minDomains = 1, maxSkew, nodeTaintsPolicy, labelSelector } = constraint;
    const isZonal = normalizeLabel(topologyKey) === LABEL.zone || topologyKey === LABEL.zoneId;
    const zones = isZonal && whenUnsatisfiable === 'DoNotSchedule' ? reach.zones(demand) : undefined;
    if (!zones) continue;
    const at = ['topologySpreadConstraints', index];
    const room = zones.length * maxSkew;
    const others = reach
      .countedZones(demand, nodeTaintsPolicy === 'Honor')
      .flatMap((zone) => (zone === undefined || zones.includes(zone) ? [] : zone));
    const stall = `Karpenter also counts ${listed(others)}, which a pool lists or reaches, so it launches nodes for only ${count(room, 'pod')}.`;
    if (minDomains > zones.length) {
      const isShort = replicas > room && selects(labelSelector, labels);
      report(codes.minDomainsAboveZones, {
        ...locate([...at, 'minDomains']),
        severity: isShort ? 'error' : 'warning',
        message: `minDomains is ${minDomains}, but the pools of "${name}" reach ${count(zones.length, 'zone')} (${zones.join(', ')}), so ${isShort ? `${replicas - room} of its ${replicas} pods stay pending` : `no more than ${count(room, 'pod')} can run`}.`,
        fix: `Set minDomains to ${zones.length}, or let a pool reach more zones.`,
      });
    }
    if (zones.length === 1) {
      report(codes.oneZone, {
        ...locate([...at, 'whenUnsatisfiable']),
        message: `"${name}" asks for a strict zone spread, but nodes for it can launch only in ${zones[0]}.${others.length > 0 ? ` ${stall}` : ''}`,
        fix: 'Let its pools, and its own node selection, reach more zones, or drop the zone spread.',
      });
    } else if (others.length > 0) {
      report(codes.unreachableZone, {
        ...locate([...at, 'topologyKey']),
        message: `The pools of "${name}" launch only in ${listed(zones)}. ${stall}`,
        fix: `Add "${LABEL.zone} In [${zones.join(', ')}]" to its required node affinity.`,
      });
    }
  }
}

export function checkAgainstPools(workload: Workload, fleet: Fleet, reach: Reach, report: Report): void {
  const { name, kind, spec, source, ownLabels } = workload;
  const demand = demandOf(spec);
  // Karpenter's own controller keeps off its nodes, and so does whatever else must run before it.
  if (kind === 'DaemonSet' || demand.terms.some(shunsPools)) return;
  const refusals = workload.volumes
    .map(({ ties }) => refusalsOf({ ...demand, volumes: ties }, fleet, reach))
    .find(Boolean);
  if (!refusals) {
    checkExpiry(workload, demand, fleet, reach, report);
    return checkZones(workload, demand, reach, report);
  }
  // A limit of 0 is also how a pool is paused, and that must not stop a render.
  const isLimited = refusals.some(({ step }) => step === STEP.launch);
  report(codes.noPool, {
    ...source.locate(['metadata', 'name']),
    severity: Object.hasOwn(ownLabels, WORKLOAD_LABEL) && !isLimited ? 'error' : 'warning',
    message: `No pool can launch a node for "${name}". ${describeRefusals(refusals) || 'None is switched on.'}`,
    fix: `Change the workload or a pool. If it runs on nodes that are not Karpenter's, ignore ${codes.noPool.name} for it.`,
  });
}
