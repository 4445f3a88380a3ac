// From a cluster's state to the start of a simulation.

import { isDeepStrictEqual } from 'node:util';
import { cached } from '../../base/cached.js';
import { byText, getKey } from '../../base/tree.js';
import { demandOf, type Demand } from '../../catalog/demand.js';
import { regionOfZone } from '../../catalog/regions.js';
import {
  isReschedulable,
  type ClusterNode,
  type ClusterPod,
  type ClusterState,
} from '../../karpenter/cluster-state.js';
import { HOSTNAME_LABEL, LABEL } from '../../karpenter/labels.js';
import type { Amounts } from '../../karpenter/pods/requests.js';
import { selectorKeys } from '../../karpenter/pods/selector.js';
import type { VolumeTie } from '../../karpenter/pods/volumes.js';
import { PER_POD_LABELS, type Workload } from '../../karpenter/pods/workload.js';
import { labelRequirements, requirementsOf } from '../../karpenter/requirements.js';
import type { NodePool, Taint } from '../../karpenter/types.js';
import { SimulatedCluster } from './cluster.js';
import type { SimulatedConfig } from './input.js';
import { daemonsOn, totalRequests } from './launch.js';
import type { RunningNode, NodeShape } from './nodes.js';
import { qualifiedName, queueOf, type Pod, type Queued, type Replica } from './pod.js';
import type { Reservation, Selected } from './pool.js';
import { termsOf } from './terms.js';
import { zonesOf } from './zones.js';

export interface Start {
  readonly cluster: SimulatedCluster;
  readonly zones: readonly string[];
  readonly byName: ReadonlyMap<string, RunningNode>;
  /** The nodes that are already going. */
  readonly deleting: readonly RunningNode[];
  readonly pending: readonly Replica[];
  /** The pods that may need a node, each with the cluster's own, where it is one of those. */
  readonly movable: ReadonlyMap<Replica, ClusterPod | undefined>;
}

/** The taints that Karpenter expects a new node to lose. */
const PASSING_TAINTS =
  /^(node\.kubernetes\.io\/(not-ready|unreachable)|node\.cloudprovider\.kubernetes\.io\/uninitialized|karpenter\.sh\/unregistered|readiness\.k8s\.io\/.*)$/;

function lastingTaints({ taints, isInitialized, claim }: ClusterNode): readonly Taint[] {
  if (isInitialized) return taints;
  return taints.filter(
    ({ key, effect }) =>
      !PASSING_TAINTS.test(key) && !claim?.startupTaints.some((each) => each.key === key && each.effect === effect),
  );
}

