// A cluster's state from its API server. It only lists.

import { hasErrors, KarpctlError, reportTo, type Diagnostic } from '../../base/diagnostics/diagnostic.js';
import type { Locate } from '../../base/diagnostics/origin.js';
import { hasStatus, type KubeClient, type ListOptions } from '../../clients/kube/client.js';
import type { LiveObject } from '../../clients/kube/resources.js';
import type { ClusterState } from '../../karpenter/cluster-state.js';
import { ClusterInventory } from '../../karpenter/cluster/inventory.js';
import { KEPT_KINDS, type KeptKindName } from '../../karpenter/cluster/keep.js';
import { stateOf } from '../../karpenter/cluster/state.js';

/** The kinds to list, each with what narrows it. */
export type KindsToList = Partial<Record<KeptKindName, ListOptions>>;

const UNFINISHED = 'status.phase!=Succeeded,status.phase!=Failed';

export const WHOLE_CLUSTER: KindsToList = {
  ...Object.fromEntries(Object.keys(KEPT_KINDS).map((kind) => [kind, {}])),
  Pod: { fieldSelector: UNFINISHED },
  Event: { fieldSelector: 'source=karpenter' },
  Deployment: { labelSelector: 'app.kubernetes.io/name' },
};

/** What `status` needs beside the fleet. The running pods, which are most of a cluster, are left out. */
export const TROUBLES: KindsToList = {
  Pod: { fieldSelector: `spec.nodeName=,${UNFINISHED}` },
  Event: { fieldSelector: 'source=karpenter' },
};

export const FLEET: KindsToList = { NodePool: {}, EC2NodeClass: {}, NodeClaim: {} };

export function addLive(inventory: ClusterInventory, object: Pick<LiveObject, 'kind' | 'metadata'>): void {
  const name = `the cluster's ${object.kind}/${object.metadata.name}`;
  const locate: Locate = (path) => ({ origin: { kind: 'built-in', name }, path });
  inventory.add(object, locate);
}

/** A kind that may not be listed stays unread. One that the cluster does not serve has no objects. */
export async function readInventory(cluster: KubeClient, listing = WHOLE_CLUSTER): Promise<ClusterInventory> {
  const inventory = new ClusterInventory();
  inventory.takenAt = new Date();
  async function list(kind: KeptKindName): Promise<void> {
    const { apiVersion, plural } = KEPT_KINDS[kind];
    try {
      const resource = { apiVersion, kind, plural, namespaced: false };
      await cluster.visit(resource, (object) => addLive(inventory, object), listing[kind]);
      inventory.kinds.add(kind);
    } catch (error) {
      if (hasStatus(error, 403)) inventory.kinds.delete(kind);
      else if (hasStatus(error, 404)) inventory.kinds.add(kind);
      else throw error;
    }
  }
  await Promise.all((Object.keys(listing) as KeptKindName[]).map(list));
  return inventory;
}

/** It throws where an object is of a form that karpctl does not know, since an answer without it could be wrong. */
export function liveState(inventory: ClusterInventory): ClusterState {
  const found: Diagnostic[] = [];
  const state = stateOf(inventory, reportTo(found));
  if (hasErrors(found)) throw new KarpctlError(found.slice(0, 10));
  return state;
}
