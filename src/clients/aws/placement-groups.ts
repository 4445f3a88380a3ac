import {
  CreatePlacementGroupCommand,
  DeletePlacementGroupCommand,
  DescribeInstancesCommand,
  DescribePlacementGroupsCommand,
  type EC2Client,
} from '@aws-sdk/client-ec2';
import { PLACEMENT_TAGS, type PlacementGroup } from '../../karpenter/placement.js';
import type { LiveGroup } from '../../karpenter/placement-plan.js';
import { awsErrorCode, awsFailure, callAws } from './errors.js';

/** Every state but `terminated`. A stopped instance cannot start again without its group. */
const OCCUPYING_STATES = ['pending', 'running', 'shutting-down', 'stopping', 'stopped'];

/** EC2 takes 200 filter values in one call, counted over all its filters. */
const NAMES_PER_CALL = 200 - OCCUPYING_STATES.length;

/** Every group of the region, whoever made it. It takes one call, since EC2 does not page this list. */
export async function listPlacementGroups(ec2: EC2Client): Promise<LiveGroup[]> {
  const { PlacementGroups = [] } = await callAws('ec2:DescribePlacementGroups', () =>
    ec2.send(new DescribePlacementGroupsCommand({})),
  );
  return PlacementGroups.filter(({ State }) => State !== 'deleted').map((group) => {
    const tag = (key: string): string | undefined => group.Tags?.find(({ Key }) => Key === key)?.Value;
    const cluster = tag(PLACEMENT_TAGS.cluster);
    const nodeClass = tag(PLACEMENT_TAGS.nodeClass);
    return {
      name: group.GroupName ?? '',
      id: group.GroupId ?? '',
      state: group.State ?? 'available',
      strategy: group.Strategy ?? '',
      spreadLevel: group.SpreadLevel,
      partitionCount: group.PartitionCount,
      ...(cluster !== undefined && nodeClass !== undefined && { cluster, nodeClass }),
    };
  });
}

async function addOccupied(ec2: EC2Client, names: string[], occupied: Set<string>): Promise<void> {
  const Filters = [
    { Name: 'placement-group-name', Values: names },
    { Name: 'instance-state-name', Values: OCCUPYING_STATES },
  ];
  let NextToken: string | undefined;
  do {
    // Small pages, because an instance's description is several kilobytes of XML.
    const command = new DescribeInstancesCommand({ Filters, MaxResults: 100, NextToken });
    const page = await callAws('ec2:DescribeInstances', () => ec2.send(command));
    for (const { Placement } of (page.Reservations ?? []).flatMap(({ Instances = [] }) => Instances)) {
      if (Placement?.GroupName && names.includes(Placement.GroupName)) occupied.add(Placement.GroupName);
    }
    NextToken = page.NextToken;
  } while (NextToken && !names.every((name) => occupied.has(name)));
}

/** The named groups that hold an instance. */
export async function occupiedGroups(ec2: EC2Client, names: readonly string[]): Promise<Set<string>> {
  const occupied = new Set<string>();
  for (let start = 0; start < names.length; start += NAMES_PER_CALL) {
    await addOccupied(ec2, names.slice(start, start + NAMES_PER_CALL), occupied);
  }
  return occupied;
}

/** Creates a group together with its tags, so that it is never without an owner. */
export async function createPlacementGroup(
  ec2: EC2Client,
  group: PlacementGroup,
  cluster: string,
  extraTags: Readonly<Record<string, string>>,
): Promise<'created' | 'exists'> {
  const tags = { ...extraTags, [PLACEMENT_TAGS.cluster]: cluster, [PLACEMENT_TAGS.nodeClass]: group.nodeClass };
  const command = new CreatePlacementGroupCommand({
    GroupName: group.name,
    Strategy: group.strategy,
    SpreadLevel: group.spreadLevel,
    PartitionCount: group.partitionCount,
    TagSpecifications: [
      { ResourceType: 'placement-group', Tags: Object.entries(tags).map(([Key, Value]) => ({ Key, Value })) },
    ],
  });
  try {
    await ec2.send(command);
    return 'created';
  } catch (error) {
    if (awsErrorCode(error) === 'InvalidPlacementGroup.Duplicate') return 'exists';
    throw awsFailure(error, 'ec2:CreatePlacementGroup');
  }
}

export async function deletePlacementGroup(ec2: EC2Client, name: string): Promise<'deleted' | 'gone' | 'in-use'> {
  try {
    await ec2.send(new DeletePlacementGroupCommand({ GroupName: name }));
    return 'deleted';
  } catch (error) {
    if (awsErrorCode(error) === 'InvalidPlacementGroup.Unknown') return 'gone';
    if (awsErrorCode(error) === 'InvalidPlacementGroup.InUse') return 'in-use';
    throw awsFailure(error, 'ec2:DeletePlacementGroup');
  }
}
