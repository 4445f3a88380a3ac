import type { Report } from '../../base/diagnostics/diagnostic.js';
import { locateUnder, type Located } from '../../base/diagnostics/origin.js';
import { checkShape } from '../../base/shape.js';
import type { ValueMap } from '../../base/tree.js';
import type { ClusterBudget, ClusterClass, ClusterEvent, ClusterNode, ClusterPod } from '../cluster-state.js';
import type { ClusterReservation, ClusterState } from '../cluster-state.js';
import { LABEL } from '../labels.js';
import { readWorkloads, type Workload } from '../pods/workload.js';
import type { EC2NodeClass, KubeObject, NodePool } from '../types.js';
import type { CheckedObject, ClusterInventory } from './inventory.js';
import { KEPT_KINDS } from './keep.js';
import { dateOf, nodesOf } from './nodes.js';
import { clusterShapes } from './shapes.js';
import { volumesOf } from './volumes.js';

const NONE: readonly string[] = [];

function podsOf(source: Located<ValueMap>, report: Report): ClusterPod[] {
  const set = checkShape(source, clusterShapes().podSet, report);
  if (!set) return [];
  const { name, namespace, labels = {} } = set.metadata;
  const workload: Workload = {
    ...{ kind: set.kind, name, namespace, source, labels, ownLabels: labels, selector: undefined },
    ...{ replicas: set.pods.length, isAutoscaled: false, volumes: [{ from: 0, ties: [], isKnown: true }] },
    ...{ spec: set.spec, specPath: ['spec'], locate: locateUnder(source.locate, ['spec']) },
  };
  return set.pods.map((pod) => ({
    id: `${namespace}/${pod.name}`,
    workload,
    labels: pod.labels ? { ...labels, ...pod.labels } : labels,
    node: pod.node,
    claims: pod.claims?.map((claim) => `${namespace}/${claim}`) ?? NONE,
    isReady: pod.ready,
    isDeleting: pod.deleting === true,
    isUnschedulable: pod.unschedulable === true,
    doNotDisrupt: pod.doNotDisrupt,
    started: dateOf(pod.started),
  }));
}

function budgetOf({ metadata, spec, status, source }: CheckedObject<'PodDisruptionBudget'>): ClusterBudget {
  const { unhealthyPodEvictionPolicy, ...rest } = spec;
  return {
    ...{ kind: 'PodDisruptionBudget', name: metadata.name, namespace: metadata.namespace ?? 'default', source },
    ...rest,
    disruptionsAllowed: status?.disruptionsAllowed,
    evictsUnhealthy: unhealthyPodEvictionPolicy === 'AlwaysAllow',
  };
}

/** The object as a manifest would have it. */
function manifestOf<T>({
  source,
  metadata,
  spec,
}: CheckedObject<'NodePool' | 'EC2NodeClass' | 'NodeOverlay'>): Located<T> {
  const { apiVersion, kind } = source.value;
  const { name, labels } = metadata;
  return {
    value: { apiVersion, kind, metadata: { name, ...(labels && { labels }) }, spec } as T,
    locate: source.locate,
  };
}

function classOf(found: CheckedObject<'EC2NodeClass'>): ClusterClass {
  const { conditions = [], subnets, amis, securityGroups } = found.status ?? {};
  const zones = subnets && new Map(subnets.map(({ zone, zoneID }) => [zone, zoneID]));
  const ids = (items: readonly { id: string }[] = []): string[] => [...new Set(items.map(({ id }) => id))];
  const selected = { images: ids(amis), subnets: ids(subnets), securityGroups: ids(securityGroups) };
  return { ...manifestOf<EC2NodeClass>(found), hashes: found.metadata.annotations ?? {}, conditions, zones, selected };
}

function reservationsOf(
  { metadata, status }: CheckedObject<'EC2NodeClass'>,
  nodes: readonly ClusterNode[],
): ClusterReservation[] {
  return (status?.capacityReservations ?? []).map((each) => ({
    ...{ id: each.id, nodeClass: metadata.name, instanceType: each.instanceType, zone: each.availabilityZone },
    type: each.reservationType ?? 'default',
    isExpiring: each.state === 'expiring',
    used: nodes.filter(({ labels }) => labels[LABEL.reservationId] === each.id).length,
    available: each.availableInstanceCount,
  }));
}

function eventOf({ involvedObject, reason = '', message = '', lastTimestamp }: CheckedObject<'Event'>): ClusterEvent {
  const { kind = '', name = '', namespace = 'default' } = involvedObject;
  return {
    object: `${kind}/${kind === 'Pod' ? `${namespace}/` : ''}${name}`,
    reason,
    message,
    at: dateOf(lastTimestamp),
  };
}

/** What an inventory says of the cluster. An object of the wrong shape is reported as an error, and left out. */
export function stateOf(inventory: ClusterInventory, report: Report): ClusterState {
  const nodes = nodesOf(inventory, report);
  const classes = inventory.shaped('EC2NodeClass', report);
  const daemonSets = inventory.of('DaemonSet');
  const namespaces = inventory.shaped('Namespace', report);
  return {
    takenAt: inventory.takenAt,
    region: inventory.cluster?.region ?? nodes?.find(({ labels }) => labels[LABEL.region])?.labels[LABEL.region],
    unread: Object.keys(KEPT_KINDS).filter((kind) => !inventory.kinds.has(kind)),
    nodes,
    pods: inventory.kinds.has('Pod') ? inventory.podSets.flatMap((set) => podsOf(set, report)) : undefined,
    daemonSets: daemonSets && readWorkloads(daemonSets, report).workloads,
    volumes: volumesOf(inventory, report),
    budgets: inventory.shaped('PodDisruptionBudget', report)?.map(budgetOf),
    overlays: inventory.shaped('NodeOverlay', report)?.map(manifestOf<KubeObject>),
    reservations: classes?.flatMap((each) => reservationsOf(each, nodes ?? [])),
    pools: inventory.shaped('NodePool', report)?.map((found) => ({
      ...manifestOf<NodePool>(found),
      hashes: found.metadata.annotations ?? {},
      conditions: found.status?.conditions ?? [],
      isDeleting: found.metadata.deletionTimestamp !== undefined,
    })),
    classes: classes?.map(classOf),
    namespaces: namespaces && new Map(namespaces.map(({ metadata }) => [metadata.name, metadata.labels ?? {}])),
    events: inventory
      .shaped('Event', report)
      ?.map(eventOf)
      .sort((a, b) => Number(b.at ?? 0) - Number(a.at ?? 0)),
  };
}
