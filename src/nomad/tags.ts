// The tags that say whose an instance is. Running instances are found by them, so they never change.

import { failure } from '../base/diagnostics/diagnostic.js';
import type { StringMap } from '../karpenter/types.js';
import { codes } from './codes.js';

/** A pool in a cluster. The scaler names the cluster after its own Nomad job. */
export interface Owner {
  readonly cluster: string;
  readonly pool: string;
}

/** The scaler's own plugin sets these two and the cluster's tag. It gives the first one value for every pool. */
const PROVISIONER_TAG = 'karpenter.sh/provisioner-name';
export const MANAGED_BY_TAG = 'karpenter.sh/managed-by';

const POOL_TAG = 'karpctl/pool';
/** The client token of the request that launched an instance. */
export const LAUNCH_TAG = 'karpctl/launch';

const KEY_LIMIT = 128;

export function ownerName({ cluster, pool }: Owner): string {
  return `${cluster}/${pool}`;
}

export function clusterTag(owner: Owner): string {
  return `kubernetes.io/cluster/${ownerName(owner)}`;
}

export function ownerTags(owner: Owner): StringMap {
  const key = clusterTag(owner);
  if ([...key].length > KEY_LIMIT) {
    throw failure(codes.invalid, {
      message: `The tag "${key}" is longer than the ${KEY_LIMIT} characters that EC2 allows.`,
      fix: "Shorten the pool's name or the cluster's.",
    });
  }
  const name = ownerName(owner);
  return { Name: name, [key]: 'owned', [PROVISIONER_TAG]: owner.pool, [MANAGED_BY_TAG]: name, [POOL_TAG]: owner.pool };
}

/** The pool's own tag tells pool `b/c` of cluster `a` from pool `c` of cluster `a/b`. Older instances lack it. */
export function isOwnedBy(tags: ReadonlyMap<string, string>, owner: Owner): boolean {
  return tags.has(PROVISIONER_TAG) && tags.has(clusterTag(owner)) && (tags.get(POOL_TAG) ?? owner.pool) === owner.pool;
}
