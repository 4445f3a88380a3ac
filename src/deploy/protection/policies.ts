// Helm leaves the policies of `deletionProtection` in the cluster, so karpctl removes them itself.

import { ownerOf, sameRelease, type ReleaseName } from '../../clients/helm/ownership.js';
import { hasStatus, type KubeClient } from '../../clients/kube/client.js';
import { ADMISSION_BINDINGS, ADMISSION_POLICIES } from '../../clients/kube/resources.js';
import { PROTECTION } from '../../karpenter/marks.js';
import type { AddressedObject } from '../live.js';

/** The bindings and policies in force. Whoever may not list them cannot have installed them, and sees none. */
export async function findPolicies(cluster: KubeClient): Promise<AddressedObject[]> {
  const found: AddressedObject[] = [];
  for (const resource of [ADMISSION_BINDINGS, ADMISSION_POLICIES]) {
    const objects = await cluster.list(resource, { labelSelector: PROTECTION.label }).catch((error: unknown) => {
      if (hasStatus(error, 403)) return [];
      throw error;
    });
    found.push(...objects.map((object) => ({ resource, object })));
  }
  return found;
}

export function installedBy(release: ReleaseName, policies: readonly AddressedObject[]): AddressedObject[] {
  return policies.filter(({ object }) => sameRelease(ownerOf(object.metadata), release));
}

export async function removePolicies(cluster: KubeClient, policies: readonly AddressedObject[]): Promise<void> {
  for (const { resource, object } of policies) await cluster.delete(resource, object.metadata);
}
