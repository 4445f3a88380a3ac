import { RELEASES } from '../compiler/emit/terraform/addresses.js';
import { has } from '../karpenter/features.js';
import { LABEL } from '../karpenter/labels.js';
import { objectId, type KubeObject, type Metadata } from '../karpenter/types.js';
import { hasStatus, type KubeClient } from '../clients/kube/client.js';
import {
  CRDS,
  DEPLOYMENTS,
  NODE_CLAIMS,
  NODE_CLASSES,
  NODE_POOLS,
  type LiveObject,
  type Resource,
} from '../clients/kube/resources.js';
import { ownerOf, releaseId, sameRelease, type ReleaseName } from '../clients/helm/ownership.js';
import { readReleases, type Release } from '../clients/helm/records.js';
import { findPolicies } from './protection/policies.js';
import type { ReleaseKey, Target } from './target.js';

export type LiveClaim = LiveObject<
  { nodeClassRef?: { name?: string; kind?: string } },
  { nodeName?: string; imageID?: string; providerID?: string }
>;

/** A live object, with the way to address it. */
export interface AddressedObject {
  readonly resource: Resource;
  readonly object: LiveObject;
}

/** What the cluster holds of Karpenter, and of the config's other objects. */
export interface Live {
  /** The releases of karpctl's names in any namespace, and any other that owns something below. */
  readonly releases: readonly Release[];
  readonly pools: readonly LiveObject[];
  readonly classes: readonly LiveObject[];
  readonly claims: readonly LiveClaim[];
  /** The Deployments that run a Karpenter controller. */
  readonly controllers: readonly LiveObject[];
  /** What exists of the objects that each release installs, whoever owns it now. */
  readonly existing: Readonly<Record<ReleaseKey, readonly AddressedObject[]>>;
  /** The `apiVersion` and `kind` pairs of the config that the cluster does not serve, as `apiVersion/kind`. */
  readonly unserved: ReadonlySet<string>;
  /** The policies and bindings of `deletionProtection`, whether or not the config has it on. */
  readonly protection: readonly AddressedObject[];
}

const KARPENTER_CRD = /\.karpenter\.(sh|k8s\.aws)$/;
const CAPACITY_BUFFERS = 'capacitybuffers.autoscaling.x-k8s.io';
const NAME_LABEL = 'app.kubernetes.io/name';

/** The kinds that the controller's chart makes. */
const CONTROLLER_KINDS: Readonly<Record<string, readonly string[]>> = {
  v1: ['ServiceAccount', 'Service'],
  'apps/v1': ['Deployment'],
  'policy/v1': ['PodDisruptionBudget'],
  'rbac.authorization.k8s.io/v1': ['ClusterRole', 'ClusterRoleBinding', 'Role', 'RoleBinding'],
  'monitoring.coreos.com/v1': ['ServiceMonitor'],
};

export function crdName({ apiVersion, plural }: Resource): string {
  return `${plural}.${apiVersion.split('/')[0]}`;
}

export function poolOf({ metadata }: LiveClaim): string | undefined {
  return metadata.labels?.[LABEL.nodePool];
}

export function releaseName(key: ReleaseKey, { namespace }: Pick<Target, 'namespace'>): ReleaseName {
  return { name: RELEASES[key].name, namespace };
}

export function findRelease(releases: readonly Release[], name: ReleaseName | undefined): Release | undefined {
  return releases.find((release) => sameRelease(release, name));
}

/** Whether a manifest's entry is this live object. A manifest may leave out the release's own namespace. */
export function isSameObject(entry: { kind: string; metadata: Metadata }, live: LiveObject): boolean {
  const written = entry.metadata.namespace;
  const actual = live.metadata.namespace;
  return objectId(entry) === objectId(live) && (!written || !actual || written === actual);
}

export function readOwnReleases(cluster: KubeClient, { namespace }: Pick<Target, 'namespace'>): Promise<Release[]> {
  const names = Object.values(RELEASES).map(({ name }) => name);
  return readReleases(cluster, names, namespace);
}

/** With its CRD present, a kind that is not served as v1 has objects that we cannot see, and that is an error. */
async function readKind<T>(cluster: KubeClient, resource: Resource): Promise<T[]> {
  return cluster.snapshot<T>(resource).catch(async (error: unknown) => {
    if (hasStatus(error, 404) && !(await cluster.get(CRDS, { name: crdName(resource) }))) return [];
    throw error;
  });
}

export async function readFleet(cluster: KubeClient): Promise<Pick<Live, 'pools' | 'classes' | 'claims'>> {
  const [pools, classes, claims] = await Promise.all([
    readKind<LiveObject>(cluster, NODE_POOLS),
    readKind<LiveObject>(cluster, NODE_CLASSES),
    readKind<LiveClaim>(cluster, NODE_CLAIMS),
  ]);
  return { pools, classes, claims };
}

