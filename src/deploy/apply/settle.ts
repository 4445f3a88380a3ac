// Helm never patches an object that it adopts, nor one that a failed upgrade or a hand has changed. So karpctl writes
// those itself, once Terraform has made the roles, groups and CRDs that they need.

import { UNSETTLED_ANNOTATION } from '../../karpenter/marks.js';
import type { KubeObject } from '../../karpenter/types.js';
import { hasStatus, type KubeClient } from '../../clients/kube/client.js';
import type { Resource } from '../../clients/kube/resources.js';
import { createMergePatch } from '../../clients/helm/merge-patch.js';
import { ownershipMarks, type ReleaseName } from '../../clients/helm/ownership.js';
import { findObjects } from '../live.js';

const TRIES = 5;

/** Marks the objects first, so that after an interruption the next apply finishes the job. */
export async function markUnsettled(
  cluster: KubeClient,
  objects: readonly KubeObject[],
  namespace: string,
): Promise<void> {
  for (const { resource, object } of await findObjects(cluster, objects, namespace)) {
    await cluster.patch(resource, object.metadata, { metadata: { annotations: { [UNSETTLED_ANNOTATION]: 'true' } } });
  }
}

async function write(cluster: KubeClient, resource: Resource, wanted: KubeObject, release: ReleaseName): Promise<void> {
  const marks = ownershipMarks(release);
  const name = { name: wanted.metadata.name, namespace: wanted.metadata.namespace ?? release.namespace };
  const labels = { ...wanted.metadata.labels, ...marks.labels };
  const annotations = { ...wanted.metadata.annotations, ...marks.annotations };
  const live = await cluster.get(resource, name);
  if (!live) return void (await cluster.create(resource, { ...wanted, metadata: { ...name, labels, annotations } }));
  const { resourceVersion } = live.metadata;
  await cluster.patch(resource, name, {
    ...createMergePatch({ spec: live.spec ?? {} }, { spec: wanted.spec ?? {} }),
    metadata: { resourceVersion, labels, annotations: { ...annotations, [UNSETTLED_ANNOTATION]: null } },
  });
}

/** Gives each object exactly the config's spec, in place, so that it keeps its UID and its nodes. */
export async function settle(cluster: KubeClient, objects: readonly KubeObject[], release: ReleaseName): Promise<void> {
  for (const wanted of objects) {
    const resource = await cluster.resource(wanted.apiVersion, wanted.kind);
    for (let tries = 1; resource; tries++) {
      try {
        await write(cluster, resource, wanted, release);
        break;
      } catch (error) {
        // Karpenter updates a pool's status all the time.
        if (!hasStatus(error, 409) || tries === TRIES) throw error;
      }
    }
  }
}
