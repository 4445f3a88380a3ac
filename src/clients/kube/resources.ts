import type { KubeObject, Metadata } from '../../karpenter/types.js';
import type { ValueMap } from '../../base/tree.js';

/** A kind of object, as the API server's paths name it. */
export interface Resource {
  readonly apiVersion: string;
  readonly kind: string;
  readonly plural: string;
  readonly namespaced: boolean;
}

function resource(apiVersion: string, kind: string, plural: string, scope?: 'namespaced'): Resource {
  return { apiVersion, kind, plural, namespaced: scope === 'namespaced' };
}

export const NODE_POOLS = resource('karpenter.sh/v1', 'NodePool', 'nodepools');
export const NODE_CLAIMS = resource('karpenter.sh/v1', 'NodeClaim', 'nodeclaims');
export const NODE_CLASSES = resource('karpenter.k8s.aws/v1', 'EC2NodeClass', 'ec2nodeclasses');
export const CRDS = resource('apiextensions.k8s.io/v1', 'CustomResourceDefinition', 'customresourcedefinitions');
const ADMISSION = 'admissionregistration.k8s.io/v1';
export const ADMISSION_POLICIES = resource(ADMISSION, 'ValidatingAdmissionPolicy', 'validatingadmissionpolicies');
export const ADMISSION_BINDINGS = resource(
  ADMISSION,
  'ValidatingAdmissionPolicyBinding',
  'validatingadmissionpolicybindings',
);
export const CONFIG_MAPS = resource('v1', 'ConfigMap', 'configmaps', 'namespaced');
export const DAEMON_SETS = resource('apps/v1', 'DaemonSet', 'daemonsets', 'namespaced');
export const DEPLOYMENTS = resource('apps/v1', 'Deployment', 'deployments', 'namespaced');
export const DISRUPTION_BUDGETS = resource('policy/v1', 'PodDisruptionBudget', 'poddisruptionbudgets', 'namespaced');
export const ENDPOINT_SLICES = resource('discovery.k8s.io/v1', 'EndpointSlice', 'endpointslices', 'namespaced');
export const EVENTS = resource('v1', 'Event', 'events', 'namespaced');
export const NODES = resource('v1', 'Node', 'nodes');
export const PODS = resource('v1', 'Pod', 'pods', 'namespaced');
export const SECRETS = resource('v1', 'Secret', 'secrets', 'namespaced');
export const SERVICE_ACCOUNTS = resource('v1', 'ServiceAccount', 'serviceaccounts', 'namespaced');

/** What the API server adds to an object's metadata. */
export type LiveMetadata = Metadata & {
  uid?: string;
  resourceVersion?: string;
  generation?: number;
  creationTimestamp?: string;
  deletionTimestamp?: string;
  finalizers?: string[];
};

export type Condition = {
  type: string;
  status: string;
  reason?: string;
  message?: string;
  observedGeneration?: number;
};

/** An object as the API server returns it. */
export type LiveObject<Spec = ValueMap, Status = ValueMap> = {
  apiVersion: string;
  kind: string;
  metadata: LiveMetadata;
  spec?: Spec;
  status?: Status & { conditions?: Condition[] };
};

export function asManifest({ apiVersion, kind, metadata, spec = {} }: LiveObject): KubeObject {
  return { apiVersion, kind, metadata, spec };
}

/** Names one object of a kind. */
export interface Name {
  readonly name: string;
  readonly namespace?: string | undefined;
}

export function apiPath(apiVersion: string): string {
  return apiVersion.includes('/') ? `/apis/${apiVersion}` : `/api/${apiVersion}`;
}

/** The path of a kind's objects. Without a namespace it covers all of them. */
export function collectionPath({ apiVersion, plural, namespaced }: Resource, namespace?: string): string {
  const scope = namespaced && namespace !== undefined ? `/namespaces/${encodeURIComponent(namespace)}` : '';
  return `${apiPath(apiVersion)}${scope}/${plural}`;
}

export function objectPath(kind: Resource, { name, namespace }: Name): string {
  return `${collectionPath(kind, namespace)}/${encodeURIComponent(name)}`;
}

export function condition(object: { status?: { conditions?: Condition[] } }, type: string): Condition | undefined {
  return object.status?.conditions?.find((each) => each.type === type);
}
