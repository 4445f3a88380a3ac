import { paginateDescribeCapacityReservations, type EC2Client } from '@aws-sdk/client-ec2';
import { KarpctlError } from '../../base/diagnostics/diagnostic.js';
import { getPath, isMap, type ValueMap } from '../../base/tree.js';
import { allItems } from '../../clients/aws/describe.js';
import { callAws } from '../../clients/aws/errors.js';
import type { ClusterInventory } from '../../karpenter/cluster/inventory.js';

/** Adds how many instances each selected reservation has left, which only EC2 knows. Without an answer, that stays unknown. */
export async function countReservations(inventory: ClusterInventory, client: EC2Client): Promise<void> {
  const selected = (inventory.of('EC2NodeClass') ?? [])
    .flatMap(({ value }) => getPath(value, ['status', 'capacityReservations']) ?? [])
    .filter((each): each is ValueMap => isMap(each));
  if (selected.length === 0) return;
  const pages = paginateDescribeCapacityReservations({ client }, { Filters: [{ Name: 'state', Values: ['active'] }] });
  const found = await callAws('ec2:DescribeCapacityReservations', () =>
    allItems(pages, (page) => page.CapacityReservations),
  ).catch((error: unknown) => {
    if (!(error instanceof KarpctlError)) throw error;
  });
  for (const reservation of selected) {
    const left = found?.find(({ CapacityReservationId: id }) => id === reservation.id)?.AvailableInstanceCount;
    if (left !== undefined) reservation.availableInstanceCount = left;
  }
}
