import { NODE_CLASSES, NODE_POOLS, type Resource } from '../../clients/kube/resources.js';
import type { EC2NodeClass, NodePool } from '../../karpenter/types.js';

export type ServerMetadata = { uid: string; resourceVersion: string; generation: number; deletionTimestamp?: string };

export type LivePool = NodePool & { metadata: ServerMetadata };
export type LiveClass = EC2NodeClass & { metadata: ServerMetadata };
export type WatchedObject = LivePool | LiveClass;
export type WatchedKind = WatchedObject['kind'];

export const RESOURCES: Record<WatchedKind, Resource> = { NodePool: NODE_POOLS, EC2NodeClass: NODE_CLASSES };

const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

/** Drops the status, the managed fields and kubectl's copy, which together are most of an object's size. */
export function slim<T extends WatchedObject>({ apiVersion, kind, metadata, spec }: T): T {
  const { name, uid, resourceVersion, generation, deletionTimestamp, labels } = metadata;
  const { [LAST_APPLIED]: dropped, ...annotations } = metadata.annotations ?? {};
  return {
    apiVersion,
    kind,
    metadata: { name, uid, resourceVersion, generation, deletionTimestamp, labels, annotations },
    spec: spec ?? {},
  } as T;
}
