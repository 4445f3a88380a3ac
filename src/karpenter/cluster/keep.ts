// What is kept of a cluster's objects. Only what is named here is read or saved, so no secret, environment value or
// command line can get into a snapshot.

import { getKey, isMap, setKey, type Value, type ValueMap } from '../../base/tree.js';
import { DO_NOT_DISRUPT } from '../cluster-state.js';

/** `true` keeps all of a value. A map keeps its keys, of a map or of each item of a list. `*` stands for the other keys. */
type Mask = boolean | { readonly [key: string]: Mask };

function all(keys: string): Record<string, true> {
  return Object.fromEntries(keys.split(' ').map((key) => [key, true]));
}

const conditions = all('type status reason message lastTransitionTime');
const named = all('name namespace');
const hashes = ['karpenter.sh/nodepool', 'karpenter.k8s.aws/ec2nodeclass'].map(
  (key) => `${key}-hash ${key}-hash-version`,
);
const annotations = all([DO_NOT_DISRUPT, ...hashes].join(' '));
const metadata = { ...named, ...all('labels creationTimestamp deletionTimestamp'), annotations };
const container = { resources: all('requests limits'), restartPolicy: true, ports: all('hostPort hostIP protocol') };
const podSpec = {
  containers: container,
  initContainers: container,
  resources: all('requests limits'),
  ...all('overhead hostNetwork nodeSelector affinity topologySpreadConstraints schedulerName priorityClassName'),
  tolerations: all('key operator value effect'),
  schedulingGates: all('name'),
  resourceClaims: all('name'),
};
const hostPorts = { ...container, ports: all('containerPort hostPort hostIP protocol') };
const templateSpec = { ...podSpec, containers: hostPorts, initContainers: hostPorts };

export interface KeptKind {
  readonly apiVersion: string;
  readonly plural: string;
  readonly mask: Mask;
}

function kind(apiVersion: string, plural: string, mask: Readonly<Record<string, Mask>>): KeptKind {
  return { apiVersion, plural, mask: { apiVersion: true, kind: true, metadata, ...mask } };
}

export const KEPT_KINDS = {
  NodePool: kind('karpenter.sh/v1', 'nodepools', { spec: true, status: { conditions, resources: true } }),
  EC2NodeClass: kind('karpenter.k8s.aws/v1', 'ec2nodeclasses', {
    spec: { '*': true, userData: false, tags: false },
    status: { conditions, ...all('subnets securityGroups amis capacityReservations') },
  }),
  NodeOverlay: kind('karpenter.sh/v1alpha1', 'nodeoverlays', { spec: true, status: { conditions } }),
  NodeClaim: kind('karpenter.sh/v1', 'nodeclaims', {
    spec: all('nodeClassRef taints startupTaints expireAfter terminationGracePeriod'),
    status: { conditions, ...all('nodeName providerID imageID capacity allocatable') },
  }),
  Node: kind('v1', 'nodes', {
    metadata: { ...metadata, annotations: all(DO_NOT_DISRUPT) },
    spec: all('providerID taints unschedulable'),
    status: { conditions: all('type status'), ...all('capacity allocatable') },
  }),
  CSINode: kind('storage.k8s.io/v1', 'csinodes', { metadata: named, spec: { drivers: all('name allocatable') } }),
  Pod: kind('v1', 'pods', {
    metadata: { ...metadata, ownerReferences: all('apiVersion kind name controller') },
    spec: {
      ...podSpec,
      nodeName: true,
      volumes: { name: true, persistentVolumeClaim: all('claimName'), ephemeral: {} },
    },
    status: { conditions: all('type status reason'), ...all('phase startTime') },
  }),
  DaemonSet: kind('apps/v1', 'daemonsets', {
    metadata: named,
    spec: { selector: true, template: { metadata: all('labels'), spec: templateSpec } },
  }),
  PodDisruptionBudget: kind('policy/v1', 'poddisruptionbudgets', {
    metadata: named,
    spec: all('selector minAvailable maxUnavailable unhealthyPodEvictionPolicy'),
    status: all('disruptionsAllowed'),
  }),
  PersistentVolumeClaim: kind('v1', 'persistentvolumeclaims', {
    metadata: named,
    spec: all('volumeName storageClassName'),
  }),
  PersistentVolume: kind('v1', 'persistentvolumes', {
    metadata: named,
    spec: { nodeAffinity: true, csi: all('driver'), awsElasticBlockStore: {}, local: {}, hostPath: {} },
  }),
  StorageClass: kind('storage.k8s.io/v1', 'storageclasses', {
    metadata: { ...named, annotations: all('storageclass.kubernetes.io/is-default-class') },
    ...all('provisioner allowedTopologies volumeBindingMode'),
  }),
  Namespace: kind('v1', 'namespaces', { metadata: all('name labels') }),
  /** Only Karpenter's own. */
  Event: kind('v1', 'events', {
    metadata: named,
    involvedObject: all('kind name namespace'),
    source: all('component'),
    ...all('reason message lastTimestamp'),
  }),
  /** Only those of Karpenter's controller and of the provisioner. */
  Deployment: kind('apps/v1', 'deployments', {
    metadata: all('name namespace labels'),
    spec: { replicas: true, template: { spec: { containers: all('image') } } },
    status: { conditions, availableReplicas: true },
  }),
} as const;

export type KeptKindName = keyof typeof KEPT_KINDS;

function masked(value: Value, mask: Mask): Value {
  if (typeof mask === 'boolean') return value;
  if (Array.isArray(value)) return value.map((item) => (Array.isArray(item) ? null : masked(item, mask)));
  if (!isMap(value)) return value;
  const kept: ValueMap = {};
  for (const key of mask['*'] ? Object.keys(value) : Object.keys(mask)) {
    const inner = getKey(mask, key) ?? true;
    const item = getKey(value, key);
    if (inner !== false && item !== undefined && item !== null) setKey(kept, key, masked(item, inner));
  }
  return kept;
}

/** Which of the kept kinds an object is, if any. */
export function keptKindOf({ apiVersion, kind: name }: ValueMap): KeptKindName | undefined {
  const known = typeof name === 'string' ? getKey<KeptKind>(KEPT_KINDS, name) : undefined;
  return known && known.apiVersion === apiVersion ? (name as KeptKindName) : undefined;
}

export function kept(object: ValueMap, name: KeptKindName): ValueMap {
  return masked(object, KEPT_KINDS[name].mask) as ValueMap;
}
