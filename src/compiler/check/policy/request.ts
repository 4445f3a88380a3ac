// The request that the API server's admission sees when an object is created or updated.

import { getPath, isMap, withPath, type ValueMap } from '../../../base/tree.js';
import { AUTO_MODE_GROUP, AUTO_MODE_KIND } from '../../../karpenter/auto-mode.js';
import { isKind, KINDS } from '../../../karpenter/schema/kinds.js';
import { DEFAULT_NAMESPACE } from '../../config/terraform-settings.js';
import { CHART_NAME } from '../../lower/objects/build.js';
import { Offline, toCel, type Traced } from './cel/values.js';

export const OPERATIONS = ['CREATE', 'UPDATE'] as const;
export type Operation = (typeof OPERATIONS)[number];

export interface ApiResource {
  readonly group: string;
  readonly version: string;
  readonly kind: string;
  readonly resource: string;
  readonly isNamespaced: boolean;
}

function resourceOf(apiVersion: string, kind: string): ApiResource {
  const [group = '', version = ''] = apiVersion.split('/');
  const resource = kind.toLowerCase() + (kind.endsWith('s') ? 'es' : 's');
  return { group, version, kind, resource, isNamespaced: isKind(kind) && KINDS[kind].namespaced === true };
}

/** The kinds that policies are evaluated on. karpctl knows the defaults of no other. */
export const RESOURCES: readonly ApiResource[] = [
  ...Object.entries(KINDS).map(([kind, { apiVersion }]) => resourceOf(apiVersion, kind)),
  resourceOf(`${AUTO_MODE_GROUP}/v1`, AUTO_MODE_KIND),
];

export interface AdmissionRequest extends ApiResource {
  readonly operation: Operation;
  readonly object: ValueMap;
  /** The variables that Kubernetes gives every expression. */
  readonly variables: ReadonlyMap<string, Traced>;
}

function offline(prefix: string, ...keys: string[]): Record<string, Offline> {
  return Object.fromEntries(keys.map((key) => [key, new Offline(`${prefix}.${key}`)]));
}

/** The server sets some metadata itself, drops what is empty, and takes no status from the request. */
function admitted({ status: _, metadata, ...rest }: ValueMap, operation: Operation): object {
  const isEmpty = (value: unknown): boolean => typeof value === 'object' && Object.keys(value ?? {}).length === 0;
  const written = Object.entries(isMap(metadata) ? metadata : {}).filter(([, value]) => !isEmpty(value));
  const own = ['uid', 'creationTimestamp', 'managedFields'];
  const isNew = operation === 'CREATE';
  const added = isNew
    ? { ...offline('object.metadata', ...own), generation: 1 }
    : offline('object.metadata', ...own, 'generation', 'resourceVersion', 'finalizers');
  return {
    ...rest,
    metadata: { ...Object.fromEntries(written), ...added },
    ...(!isNew && offline('object', 'status')),
  };
}

/** Helm marks each object that it installs. */
export function asHelmSends(object: ValueMap, namespace = DEFAULT_NAMESPACE): ValueMap {
  const labelled = withPath(object, ['metadata', 'labels', 'app.kubernetes.io/managed-by'], 'Helm');
  const named = withPath(labelled, ['metadata', 'annotations', 'meta.helm.sh/release-name'], CHART_NAME);
  return withPath(named, ['metadata', 'annotations', 'meta.helm.sh/release-namespace'], namespace);
}

/** `object` has its defaults already. An update finds an object of the same name, whose content is not known. */
export function requestFor(object: ValueMap, target: ApiResource, operation: Operation): AdmissionRequest {
  const { group, version, kind, resource, isNamespaced } = target;
  const name = getPath(object, ['metadata', 'name']) ?? new Offline('the generated name');
  const namespace = getPath(object, ['metadata', 'namespace']) ?? new Offline('request.namespace');
  const request = {
    kind: { group, version, kind },
    requestKind: { group, version, kind },
    resource: { group, version, resource },
    requestResource: { group, version, resource },
    name,
    operation,
    ...(isNamespaced && { namespace }),
    ...offline('request', 'uid', 'userInfo', 'dryRun', 'options'),
  };
  const old = { apiVersion: object.apiVersion, kind, ...offline('oldObject', 'metadata', 'spec', 'status') };
  const variables = new Map<string, Traced>([
    ['object', { value: toCel(admitted(object, operation), []) }],
    ['oldObject', { value: operation === 'CREATE' ? null : toCel(old) }],
    ['request', { value: toCel(request) }],
    ['namespaceObject', { value: isNamespaced ? new Offline('namespaceObject') : null }],
    ['authorizer', { value: new Offline('authorizer') }],
  ]);
  return { ...target, operation, object, variables };
}

export const REQUEST_NAMES = ['object', 'oldObject', 'request', 'namespaceObject', 'authorizer'];
