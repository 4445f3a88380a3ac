// A cluster of ten pools, with 30 pods on each node, and an edit that drifts every node.

import { ClusterInventory } from '../../src/karpenter/cluster/inventory.js';
import { KEPT_KINDS } from '../../src/karpenter/cluster/keep.js';
import { snapshotText } from '../../src/sources/snapshot.js';
import { nodeClass, nodePool, requirement } from '../controller/suites/objects.js';
import type { Json } from '../e2e/rig/kube-client.js';
import { liveBudget, liveNode, livePod } from '../support/cluster.js';

const POOLS = 10;
const DAEMONS = 3;
const APPS_ON_A_NODE = 27;
/** A Deployment has a pod on each of this many nodes. */
const REPLICAS = 25;
const ZONE = 'topology.kubernetes.io/zone';
const SIZES = {
  capacity: { cpu: '16', memory: '60620Mi', pods: '234', 'ephemeral-storage': '20Gi' },
  allocatable: { cpu: '15890m', memory: '57691Mi', pods: '234', 'ephemeral-storage': '17Gi' },
};

function fleet(release: number) {
  const pools = Array.from({ length: POOLS }, (_, index) =>
    nodePool(`pool-${index}`, {
      'template.spec.nodeClassRef.name': 'nodes',
      'template.metadata': { labels: { team: `team-${index}` }, annotations: { release: String(release) } },
      'template.spec.requirements': [
        requirement('karpenter.k8s.aws/instance-category', 'In', 'c', 'm', 'r'),
        requirement('karpenter.sh/capacity-type', 'In', 'on-demand'),
      ],
      'disruption.budgets': [{ nodes: '10%' }],
    }),
  );
  return [nodeClass('nodes'), ...pools];
}

export function clusterConfig(release: number) {
  return JSON.stringify({ apiVersion: 'v1', kind: 'List', items: fleet(release) });
}

/** Of each 27 Deployments, three spread over zones, three keep their pods on separate nodes, and one has a volume. */
function rules(app: string, slot: number, pod: string): Json {
  const labelSelector = { matchLabels: { app } };
  if (slot % 9 === 1) {
    return {
      topologySpreadConstraints: [{ labelSelector, topologyKey: ZONE, maxSkew: 1, whenUnsatisfiable: 'DoNotSchedule' }],
    };
  }
  const apart = [{ labelSelector, topologyKey: 'kubernetes.io/hostname' }];
  if (slot % 9 === 2)
    return { affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: apart } } };
  return slot === 0 ? { volumes: [{ name: 'data', persistentVolumeClaim: { claimName: pod } }] } : {};
}

function volume(name: string, zone: string) {
  const nodeAffinity = { required: { nodeSelectorTerms: [{ matchExpressions: [requirement(ZONE, 'In', zone)] }] } };
  return [
    {
      apiVersion: 'v1',
      kind: 'PersistentVolumeClaim',
      metadata: { name, namespace: 'shop' },
      spec: { volumeName: name },
    },
    {
      apiVersion: 'v1',
      kind: 'PersistentVolume',
      metadata: { name },
      spec: { nodeAffinity, csi: { driver: 'ebs.csi.aws.com' } },
    },
  ];
}

function* objectsOf(nodes: number): Generator<Json> {
  yield* fleet(1);
  const daemons = Array.from({ length: DAEMONS }, (_, index) => `daemon${index}`);
  const requests = { cpu: '50m', memory: '64Mi' };
  for (const name of daemons) {
    const template = { spec: livePod('', undefined, { requests }).spec };
    yield { apiVersion: 'apps/v1', kind: 'DaemonSet', metadata: { name, namespace: 'shop' }, spec: { template } };
  }
  for (let index = 0; index < nodes; index++) {
    const [node, group, zone] = [`node-${index}`, Math.floor(index / REPLICAS), `us-east-1${'abc'[index % 3]}`];
    const team = `team-${group % POOLS}`;
    const labels = { team, [ZONE]: zone, 'node.kubernetes.io/instance-type': 'm5.4xlarge' };
    for (const object of liveNode(node, `pool-${group % POOLS}`, { labels }))
      yield { ...object, status: { ...object.status, ...SIZES } };
    for (const name of daemons) {
      const metadata = { ownerReferences: [{ apiVersion: 'apps/v1', kind: 'DaemonSet', name }] };
      yield livePod(`${name}-${index}`, node, { requests, metadata });
    }
    for (let slot = 0; slot < APPS_ON_A_NODE; slot++) {
      const app = `app${group}x${slot}`;
      const pod = `${app}-${index}`;
      const own = { cpu: `${250 + 50 * ((slot + group) % 12)}m`, memory: `${512 + 256 * (slot % 8)}Mi` };
      yield livePod(pod, node, { requests: own, nodeSelector: { team }, ...rules(app, slot, pod) });
      if (slot === 0) yield* volume(pod, zone);
      if (index % REPLICAS === 0 && slot % 3 === 0) yield liveBudget(app, { maxUnavailable: 1 }, 1);
    }
  }
}

/** As `karpctl snapshot` saves it. */
export function clusterSnapshot(nodes: number) {
  const inventory = new ClusterInventory();
  for (const kind of Object.keys(KEPT_KINDS)) inventory.kinds.add(kind);
  for (const object of objectsOf(nodes)) inventory.add(object, () => ({}));
  return snapshotText(inventory);
}
