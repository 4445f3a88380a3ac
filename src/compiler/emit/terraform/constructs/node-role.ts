import { EksAccessEntry } from '@cdktf/provider-aws/lib/eks-access-entry/index.js';
import type { Construct } from 'constructs';
import { has } from '../../../../karpenter/features.js';
import { NODE_ROLE_PREFIX } from '../../../config/terraform-settings.js';
import { commented } from '../layout.js';
import type { KarpenterProps } from '../props.js';
import type { ClusterLookup } from './cluster.js';
import { existingRole, NewRole, type StackRole } from './role.js';

function newNodeRole(scope: Construct, cluster: ClusterLookup, minor: number, props: KarpenterProps): StackRole {
  const role = new NewRole(scope, 'node', {
    cluster,
    prefix: NODE_ROLE_PREFIX,
    name: props.names?.nodeRole,
    description: 'The nodes that Karpenter launches',
    trust: { Effect: 'Allow', Principal: { Service: `ec2.${cluster.dnsSuffix}` }, Action: 'sts:AssumeRole' },
  });
  const policies = {
    node_worker: 'AmazonEKSWorkerNodePolicy',
    node_cni: 'AmazonEKS_CNI_Policy',
    node_registry: `AmazonEC2ContainerRegistry${has(minor, 'pullOnlyRegistryPolicy') ? 'PullOnly' : 'ReadOnly'}`,
    node_ssm: 'AmazonSSMManagedInstanceCore',
  };
  for (const [id, name] of Object.entries(policies))
    role.attach(id, `arn:${cluster.partition}:iam::aws:policy/${name}`);
  role.attachMore('node_extra', props.nodePolicies, Object.values(policies));
  return role;
}

/** The nodes' role, with the access entry that lets them join the cluster. */
export function nodeRole(scope: Construct, cluster: ClusterLookup, minor: number, props: KarpenterProps): StackRole {
  const own = props.nodeRole;
  const role = own === undefined ? newNodeRole(scope, cluster, minor, props) : existingRole(scope, 'node', own);
  const type = props.accessEntry ?? (own === undefined && 'EC2_LINUX');
  if (type === false) return role;
  const entry = new EksAccessEntry(scope, 'entry.node', {
    clusterName: cluster.clusterName,
    principalArn: role.arn,
    type,
    tags: cluster.tags,
  });
  commented('Lets the nodes join the cluster.', entry);
  return { name: role.name, arn: role.arn, ready: [...role.ready, entry] };
}
