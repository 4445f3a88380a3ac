// What runs in a cluster, as far as it decides where pods go. A part that was not read is undefined, never empty.

import type { Located } from '../base/diagnostics/origin.js';
import type { Amounts } from './pods/requests.js';
import type { PodBudget, Workload } from './pods/workload.js';
import type { EC2NodeClass, KubeObject, NodePool, Requirement, StringMap, Taint } from './types.js';

export const DO_NOT_DISRUPT = 'karpenter.sh/do-not-disrupt';

export interface StatusCondition {
  readonly type: string;
  readonly status: string;
  readonly reason?: string | undefined;
  readonly message?: string | undefined;
  readonly lastTransitionTime?: string | undefined;
}

/** What only a node's NodeClaim says. */
export interface ClaimFacts {
  readonly name: string;
  readonly labels: Readonly<StringMap>;
  readonly conditions: readonly StatusCondition[];
  /** The annotations with the hashes of the pool and class that it was launched from. */
  readonly hashes: Readonly<StringMap>;
  readonly created: Date | undefined;
  readonly imageID: string | undefined;
  readonly expireAfter: string | undefined;
  readonly terminationGracePeriod: string | undefined;
  readonly startupTaints: readonly Taint[];
}

/** A Node with its NodeClaim, a NodeClaim that has no Node yet, or a Node that is not Karpenter's. */
export interface ClusterNode {
  /** The Node's name, or the NodeClaim's until there is one. */
  readonly name: string;
  /** Absent for a node that Karpenter does not manage. */
  readonly pool: string | undefined;
  readonly claim: ClaimFacts | undefined;
  /** With the instance type, zone and capacity type. */
  readonly labels: Readonly<StringMap>;
  readonly taints: readonly Taint[];
  /** What a pool's limits count. */
  readonly capacity: Amounts;
  readonly allocatable: Amounts;
  /** The most volumes that each CSI driver attaches. */
  readonly volumeLimits: ReadonlyMap<string, number>;
  readonly isReady: boolean;
  /** Karpenter has seen it come up. True for a node that is not Karpenter's. */
  readonly isInitialized: boolean;
  readonly isCordoned: boolean;
  readonly isDeleting: boolean;
  readonly doNotDisrupt: boolean;
}

/** A pod that has not finished. */
export interface ClusterPod {
  /** `NAMESPACE/NAME` */
  readonly id: string;
  /**
   * Shared by all pods with one owner, spec and set of labels; `replicas` counts them. Its `kind` is the owner's:
   * `Deployment`, `DaemonSet`, `Node` for a static pod, `Pod` for one with no owner. Several can have one name.
   */
  readonly workload: Workload;
  /** The workload's labels, with those that differ from pod to pod. */
  readonly labels: Readonly<StringMap>;
  /** Absent while it is pending. */
  readonly node: string | undefined;
  /** Its PersistentVolumeClaims, as keys of `volumes`. */
  readonly claims: readonly string[];
  /** Undefined where it has no Ready condition yet. */
  readonly isReady: boolean | undefined;
  readonly isDeleting: boolean;
  /** Pending, and the scheduler has found no node for it. Only then does Karpenter launch one. */
  readonly isUnschedulable: boolean;
  /** The annotation's value: `true`, or a duration from `started`. */
  readonly doNotDisrupt: string | undefined;
  readonly started: Date | undefined;
}

/** A PersistentVolumeClaim, with what its volume or its StorageClass asks of a node. */
export interface ClusterVolume {
  readonly isBound: boolean;
  /** A node must meet one of these. Empty where any node will do, and undefined where the volume or class was not read. */
  readonly terms: readonly (readonly Requirement[])[] | undefined;
  readonly driver: string | undefined;
  /** It lies on one node's own disk. */
  readonly isLocal: boolean;
}

export interface ClusterBudget extends PodBudget {
  /** As Kubernetes last counted. */
  readonly disruptionsAllowed: number | undefined;
  readonly evictsUnhealthy: boolean;
}

/** A capacity reservation that a class has selected. Karpenter does not publish how many instances it has left. */
export interface ClusterReservation {
  readonly id: string;
  readonly nodeClass: string;
  readonly instanceType: string;
  readonly zone: string;
  readonly type: string;
  readonly isExpiring: boolean;
  /** The cluster's nodes in it. */
  readonly used: number;
  /** How many more it holds, where EC2 was asked. */
  readonly available: number | undefined;
}

export interface ClusterPool extends Located<NodePool> {
  readonly hashes: Readonly<StringMap>;
  readonly conditions: readonly StatusCondition[];
  readonly isDeleting: boolean;
}

/** Without its user data and tags, which may hold secrets. */
export interface ClusterClass extends Located<EC2NodeClass> {
  readonly hashes: Readonly<StringMap>;
  /** The IDs that its selectors match. */
  readonly selected: Readonly<Record<'images' | 'subnets' | 'securityGroups', readonly string[]>>;
  readonly conditions: readonly StatusCondition[];
  /** The zones of its subnets, with their IDs. Undefined until Karpenter has resolved them. */
  readonly zones: ReadonlyMap<string, string | undefined> | undefined;
}

/** Something that Karpenter said of an object. */
export interface ClusterEvent {
  /** `NodeClaim/web-x7k2p`, or `Pod/NAMESPACE/NAME`. */
  readonly object: string;
  readonly reason: string;
  readonly message: string;
  readonly at: Date | undefined;
}

export interface ClusterState {
  /** When it was read. Plain lists do not say. */
  readonly takenAt: Date | undefined;
  readonly region: string | undefined;
  /** The kinds that were not read, such as `PodDisruptionBudget`. */
  readonly unread: readonly string[];
  /** Undefined where neither Nodes nor NodeClaims were read. With only one of them, `unread` names the other. */
  readonly nodes: readonly ClusterNode[] | undefined;
  /** With those of DaemonSets. */
  readonly pods: readonly ClusterPod[] | undefined;
  readonly daemonSets: readonly Workload[] | undefined;
  /** By `NAMESPACE/CLAIM`. */
  readonly volumes: ReadonlyMap<string, ClusterVolume> | undefined;
  readonly budgets: readonly ClusterBudget[] | undefined;
  readonly overlays: readonly Located<KubeObject>[] | undefined;
  readonly reservations: readonly ClusterReservation[] | undefined;
  readonly pools: readonly ClusterPool[] | undefined;
  readonly classes: readonly ClusterClass[] | undefined;
  /** Each namespace's labels. */
  readonly namespaces: ReadonlyMap<string, Readonly<StringMap>> | undefined;
  /** The newest first. */
  readonly events: readonly ClusterEvent[] | undefined;
}

export function conditionOf(
  { conditions }: { readonly conditions?: readonly StatusCondition[] | undefined } = {},
  type: string,
): StatusCondition | undefined {
  return conditions?.find((each) => each.type === type);
}

export function isDrifted({ claim }: ClusterNode): boolean {
  return conditionOf(claim, 'Drifted')?.status === 'True';
}

/** A NodeClaim that has no instance yet costs nothing. */
export function isLaunched({ claim }: ClusterNode): boolean {
  return (conditionOf(claim, 'Launched')?.status ?? 'True') === 'True';
}

/** Whether it needs another node when its own goes. DaemonSets' pods and static pods end with their node. */
export function isReschedulable({ workload: { kind }, isDeleting }: ClusterPod): boolean {
  return kind !== 'DaemonSet' && kind !== 'Node' && (!isDeleting || kind === 'StatefulSet');
}
