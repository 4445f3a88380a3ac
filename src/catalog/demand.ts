import { nodeChoice, type NodeChoice } from '../karpenter/pods/node-terms.js';
import { hostPorts, type HostPort } from '../karpenter/pods/ports.js';
import { podRequests, type Amounts } from '../karpenter/pods/requests.js';
import type { PodSpec, Toleration } from '../karpenter/pods/shapes.js';
import { TOLERATE_PREFERENCES } from '../karpenter/pods/taints.js';
import type { VolumeTie } from '../karpenter/pods/volumes.js';
import { UNKNOWN_RESOURCES } from './resources.js';

/** What a pod asks of a node. */
export interface Demand extends NodeChoice {
  /** As the cluster admits the pod. */
  readonly ownTolerations: readonly Toleration[];
  /** With one for every PreferNoSchedule taint. */
  readonly tolerations: readonly Toleration[];
  /** Without what the catalog cannot count. */
  readonly requests: Amounts;
  readonly ports: readonly HostPort[];
  readonly volumes: readonly VolumeTie[];
}

/** EKS runs the admission plugin ExtendedResourceToleration: a pod tolerates a taint named after what it requests. */
function addedTolerations({ containers, initContainers = [] }: PodSpec): Toleration[] {
  const names = [...containers, ...initContainers].flatMap(({ resources }) =>
    Object.keys({ ...resources?.limits, ...resources?.requests }),
  );
  return [...new Set(names)]
    .filter((name) => name.includes('/') && !name.includes('kubernetes.io/'))
    .map((key) => ({ key, operator: 'Exists', effect: 'NoSchedule' }));
}

export function demandOf(spec: PodSpec, volumes: readonly VolumeTie[] = []): Demand {
  const ownTolerations = [...(spec.tolerations ?? []), ...addedTolerations(spec)];
  return {
    ...nodeChoice(spec),
    ownTolerations,
    tolerations: [...ownTolerations, TOLERATE_PREFERENCES],
    requests: new Map([...podRequests(spec)].filter(([name]) => !UNKNOWN_RESOURCES.includes(name))),
    ports: hostPorts(spec),
    volumes,
  };
}

/** A pod that every working pool takes. */
export const ANY_POD: Demand = {
  ...demandOf({ containers: [], tolerations: [{ operator: 'Exists' }] }),
  requests: new Map(),
};