/** The chart's `nameOverride` changes the name label, and nothing changes the label of the chart itself. */
function isOfControllerChart({ metadata: { labels = {} } }: LiveObject): boolean {
  return labels[NAME_LABEL] === 'karpenter' || /^karpenter-v?\d/.test(labels['helm.sh/chart'] ?? '');
}

export async function readControllers(cluster: KubeClient): Promise<LiveObject[]> {
  return (await cluster.list(DEPLOYMENTS, { labelSelector: NAME_LABEL })).filter(isOfControllerChart);
}

async function findCrds(cluster: KubeClient, { version }: Target): Promise<AddressedObject[]> {
  const inChart = (name: string): boolean =>
    KARPENTER_CRD.test(name) || (name === CAPACITY_BUFFERS && has(version, 'capacityBuffers'));
  const crds = await cluster.list(CRDS, { metadataOnly: true });
  return crds.filter(({ metadata }) => inChart(metadata.name)).map((object) => ({ resource: CRDS, object }));
}

/** The objects of a controller that was installed without Helm, as by `helm template | kubectl apply`. */
async function findControllerObjects(cluster: KubeClient): Promise<AddressedObject[]> {
  const options = { labelSelector: 'app.kubernetes.io/instance=karpenter', metadataOnly: true };
  const found: AddressedObject[] = [];
  for (const [apiVersion, kinds] of Object.entries(CONTROLLER_KINDS)) {
    for (const kind of kinds) {
      const resource = await cluster.resource(apiVersion, kind);
      if (!resource) continue;
      const objects = (await cluster.list(resource, options)).filter(isOfControllerChart);
      found.push(...objects.map((object) => ({ resource, object })));
    }
  }
  return found;
}

/** The objects of a manifest that exist. */
export async function findObjects(
  cluster: KubeClient,
  objects: readonly KubeObject[],
  namespace: string,
): Promise<AddressedObject[]> {
  const found: AddressedObject[] = [];
  for (const { apiVersion, kind, metadata } of objects) {
    const resource = await cluster.resource(apiVersion, kind);
    const object = resource && (await cluster.get(resource, { namespace, ...metadata }));
    if (resource && object) found.push({ resource, object });
  }
  return found;
}

/** The objects of the `resources` release that exist. The pools and classes are already at hand. */
export async function findResources(
  cluster: KubeClient,
  target: Target,
  { pools, classes }: Pick<Live, 'pools' | 'classes'>,
): Promise<AddressedObject[]> {
  const objects = target.objects.map(({ value }) => value);
  const wanted = new Set(objects.map(objectId));
  const extras = objects.filter(({ kind }) => kind !== NODE_POOLS.kind && kind !== NODE_CLASSES.kind);
  return [
    ...classes.map((object) => ({ resource: NODE_CLASSES, object })),
    ...pools.map((object) => ({ resource: NODE_POOLS, object })),
    ...(await findObjects(cluster, extras, target.namespace)),
  ].filter(({ object }) => wanted.has(objectId(object)));
}

async function findUnserved(cluster: KubeClient, { objects, workloads }: Target): Promise<Set<string>> {
  const unserved = new Set<string>();
  for (const { value } of [...objects, ...workloads]) {
    if (!(await cluster.resource(value.apiVersion, value.kind))) unserved.add(`${value.apiVersion}/${value.kind}`);
  }
  return unserved;
}

async function withOwners(
  cluster: KubeClient,
  known: readonly Release[],
  found: readonly AddressedObject[],
): Promise<Release[]> {
  const releases = [...known];
  const asked = new Set<string>();
  for (const { object } of found) {
    const owner = ownerOf(object.metadata);
    if (!owner || findRelease(releases, owner) || asked.has(releaseId(owner))) continue;
    asked.add(releaseId(owner));
    const release = findRelease(await readReleases(cluster, [owner.name], owner.namespace), owner);
    if (release) releases.push(release);
  }
  return releases;
}

/** Reads all that a plan is judged against. `releases` is from `readOwnReleases`. */
export async function readLive(cluster: KubeClient, target: Target, releases: readonly Release[]): Promise<Live> {
  const [fleet, controllers] = await Promise.all([readFleet(cluster), readControllers(cluster)]);
  const installs = (key: ReleaseKey): boolean => target.releases.includes(key);
  const withoutHelm = installs('controller') && !findRelease(releases, releaseName('controller', target));
  const workloads = target.workloads.map(({ value }) => value);
  const existing = {
    crds: installs('crds') ? await findCrds(cluster, target) : [],
    controller: withoutHelm ? await findControllerObjects(cluster) : [],
    provisioner: [],
    resources: await findResources(cluster, target, fleet),
    workloads: await findObjects(cluster, workloads, target.namespace),
  };
  return {
    ...fleet,
    releases: await withOwners(cluster, releases, Object.values(existing).flat()),
    controllers,
    existing,
    unserved: await findUnserved(cluster, target),
    protection: await findPolicies(cluster),
  };
}
