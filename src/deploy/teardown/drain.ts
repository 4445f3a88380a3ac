import { listPlacementGroups, occupiedGroups } from '../../clients/aws/placement-groups.js';
import { count } from '../../base/diagnostics/wording.js';
import { objectId } from '../../karpenter/types.js';
import type { KubeClient } from '../../clients/kube/client.js';
import { NODE_CLAIMS, NODE_CLASSES, NODE_POOLS, type LiveObject, type Resource } from '../../clients/kube/resources.js';
import { poolOf, type LiveClaim } from '../live.js';
import { deleteProtected } from '../protection/lift.js';
import type { Session } from '../session.js';
import { describeClaims, finalizersOf } from './blockers.js';
import type { TeardownScope } from './scope.js';
import type { Waiter } from './waiter.js';

async function deleteAll(
  cluster: KubeClient,
  resource: Resource,
  objects: readonly Pick<LiveObject, 'metadata'>[],
): Promise<void> {
  for (const { metadata } of objects) {
    if (!metadata.deletionTimestamp) await deleteProtected(cluster, { resource, name: metadata.name });
  }
}

/** Deletes the pools, waits for their nodes, then deletes the classes and waits for those. */
export async function drainFleet(
  cluster: KubeClient,
  scope: TeardownScope,
  waiter: Waiter,
  { progress }: Session,
): Promise<void> {
  const pools = new Set([...scope.pools.map(({ metadata }) => metadata.name), ...scope.claims.map(poolOf)]);
  const classes = new Set(scope.classes.map(objectId));

  if (scope.pools.length > 0) progress(`Deleting ${count(scope.pools.length, 'pool')}...`);
  await waiter.outlasting(() => deleteAll(cluster, NODE_POOLS, scope.pools));
  const claims = async (): Promise<LiveClaim[]> =>
    (await cluster.list<LiveClaim>(NODE_CLAIMS)).filter((claim) => pools.has(poolOf(claim)));
  const claimsLeft = async (): Promise<string[]> => {
    // Looked for each time, since a pool can launch a node until the moment of its deletion.
    await deleteAll(cluster, NODE_CLAIMS, await claims());
    return describeClaims(cluster, await claims());
  };
  await waiter.untilGone('the nodes to go', claimsLeft, 'Remove what blocks them, or give a longer --timeout.');

  if (scope.classes.length > 0) progress(`Deleting ${count(scope.classes.length, 'class', 'classes')}...`);
  await waiter.outlasting(() => deleteAll(cluster, NODE_CLASSES, scope.classes));
  const classesLeft = async (): Promise<string[]> =>
    (await cluster.list(NODE_CLASSES))
      .filter((nodeClass) => classes.has(objectId(nodeClass)))
      .map((nodeClass) => `EC2NodeClass ${nodeClass.metadata.name}: ${finalizersOf(nodeClass)}`);
  const advice = "Karpenter's controller removes a class once no node uses it. Check the controller's log.";
  await waiter.untilGone('the classes to go', classesLeft, advice);
}

/** Terraform's groups must be empty before it can delete them. */
export async function awaitEmptyGroups({ ec2 }: Session, names: readonly string[], waiter: Waiter): Promise<void> {
  const left = async (): Promise<string[]> =>
    [...(await occupiedGroups(ec2, names))].map((name) => `${name} holds instances`);
  await waiter.untilGone(
    'the placement groups to empty',
    left,
    'Terminate the instances that Karpenter did not launch.',
  );
}

/** The provisioner deletes its own groups, and needs its release, its role and the CRDs for that. */
export async function awaitProvisioner(
  { ec2, target }: Session,
  except: readonly string[],
  waiter: Waiter,
): Promise<void> {
  const left = async (): Promise<string[]> => {
    const groups = (await listPlacementGroups(ec2)).filter(({ cluster }) => cluster === target.cluster);
    const names = groups.map(({ name }) => name).filter((name) => !except.includes(name));
    const occupied = await occupiedGroups(ec2, names);
    return names.map((name) => `${name} ${occupied.has(name) ? 'holds instances' : 'is empty'}`);
  };
  const advice = 'Check the provisioner with "karpctl status", or delete the empty groups yourself.';
  await waiter.untilGone('the provisioner to delete its placement groups', left, advice);
}
