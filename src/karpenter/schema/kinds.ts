import type { MinorFeature } from '../features.js';
import { NODE_CLASS_API, NODE_POOL_API } from '../types.js';
import { anyText, object } from './build.js';
import { metadata } from './metadata.js';
import { nodeClassSpec } from './node-class.js';
import { nodePoolSpec } from './node-pool.js';
import { capacityBufferSpec, nodeClaimSpec, nodeOverlaySpec } from './other-kinds.js';
import type { Schema } from './schema.js';
import * as statuses from './status.js';
import { forMinor } from './versions.js';

export type Kind = 'NodePool' | 'EC2NodeClass' | 'NodeClaim' | 'NodeOverlay' | 'CapacityBuffer';

interface Definition {
  readonly apiVersion: string;
  readonly since: MinorFeature;
  readonly spec: Schema;
  readonly status: Schema;
  readonly namespaced?: boolean;
  readonly specIsOptional?: boolean;
}

export const KINDS: Readonly<Record<Kind, Definition>> = {
  NodePool: { apiVersion: NODE_POOL_API, since: 'v1', spec: nodePoolSpec, status: statuses.nodePoolStatus },
  EC2NodeClass: {
    apiVersion: NODE_CLASS_API,
    since: 'v1',
    spec: nodeClassSpec,
    status: statuses.nodeClassStatus,
    specIsOptional: true,
  },
  NodeClaim: { apiVersion: NODE_POOL_API, since: 'v1', spec: nodeClaimSpec, status: statuses.nodeClaimStatus },
  NodeOverlay: {
    apiVersion: 'karpenter.sh/v1alpha1',
    since: 'nodeOverlays',
    spec: nodeOverlaySpec,
    status: statuses.nodeOverlayStatus,
  },
  CapacityBuffer: {
    apiVersion: 'autoscaling.x-k8s.io/v1beta1',
    since: 'capacityBuffers',
    spec: capacityBufferSpec,
    status: statuses.capacityBufferStatus,
    namespaced: true,
  },
};

export function isKind(name: unknown): name is Kind {
  return typeof name === 'string' && Object.hasOwn(KINDS, name);
}

const schemas = new Map<string, { whole: Schema; spec: Schema }>();

function schemasOf(kind: Kind, minor: number): { whole: Schema; spec: Schema } {
  const key = `${kind} ${minor}`;
  let found = schemas.get(key);
  if (!found) {
    const definition = KINDS[kind];
    const spec = forMinor(definition.spec, minor);
    const fields = {
      apiVersion: anyText,
      kind: anyText,
      metadata: metadata(definition.namespaced ? 'namespace' : 'cluster'),
      spec,
      status: { ...forMinor(definition.status, minor), discarded: true },
    };
    const whole = object(`A Karpenter ${kind}.`, fields, { required: definition.specIsOptional ? [] : ['spec'] });
    schemas.set(key, (found = { whole, spec }));
  }
  return found;
}

/** The schema of a whole object in one minor version of Karpenter. */
export function objectSchema(kind: Kind, minor: number): Schema {
  return schemasOf(kind, minor).whole;
}

/** The schema of an object's `spec` in one minor version of Karpenter. */
export function specSchema(kind: Kind, minor: number): Schema {
  return schemasOf(kind, minor).spec;
}
