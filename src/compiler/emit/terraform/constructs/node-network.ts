import { IamInstanceProfile } from '@cdktf/provider-aws/lib/iam-instance-profile/index.js';
import { IamRolePolicy } from '@cdktf/provider-aws/lib/iam-role-policy/index.js';
import type { ITerraformDependable } from 'cdktf';
import type { Construct } from 'constructs';
import { jsonencode } from '../expression.js';
import { allow, policyDocument } from '../iam/policy.js';
import { commented } from '../layout.js';
import { IPV6_POLICY } from '../../../lower/network.js';
import type { KarpenterProps } from '../props.js';
import type { ClusterLookup } from './cluster.js';
import type { StackRole } from './role.js';

function ipv6Policy(scope: Construct, { partition }: ClusterLookup, role: StackRole): IamRolePolicy {
  const reads = ['Instances', 'InstanceTypes', 'NetworkInterfaces', 'Tags'].map((what) => `ec2:Describe${what}`);
  const statements = [
    allow('AssignAddresses', ['ec2:AssignIpv6Addresses', ...reads], '*'),
    allow('TagInterfaces', 'ec2:CreateTags', `arn:${partition}:ec2:*:*:network-interface/*`),
  ];
  return commented(
    'Lets the VPC CNI give pods IPv6 addresses. AWS has no managed policy for that.',
    new IamRolePolicy(scope, 'inline.node_cni_ipv6', {
      name: IPV6_POLICY,
      role: role.name,
      policy: jsonencode(policyDocument(statements)),
    }),
  );
}

/** What the node role needs in an IPv6 cluster, and in an isolated VPC. */
export function nodeNetworkAccess(
  scope: Construct,
  cluster: ClusterLookup,
  role: StackRole,
  { ipFamily, nodeRole, nodeProfile }: KarpenterProps,
): ITerraformDependable[] {
  const made: ITerraformDependable[] = [];
  if (ipFamily === 'ipv6' && nodeRole === undefined) made.push(ipv6Policy(scope, cluster, role));
  if (nodeProfile !== undefined) {
    const props = { name: nodeProfile, role: role.name, tags: cluster.tags };
    const comment = "For a class's instanceProfile. Karpenter cannot make one where it cannot reach IAM.";
    made.push(commented(comment, new IamInstanceProfile(scope, 'profile.node', props)));
  }
  return made;
}