/** Gives pods that are alike the same object. */
function kindsOf({ pods = [], nodes = [], volumes }: ClusterState): (pod: ClusterPod, moves: boolean) => Pod {
  const workloads = new Set(pods.map(({ workload }) => workload));
  const selected = new Set([...workloads].flatMap(termsOf).flatMap(({ selector }) => selectorKeys(selector)));
  const telling = PER_POD_LABELS.filter((key) => selected.has(key));
  const hostnames = new Map(nodes.map(({ name, labels }) => [name, getKey(labels, HOSTNAME_LABEL) ?? name]));
  const known = new Map<Workload, { demand: Demand; kinds: Map<string, Pod> }>();
  return ({ workload, labels, claims, node }, moves) => {
    const { demand, kinds } = cached(known, workload, () => ({
      demand: demandOf(workload.spec),
      kinds: new Map<string, Pod>(),
    }));
    const attachments = new Map<string, number>();
    const ties: VolumeTie[] = [];
    for (const claim of claims) {
      const { driver, terms: given = [], isLocal } = volumes?.get(claim) ?? {};
      const host = isLocal && node !== undefined ? hostnames.get(node) : undefined;
      const terms = host === undefined ? given : [labelRequirements({ [HOSTNAME_LABEL]: host })];
      if (driver !== undefined) attachments.set(driver, (attachments.get(driver) ?? 0) + 1);
      if (moves && terms.length > 0) ties.push({ claim: claim.replace(/.*\//, ''), terms: terms.map(requirementsOf) });
    }
    const isPlain = claims.length + telling.length === 0;
    const id = isPlain
      ? ''
      : JSON.stringify([telling.map((key) => getKey(labels, key)), [...attachments], ties.map(({ claim }) => claim)]);
    return cached(kinds, id, () => ({
      ...demand,
      volumes: ties,
      workload,
      name: qualifiedName(workload),
      labels,
      attachments,
    }));
  };
}

function selectionsOf(lowered: SimulatedConfig, state: ClusterState): (pool: NodePool) => Partial<Selected> {
  const reservations = new Map<string, Reservation>();
  return (pool) => {
    const { name } = pool.spec.template.spec.nodeClassRef;
    const live = state.classes?.find(({ value }) => value.metadata.name === name);
    const { spec } = lowered.launch.settingsOf(pool);
    // What a selector matches is known only while it stays as it is. A class that was not given stays.
    const stays = (field: 'subnetSelectorTerms' | 'capacityReservationSelectorTerms'): boolean =>
      live !== undefined && (!spec.subnetSelectorTerms || isDeepStrictEqual(spec[field], live.value.spec[field]));
    const own = (state.reservations ?? []).filter(({ nodeClass, isExpiring }) => nodeClass === name && !isExpiring);
    const zones = stays('subnetSelectorTerms') && live?.zones?.size ? live.zones : undefined;
    // Without a count, a reservation is taken for full, unless the pool has nothing else to launch in.
    const isOnlyReserved = pool.spec.template.spec.requirements.some(
      ({ key, operator, values }) => key === LABEL.capacityType && operator === 'In' && values?.join() === 'reserved',
    );
    return {
      ...(zones && { zones: [...zones.keys()].sort(byText), zoneIds: zones }),
      ...(state.reservations &&
        stays('capacityReservationSelectorTerms') && {
          reservations: own.map(({ id, instanceType, zone, type, used, available }) =>
            cached(reservations, id, () => ({
              id,
              instanceType,
              zone,
              type,
              available: used + (available ?? (isOnlyReserved ? Infinity : 0)),
            })),
          ),
        }),
    };
  };
}

function clusterZones(lowered: SimulatedConfig, { classes = [], nodes = [] }: ClusterState): string[] {
  const ofClasses = classes.flatMap(({ zones }) => [...(zones?.keys() ?? [])]);
  const ofNodes = nodes.flatMap(({ labels }) => getKey(labels, LABEL.zone) ?? []);
  if (ofClasses.length > 0) return [...new Set([...ofClasses, ...(lowered.config.zones ?? [])])].sort(byText);
  const region = lowered.config.region ?? regionOfZone(ofNodes[0] ?? '');
  const assumed = zonesOf(
    { ...lowered, config: { ...lowered.config, ...(region && { region }) } },
    [],
    () => undefined,
  );
  return [...new Set([...ofNodes, ...assumed])].sort(byText);
}

/** The cluster's overlays stay, unless the config has its own of the same name. */
function withOverlays(lowered: SimulatedConfig, { overlays = [] }: ClusterState): SimulatedConfig {
  const { launch } = lowered;
  const all = new Map(
    [...overlays.map(({ value }) => value), ...launch.overlays].map((each) => [each.metadata.name, each]),
  );
  return launch.readsOverlays ? { ...lowered, launch: { ...launch, overlays: [...all.values()] } } : lowered;
}

/** Karpenter keeps room for the DaemonSets whose pods a node still lacks. */
function roomOf({ allocatable }: ClusterNode, expected: Amounts, pods: readonly Replica[]): Amounts {
  const present = totalRequests(pods.map(({ pod }) => pod).filter(({ workload }) => workload.kind === 'DaemonSet'));
  const missing = (name: string): number => Math.max(0, (expected.get(name) ?? 0) - (present.get(name) ?? 0));
  return new Map([...allocatable].map(([name, amount]) => [name, amount - missing(name)]));
}

/** `added` are pods that the cluster does not have yet, with DaemonSets among them. */
export function startFrom(
  lowered: SimulatedConfig,
  state: ClusterState,
  going: ReadonlySet<string>,
  added: readonly Queued[] = [],
): Start {
  const nodes = (state.nodes ?? []).toSorted(
    (a, b) => Number(b.isInitialized) - Number(a.isInitialized) || byText(a.name, b.name),
  );
  const leaving = new Set([...going, ...nodes.filter(({ isDeleting }) => isDeleting).map(({ name }) => name)]);
  const kindOf = kindsOf(state);
  const movable = new Map<Replica, ClusterPod | undefined>();
  const byNode = new Map<string | undefined, Replica[]>();
  const kinds = new Set<Pod>();
  for (const pod of state.pods ?? []) {
    const moves = isReschedulable(pod) && (pod.node === undefined ? pod.isUnschedulable : leaving.has(pod.node));
    if (pod.node === undefined && !moves) continue;
    const replica = { pod: kindOf(pod, moves), name: pod.id };
    if (moves) movable.set(replica, pod);
    kinds.add(replica.pod);
    cached(byNode, pod.node, () => []).push(replica);
  }
  const isDaemon = ({ pod }: Queued): boolean => pod.workload.kind === 'DaemonSet';
  const fresh = added.filter((each) => !isDaemon(each)).flatMap(({ replicas }) => replicas);
  for (const replica of fresh) movable.set(replica, undefined);
  const moving = new Set([...movable.keys()].map(({ pod }) => pod));
  const daemons = [...queueOf(state.daemonSets ?? []), ...added.filter(isDaemon)].map(({ pod }) => pod);
  const zones = clusterZones(lowered, state);
  const cluster = new SimulatedCluster(withOverlays(lowered, state), {
    ...{ zones, daemons, moving, namespaces: state.namespaces, infix: '-new-' },
    staying: [...kinds].filter((pod) => !moving.has(pod)),
    selectedBy: selectionsOf(lowered, state),
  });

  const byName = new Map<string, RunningNode>();
  const expected = new Map<NodeShape, Amounts>();
  for (const node of nodes) {
    const { name, labels, isCordoned, isReady, isInitialized } = node;
    const pods = byNode.get(name) ?? [];
    const taints = lastingTaints(node);
    const shape = cluster.nodes.shapeOf({ labels, taints });
    const room = roomOf(
      node,
      cached(expected, shape, () => totalRequests(daemonsOn(shape, daemons))),
      pods,
    );
    const isClosed = isCordoned || (isInitialized && !isReady);
    const running = cluster.nodes.add({ ...node, taints, room, ports: [], isClosed }, shape);
    byName.set(name, running);
    cluster.charge(running, 1);
    cluster.occupy(running, 1);
    for (const replica of pods) cluster.bind(replica, running);
  }
  const deleting = nodes.flatMap(({ name, isDeleting }) => (isDeleting ? (byName.get(name) ?? []) : []));
  return { cluster, zones, byName, deleting, movable, pending: [...(byNode.get(undefined) ?? []), ...fresh] };
}
