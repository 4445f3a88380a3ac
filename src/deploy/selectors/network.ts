import { paginateDescribeCapacityReservations, type EC2Client, type Filter } from '@aws-sdk/client-ec2';
import { awsErrorCode, awsFailure } from '../../clients/aws/errors.js';
import type { NodeClaim } from '../../analysis/impact/types.js';
import type { EC2NodeClassSpec } from '../../karpenter/types.js';
import {
  allItems,
  describeSecurityGroups,
  describeSubnets,
  instancesById,
  tagFilters,
} from '../../clients/aws/describe.js';

/** A selector matches what any of its terms matches. */
async function union<Term>(
  terms: readonly Term[],
  find: (term: Term) => Promise<(string | undefined)[]>,
): Promise<string[]> {
  const ids = new Set<string>();
  for (const term of terms) for (const id of await find(term)) if (id) ids.add(id);
  return [...ids].sort();
}

export function findSubnets(client: EC2Client, terms: EC2NodeClassSpec['subnetSelectorTerms']): Promise<string[]> {
  return union(terms, async ({ id, tags }) => {
    const subnets = await describeSubnets(client, id ? [{ Name: 'subnet-id', Values: [id] }] : tagFilters(tags));
    return subnets.map(({ SubnetId }) => SubnetId);
  });
}

export function findSecurityGroups(
  client: EC2Client,
  terms: EC2NodeClassSpec['securityGroupSelectorTerms'],
): Promise<string[]> {
  return union(terms, async ({ id, name, tags }) => {
    const single = id ? { Name: 'group-id', Values: [id] } : name && { Name: 'group-name', Values: [name] };
    const groups = await describeSecurityGroups(client, single ? [single] : tagFilters(tags));
    return groups.map(({ GroupId }) => GroupId);
  });
}

export function findReservations(
  client: EC2Client,
  terms: NonNullable<EC2NodeClassSpec['capacityReservationSelectorTerms']>,
): Promise<string[]> {
  return union(terms, async ({ id, ownerID, instanceMatchCriteria, tags }) => {
    const Filters: Filter[] = [{ Name: 'state', Values: ['active'] }, ...tagFilters(tags)];
    if (ownerID) Filters.push({ Name: 'owner-id', Values: [ownerID] });
    if (instanceMatchCriteria) Filters.push({ Name: 'instance-match-criteria', Values: [instanceMatchCriteria] });
    const pages = paginateDescribeCapacityReservations(
      { client },
      { Filters, CapacityReservationIds: id ? [id] : undefined },
    );
    try {
      return await allItems(pages, (page) => page.CapacityReservations?.map((it) => it.CapacityReservationId));
    } catch (error) {
      if (awsErrorCode(error) === 'InvalidCapacityReservationId.NotFound') return [];
      throw awsFailure(error, 'ec2:DescribeCapacityReservations');
    }
  });
}

/** The subnet of each claim's instance, by the claim's name. A claim whose instance is not found is left out. */
export async function findClaimSubnets(client: EC2Client, claims: readonly NodeClaim[]): Promise<Map<string, string>> {
  const claimOf = new Map<string, string>();
  for (const { metadata, status } of claims) {
    const instance = /\/(i-\w+)$/.exec(status?.providerID ?? '')?.[1];
    if (instance) claimOf.set(instance, metadata.name);
  }
  const subnets = new Map<string, string>();
  for await (const { InstanceId = '', SubnetId } of instancesById(client, [...claimOf.keys()])) {
    const claim = claimOf.get(InstanceId);
    if (claim && SubnetId) subnets.set(claim, SubnetId);
  }
  return subnets;
}
