import { PLACEMENT_TAGS } from '../../../../karpenter/placement.js';
import { allow, type PolicyScope, type Statement } from './policy.js';

/** The provisioner can create and delete only groups with its cluster's tag, and cannot put that tag on another group. */
export function provisionerStatements({ partition, region, accountId, clusterName }: PolicyScope): Statement[] {
  const groups = `arn:${partition}:ec2:${region}:${accountId}:placement-group/*`;
  const requested = { [`aws:RequestTag/${PLACEMENT_TAGS.cluster}`]: clusterName };
  return [
    allow('DescribeRegion', ['ec2:DescribeInstances', 'ec2:DescribePlacementGroups'], '*', {
      StringEquals: { 'aws:RequestedRegion': region },
    }),
    allow('CreateWithTag', 'ec2:CreatePlacementGroup', groups, { StringEquals: requested }),
    allow('TagOnCreate', 'ec2:CreateTags', groups, {
      StringEquals: { ...requested, 'ec2:CreateAction': 'CreatePlacementGroup' },
    }),
    allow('DeleteOwn', 'ec2:DeletePlacementGroup', groups, {
      StringEquals: { [`aws:ResourceTag/${PLACEMENT_TAGS.cluster}`]: clusterName },
    }),
  ];
}
