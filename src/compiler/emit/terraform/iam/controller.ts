// What each version of the controller may do. The actions, resources and conditions follow Karpenter's reference
// policy. Where a later version of it is tighter, that form serves every version.

import { has } from '../../../../karpenter/features.js';
import { allow, clusterArn, iamArn, type PolicyScope, type Statement } from './policy.js';

const LAUNCH = ['ec2:CreateFleet', 'ec2:RunInstances'];

/** The things that a launch creates. */
const LAUNCHED = ['fleet', 'instance', 'launch-template', 'network-interface', 'spot-instances-request', 'volume'];

/** Launching, tagging and ending instances, all tied to the cluster's tag. */
export function nodeLifecycleStatements(scope: PolicyScope, minor: number): Statement[] {
  const { partition, region, clusterName } = scope;
  // Subnets and reservations can be shared from another account, and images and snapshots have none in their ARN.
  const arn = (type: string): string =>
    `arn:${partition}:ec2:${region}:${type === 'image' || type === 'snapshot' ? '' : '*'}:${type}/*`;
  const inputs = ['image', 'snapshot', 'security-group', 'subnet'];
  if (has(minor, 'capacityReservations')) inputs.push('capacity-reservation');
  if (has(minor, 'placementGroups')) inputs.push('placement-group');

  const owned = {
    StringEquals: { [`aws:ResourceTag/kubernetes.io/cluster/${clusterName}`]: 'owned' },
    StringLike: { 'aws:ResourceTag/karpenter.sh/nodepool': '*' },
  };
  const requested = {
    StringEquals: {
      [`aws:RequestTag/kubernetes.io/cluster/${clusterName}`]: 'owned',
      'aws:RequestTag/eks:eks-cluster-name': clusterName,
    },
    StringLike: { 'aws:RequestTag/karpenter.sh/nodepool': '*' },
  };
  return [
    allow('UseLaunchInputs', LAUNCH, inputs.map(arn)),
    allow('UseOwnLaunchTemplates', LAUNCH, arn('launch-template'), owned),
    allow('CreateWithTags', [...LAUNCH, 'ec2:CreateLaunchTemplate'], LAUNCHED.map(arn), requested),
    allow('TagOnCreate', 'ec2:CreateTags', LAUNCHED.map(arn), {
      ...requested,
      StringEquals: {
        ...requested.StringEquals,
        'ec2:CreateAction': ['CreateFleet', 'CreateLaunchTemplate', 'RunInstances'],
      },
    }),
    allow('TagOwnInstances', 'ec2:CreateTags', arn('instance'), {
      ...owned,
      StringEqualsIfExists: { 'aws:RequestTag/eks:eks-cluster-name': clusterName },
      'ForAllValues:StringEquals': { 'aws:TagKeys': ['Name', 'eks:eks-cluster-name', 'karpenter.sh/nodeclaim'] },
    }),
    allow(
      'DeleteOwn',
      ['ec2:DeleteLaunchTemplate', 'ec2:TerminateInstances'],
      ['instance', 'launch-template'].map(arn),
      owned,
    ),
    ...(has(minor, 'rebootForRepair') ? [allow('RebootOwn', 'ec2:RebootInstances', arn('instance'), owned)] : []),
  ];
}

/** The instance profiles that Karpenter makes for classes with a `role`. */
export function instanceProfileStatements(scope: PolicyScope, minor: number): Statement[] {
  const { region, clusterName } = scope;
  const profiles = iamArn(scope, 'instance-profile/*');
  const owned = {
    StringEquals: {
      [`aws:ResourceTag/kubernetes.io/cluster/${clusterName}`]: 'owned',
      'aws:ResourceTag/topology.kubernetes.io/region': region,
    },
    StringLike: { 'aws:ResourceTag/karpenter.k8s.aws/ec2nodeclass': '*' },
  };
  const requested = {
    StringEquals: {
      [`aws:RequestTag/kubernetes.io/cluster/${clusterName}`]: 'owned',
      'aws:RequestTag/eks:eks-cluster-name': clusterName,
      'aws:RequestTag/topology.kubernetes.io/region': region,
    },
    StringLike: { 'aws:RequestTag/karpenter.k8s.aws/ec2nodeclass': '*' },
  };
  return [
    allow('CreateWithTags', 'iam:CreateInstanceProfile', profiles, requested),
    allow('TagOwn', 'iam:TagInstanceProfile', profiles, {
      StringEquals: { ...owned.StringEquals, ...requested.StringEquals },
      StringLike: { ...owned.StringLike, ...requested.StringLike },
    }),
    allow(
      'ChangeOwn',
      ['iam:AddRoleToInstanceProfile', 'iam:DeleteInstanceProfile', 'iam:RemoveRoleFromInstanceProfile'],
      profiles,
      owned,
    ),
    allow('Read', 'iam:GetInstanceProfile', profiles),
    ...(has(minor, 'mutableRole') ? [allow('List', 'iam:ListInstanceProfiles', '*')] : []),
  ];
}

/** Reading EC2, images, prices, the cluster and its interruption queue. */
export function discoveryStatements(scope: PolicyScope, minor: number, queueArn: string | undefined): Statement[] {
  const { partition, region } = scope;
  const described = [
    ...['Images', 'Instances', 'InstanceTypeOfferings', 'InstanceTypes', 'LaunchTemplates'],
    ...['SecurityGroups', 'SpotPriceHistory', 'Subnets'],
    ...(has(minor, 'noZoneLookup') ? [] : ['AvailabilityZones']),
    ...(has(minor, 'capacityReservations') ? ['CapacityReservations'] : []),
    ...(has(minor, 'placementGroups') ? ['PlacementGroups'] : []),
    ...(has(minor, 'instanceStatusChecks') ? ['InstanceStatus'] : []),
  ];
  const statements = [
    allow('DescribeRegion', described.map((what) => `ec2:Describe${what}`).sort(), '*', {
      StringEquals: { 'aws:RequestedRegion': region },
    }),
    allow('ReadPublicImageParameters', 'ssm:GetParameter', `arn:${partition}:ssm:${region}::parameter/aws/service/*`),
    allow('ReadPrices', 'pricing:GetProducts', '*'),
    allow('DescribeCluster', 'eks:DescribeCluster', clusterArn(scope)),
  ];
  if (has(minor, 'zonalShift')) {
    const ours = { StringEquals: { 'arc-zonal-shift:ResourceIdentifier': clusterArn(scope) } };
    statements.push(allow('ReadZonalShifts', 'arc-zonal-shift:GetManagedResource', '*', ours));
  }
  if (queueArn !== undefined) {
    statements.push(
      allow('ReadInterruptions', ['sqs:DeleteMessage', 'sqs:GetQueueUrl', 'sqs:ReceiveMessage'], queueArn),
    );
  }
  return statements;
}
