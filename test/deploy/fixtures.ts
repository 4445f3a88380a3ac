import { ownershipMarks } from '../../src/clients/helm/ownership.js';
import type { Release } from '../../src/clients/helm/records.js';
import { CRDS, NODE_CLASSES, NODE_POOLS, type LiveObject } from '../../src/clients/kube/resources.js';
import type { Live } from '../../src/deploy/live.js';
import { NO_GROUPS } from '../../src/deploy/plan/custody.js';
import type { Proposal } from '../../src/deploy/plan/propose.js';
import type { ReleaseChange } from '../../src/deploy/plan/releases.js';
import type { ReleaseKey, Target } from '../../src/deploy/target.js';
import { RELEASES } from '../../src/compiler/emit/terraform/addresses.js';
import { objectId, type KubeObject } from '../../src/karpenter/types.js';
import { karpenterVersion } from '../../src/karpenter/version.js';
import { withPath, type Value } from '../../src/base/tree.js';

export const NAMESPACE = 'kube-system';

export function pool(name = 'web'): KubeObject {
  const nodeClassRef = { group: 'karpenter.k8s.aws', kind: 'EC2NodeClass', name: 'default' };
  const spec = { limits: { cpu: 10 }, template: { spec: { nodeClassRef, requirements: [] } } };
  return { apiVersion: 'karpenter.sh/v1', kind: 'NodePool', metadata: { name }, spec };
}

export const NODE_CLASS: KubeObject = {
  apiVersion: 'karpenter.k8s.aws/v1',
  kind: 'EC2NodeClass',
  metadata: { name: 'default' },
  spec: {
    role: 'nodes',
    amiSelectorTerms: [{ alias: 'al2023@latest' }],
    subnetSelectorTerms: [{ tags: { tier: 'a' } }],
    securityGroupSelectorTerms: [{ name: 'nodes' }],
  },
};

export const POOL_CRD: KubeObject = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: 'nodepools.karpenter.sh' },
};

export const edited = (object: KubeObject, path: string, value: Value | undefined) =>
  withPath(object, path.split('.'), value);

export function owned(object: KubeObject, name: string = RELEASES.resources.name, namespace = NAMESPACE): KubeObject {
  const { labels, annotations } = ownershipMarks({ name, namespace });
  const { metadata } = object;
  return { ...object, metadata: { ...metadata, labels, annotations: { ...metadata.annotations, ...annotations } } };
}

export function claim(name: string, nodePool = 'web', status = {}) {
  const metadata = { name, labels: { 'karpenter.sh/nodepool': nodePool } };
  const spec = { nodeClassRef: { name: 'default' } };
  return { apiVersion: 'karpenter.sh/v1', kind: 'NodeClaim', metadata, spec, status: { imageID: 'ami-1', ...status } };
}

export function release(name: string, objects: KubeObject[], more: Partial<Release> = {}): Release {
  const chart = { name, version: '1.14.1' };
  const history = { revision: 1, status: 'deployed', everDeployed: true, values: [] };
  return { name, namespace: NAMESPACE, chart, deployed: objects, last: objects, ...history, ...more };
}

export function target(objects: KubeObject[], more: Partial<Target> = {}): Target {
  return {
    cluster: 'demo',
    region: 'eu-west-1',
    namespace: NAMESPACE,
    kubeconfig: undefined,
    context: undefined,
    version: karpenterVersion(),
    controllerValues: {},
    imageTag: undefined,
    releases: ['crds', 'controller', 'resources'],
    objects: objects.map((value) => ({ value, locate: () => ({}) })),
    workloads: [],
    placementGroups: [],
    secrets: {},
    image: undefined,
    ...more,
  };
}

export function live(objects: KubeObject[], { objects: wanted }: Target, more: Partial<Live> = {}): Live {
  const of = (kind: string) => objects.filter((object) => object.kind === kind) as LiveObject[];
  const found = (resource: typeof CRDS) => of(resource.kind).map((object) => ({ resource, object }));
  const ids = wanted.map(({ value }) => objectId(value));
  const resources = [...found(NODE_CLASSES), ...found(NODE_POOLS)].filter(({ object }) =>
    ids.includes(objectId(object)),
  );
  return {
    pools: of('NodePool'),
    classes: of('EC2NodeClass'),
    claims: [claim('a'), claim('b')],
    releases: [],
    controllers: [],
    existing: { crds: found(CRDS), controller: [], provisioner: [], resources, workloads: [] },
    unserved: new Set(),
    protection: [],
    ...more,
  };
}

/** What Terraform does to a release that it found at revision 1, or did not find where it creates it. */
export function change(key: ReleaseKey, action: ReleaseChange['action'], more: Partial<ReleaseChange> = {}) {
  const from = action === 'create' ? undefined : { name: RELEASES[key].name, namespace: NAMESPACE, revision: 1 };
  return { [key]: { action, imported: false, from, ...more } };
}

export function proposal(more: Partial<Proposal> = {}): Proposal {
  const nothing = {
    changes: [],
    releases: {},
    alterations: [],
    accessLosses: [],
    puts: [],
    stillNamed: [],
    creations: [],
    unconfirmed: [],
    files: {},
    revisions: {},
    image: undefined,
  };
  return { clusterArn: 'arn', hasChanges: true, groups: NO_GROUPS, ...nothing, ...more };
}
