import { hasStatus, type KubeClient } from '../../clients/kube/client.js';
import type { Resource } from '../../clients/kube/resources.js';
import { ClusterError } from '../../clients/kube/transport.js';
import { LIFT_ANNOTATION, LIFTED_BY, PROTECTION } from '../../karpenter/marks.js';

/** A pool, a class or one of Karpenter's CRDs. */
export interface Protected {
  readonly resource: Resource;
  readonly name: string;
}

async function annotate(cluster: KubeClient, { resource, name }: Protected, value: string | null): Promise<void> {
  const patch = { metadata: { annotations: { [LIFT_ANNOTATION]: value } } };
  await cluster.patch(resource, { name }, patch).catch((error: unknown) => {
    if (!hasStatus(error, 404)) throw error;
  });
}

export async function removeLifts(cluster: KubeClient, objects: readonly Protected[]): Promise<void> {
  for (const object of objects) await annotate(cluster, object, null);
}

/** Lets these objects be deleted while `work` runs. A lift that a user has set is left as it is. */
export async function whileLifted(
  cluster: KubeClient,
  objects: readonly Protected[],
  work: () => Promise<void>,
): Promise<void> {
  const lifted: Protected[] = [];
  try {
    for (const object of objects) {
      const live = await cluster.get(object.resource, object);
      if (!live || live.metadata.annotations?.[LIFT_ANNOTATION] === LIFTED_BY.user) continue;
      lifted.push(object);
      await annotate(cluster, object, LIFTED_BY.karpctl);
    }
    await work();
  } catch (error) {
    // The first failure is the one to show. The next apply removes any lift that is left.
    await Promise.allSettled(lifted.map((object) => annotate(cluster, object, null)));
    throw error;
  }
  await removeLifts(cluster, lifted);
}

/** Deletes an object, and lifts the protection for it only if that is what refuses. */
export async function deleteProtected(cluster: KubeClient, object: Protected): Promise<void> {
  const remove = (): Promise<void> => cluster.delete(object.resource, object);
  await remove().catch((error: unknown) => {
    if (!(error instanceof ClusterError && error.message.includes(`'${PROTECTION.name}`))) throw error;
    return whileLifted(cluster, [object], remove);
  });
}
