// Objects as a cluster's API server gives them.

import { reportTo } from '../../src/base/diagnostics/diagnostic.js';
import { codes } from '../../src/clients/kube/codes.js';
import { ClusterError } from '../../src/clients/kube/transport.js';
import { ClusterInventory } from '../../src/karpenter/cluster/inventory.js';
import { KEPT_KINDS } from '../../src/karpenter/cluster/keep.js';
import { stateOf } from '../../src/karpenter/cluster/state.js';
import type { Json } from '../e2e/rig/kube-client.js';

const truly = (type: string, lastTransitionTime: string) => ({ type, status: 'True', lastTransitionTime });

/** A NodeClaim and its Node: an m5.large that took a minute to come up. */
export function liveNode(
  name: string,
  pool: string,
  { labels = {}, conditions = [], spec = {}, ...metadata }: Json = {},
) {
  const all = {
    'karpenter.sh/nodepool': pool,
    'karpenter.sh/capacity-type': 'on-demand',
    'karpenter.sh/initialized': 'true',
    'karpenter.sh/registered': 'true',
    'karpenter.k8s.aws/instance-family': 'm5',
    'karpenter.k8s.aws/instance-category': 'm',
    'node.kubernetes.io/instance-type': 'm5.large',
    'topology.kubernetes.io/region': 'us-east-1',
    'topology.kubernetes.io/zone': 'us-east-1a',
    'kubernetes.io/arch': 'amd64',
    'kubernetes.io/os': 'linux',
    ...labels,
  };
  const providerID = `aws:///us-east-1a/i-${name}`;
  const sizes = {
    capacity: { cpu: '2', memory: '7577Mi', pods: '29', 'ephemeral-storage': '20Gi' },
    allocatable: { cpu: '1930m', memory: '6903Mi', pods: '29', 'ephemeral-storage': '17Gi' },
  };
  const up = ['Launched', 'Registered', 'Initialized', 'Ready'].map((type) => truly(type, '2026-01-01T00:01:00Z'));
  return [
    {
      apiVersion: 'karpenter.sh/v1',
      kind: 'NodeClaim',
      metadata: { name: `claim-${name}`, labels: all, creationTimestamp: '2026-01-01T00:00:00Z', ...metadata },
      spec,
      status: { nodeName: name, providerID, ...sizes, conditions: [...up, ...conditions] },
    },
    {
      apiVersion: 'v1',
      kind: 'Node',
      metadata: { name, labels: { ...all, 'kubernetes.io/hostname': name }, ...metadata },
      spec: { providerID, taints: spec.taints },
      status: { ...sizes, conditions: [{ type: 'Ready', status: 'True' }] },
    },
  ];
}

/** A pod of the Deployment that its name starts with, in the namespace `shop`. Without a node it is unschedulable. */
export function livePod(name: string, node?: string, { requests = { cpu: '500m' }, metadata, ...spec }: Json = {}) {
  const app = name.replace(/-[^-]*$/, '');
  const ownerReferences = [{ apiVersion: 'apps/v1', kind: 'ReplicaSet', name: `${app}-5d`, controller: true }];
  const refused = { type: 'PodScheduled', status: 'False', reason: 'Unschedulable' };
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name, namespace: 'shop', labels: { app, 'pod-template-hash': '5d' }, ownerReferences, ...metadata },
    spec: { nodeName: node, containers: [{ name: 'app', image: 'app', resources: { requests } }], ...spec },
    status: node
      ? { phase: 'Running', startTime: '2026-01-01T00:02:00Z', conditions: [{ type: 'Ready', status: 'True' }] }
      : { phase: 'Pending', conditions: [refused] },
  };
}

export function liveBudget(app: string, spec: Json, disruptionsAllowed: number, name = app) {
  return {
    apiVersion: 'policy/v1',
    kind: 'PodDisruptionBudget',
    metadata: { name, namespace: 'shop' },
    spec: { selector: { matchLabels: { app } }, ...spec },
    status: { disruptionsAllowed },
  };
}

/** The text of a snapshot in which every kind was read. */
export function snapshotOf(objects: Json[], takenAt = '2026-01-05T12:00:00Z') {
  const snapshot = { format: 1, takenAt, kinds: Object.keys(KEPT_KINDS) };
  return JSON.stringify({ apiVersion: 'v1', kind: 'List', snapshot, items: objects.flat(), podSets: [] });
}

/** The state of a cluster that holds just these objects. The kinds in `unread` were not read. */
export function stateWith(objects: Json[], unread: string[] = []) {
  const inventory = new ClusterInventory();
  for (const kind of Object.keys(KEPT_KINDS)) if (!unread.includes(kind)) inventory.kinds.add(kind);
  for (const object of objects.flat()) inventory.add(object, (path) => ({ path }));
  const problems: Json[] = [];
  const state = stateOf(inventory, reportTo(problems));
  if (problems.length > 0) throw new Error(JSON.stringify(problems));
  return state;
}

/** A client of a cluster that holds these objects, or what a function gives at each look. It refuses the kinds in `forbidden`. */
export function serving(objects: Json[] | (() => Json[]), forbidden: string[] = []): Json {
  return {
    async visit({ kind }: Json, each: (object: Json) => void) {
      if (forbidden.includes(kind)) throw new ClusterError(codes.clusterCredentials, { message: 'Forbidden.' }, 403);
      const all = (Array.isArray(objects) ? objects : objects()).flat();
      for (const object of all) if (object.kind === kind) each(object);
    },
  };
}
