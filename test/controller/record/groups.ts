import { createPlacementGroup, listPlacementGroups } from '../../../src/clients/aws/placement-groups.js';
import { planGroups } from '../../../src/karpenter/placement-plan.js';
import type { Json } from '../../e2e/rig/kube-client.js';
import { CLUSTER_NAME } from '../../e2e/rig/living/world.js';
import type { Stage } from './stage.js';

/** Creates the placement groups that the classes ask for, with the provisioner's own code. */
export async function createGroups({ aws }: Stage, objects: Json[]) {
  const { missing } = planGroups(objects, await listPlacementGroups(aws.ec2), CLUSTER_NAME);
  for (const { group } of missing) await createPlacementGroup(aws.ec2, group, CLUSTER_NAME, {});
}
