// What `topologySpread` asks for, whichever engine carries it out.

import type { LabelSelector } from '../../../karpenter/pods/shapes.js';
import { selects } from '../../../karpenter/pods/selector.js';
import type { Workload } from '../../../karpenter/pods/workload.js';
import type { LoweringContext, Fleet } from '../fleet.js';
import { launchOf } from '../launch.js';
import { WORKLOAD_LABEL } from './generated.js';
import { ANY_POD, demandOf } from '../../../catalog/demand.js';
import { reachOf } from '../../../catalog/reach.js';
import type { PolicyEntry } from './schema.js';
import { spreadConstraints, type BareConstraint } from './spread.js';

/** The name of the policy's objects. Clusters store it, so it never changes. */
export const POLICY_NAME = 'karpctl-topology-spread';

export interface Policy {
  readonly entry: PolicyEntry;
  /** Absent for all. */
  readonly namespaces: string[] | undefined;
  readonly excluded: string[];
  readonly selector: LabelSelector;
  readonly constraints: readonly BareConstraint[];
  /** Whether the zone spread is strict, and the zones cannot be counted. */
  readonly lacksZones: boolean;
}

/** The zones that an ordinary pod reaches, or where every pool is tainted, those of all pools. */
function commonZones(fleet: Fleet, context: LoweringContext): readonly string[] | undefined {
  const { zones } = reachOf(launchOf(fleet, context));
  const ordinary = zones(demandOf({ containers: [] }));
  if (ordinary?.length !== 0) return ordinary;
  const all = zones(ANY_POD);
  return all?.length === 0 ? context.config.zones : all;
}

/** Nothing where there is no policy, or it has nothing to add. */
export function policyOf(fleet: Fleet, context: LoweringContext): Policy | undefined {
  const entry = context.values.value.topologySpread as PolicyEntry | undefined;
  if (!entry || entry.enabled === false || fleet.refused.has('topologySpread')) return undefined;
  const { namespaces, excludeNamespaces = [], selector, spread } = entry;
  const isStrict = spread?.zones === 'strict';
  const zones = isStrict ? commonZones(fleet, context) : undefined;
  const constraints = spreadConstraints(spread, zones?.length);
  if (constraints.length === 0) return undefined;
  return {
    entry,
    namespaces,
    excluded: [
      ...excludeNamespaces,
      ...(namespaces || excludeNamespaces.includes('kube-system') ? [] : ['kube-system']),
    ],
    selector: {
      ...selector,
      matchExpressions: [...(selector?.matchExpressions ?? []), { key: WORKLOAD_LABEL, operator: 'DoesNotExist' }],
    },
    constraints,
    lacksZones: isStrict && !zones,
  };
}

/** A workload as the cluster would admit it. One that the policy leaves alone comes back as the same object. */
export function admitted(workload: Workload, policy: Policy | undefined): Workload {
  const { kind, namespace, ownLabels, spec, selector, source } = workload;
  if (!policy || kind !== 'Deployment' || spec.topologySpreadConstraints?.length) return workload;
  const isCovered = (policy.namespaces?.includes(namespace) ?? true) && !policy.excluded.includes(namespace);
  if (!isCovered || !selects(policy.selector, ownLabels)) return workload;
  const topologySpreadConstraints = policy.constraints.map((each) => ({ ...each, labelSelector: selector }));
  return {
    ...workload,
    spec: { ...spec, topologySpreadConstraints },
    locate: (path, part) =>
      path[0] === 'topologySpreadConstraints' ? source.locate(['metadata', 'name']) : workload.locate(path, part),
  };
}
