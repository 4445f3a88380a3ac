// What running nodes authenticate with. Without it they drop out of the cluster, lose their network or pull no image.

import { getPath, type ValueMap } from '../../../base/tree.js';
import { isRemoval, type Change } from '../../../clients/terraform/plan-json.js';
import { IPV6_POLICY, NODE_PROFILE_PREFIX } from '../../../compiler/lower/network.js';
import { isNodeRole, textOf } from './names.js';

/** The managed policies of the node role. Two in one group do the same job. */
const NODE_POLICY =
  /:aws:policy\/(AmazonEKSWorkerNodePolicy|AmazonEKS_CNI_Policy|AmazonEC2ContainerRegistry(?=(?:Pull|Read)Only$)|AmazonSSMManagedInstanceCore)/;

/** A node bears a short gap in these, as when an upgrade of Karpenter swaps the registry's policy. */
const REPLACEABLE = /^Amazon(EC2ContainerRegistry|SSM)/;

const LABELS = ['tags', 'tags_all', 'description', 'max_session_duration', 'force_detach_policies', 'modified_at'];

export function nodePolicyOf(attachment: ValueMap | undefined): string | undefined {
  return NODE_POLICY.exec(textOf(attachment, 'policy_arn'))?.[1];
}

function statementsOf(role: ValueMap | undefined): unknown[] {
  try {
    return [getPath(JSON.parse(textOf(role, 'assume_role_policy')), ['Statement'])].flat();
  } catch {
    return [];
  }
}

function letsEc2In(statement: unknown): boolean {
  const has = (path: string[], form: RegExp): boolean =>
    [getPath(statement, path)].flat().some((each) => typeof each === 'string' && form.test(each));
  return has(['Principal', 'Service'], /^ec2\./) && has(['Action'], /^sts:AssumeRole$/);
}

function trustsEc2(role: ValueMap | undefined): boolean {
  const statements = statementsOf(role);
  return (
    statements.every((each) => getPath(each, ['Effect']) === 'Allow') &&
    statements.some((each) => letsEc2In(each) && getPath(each, ['Condition']) === undefined)
  );
}

/** The attributes of an update that can take a right away. */
function narrowed({ attributes, unknown, after }: Change): string[] {
  const known = attributes.filter((name) => {
    if (name === 'assume_role_policy') return !trustsEc2(after);
    return name !== 'permissions_boundary' || Boolean(after?.[name]);
  });
  return [...known, ...unknown].filter((name) => !LABELS.includes(name));
}

function losesPolicy({ block, action, before, after }: Change): boolean {
  if (block === 'aws_iam_role_policy_attachment.node_extra') return true;
  const policy = nodePolicyOf(before);
  if (policy === undefined) return false;
  const comesBack = action === 'replace' && nodePolicyOf(after) === policy && after?.role === before?.role;
  return !(comesBack && REPLACEABLE.test(policy));
}

function isNodeIdentity({ type, before }: Change): boolean {
  if (type === 'aws_eks_access_entry') return before?.type !== 'STANDARD';
  if (type !== 'aws_iam_role') return false;
  return ['name', 'id'].some((key) => isNodeRole(textOf(before, key))) || statementsOf(before).some(letsEc2In);
}

/** The node role's IPv6 policy, or its instance profile. */
function isNodeNetworkAccess({ type, before }: Change): boolean {
  const name = textOf(before, 'name');
  if (type === 'aws_iam_role_policy') return name === IPV6_POLICY;
  return type === 'aws_iam_instance_profile' && name.startsWith(`${NODE_PROFILE_PREFIX}-`);
}

/** Whether a change deletes or narrows a role that instances run with, its access entry or one of its policies. */
export function removesNodeAccess(change: Change): boolean {
  if (change.type === 'aws_iam_role_policy_attachment') return isRemoval(change) && losesPolicy(change);
  if (isNodeNetworkAccess(change)) return isRemoval(change) || change.attributes.some((name) => !LABELS.includes(name));
  if (!isNodeIdentity(change)) return false;
  return isRemoval(change) || (change.action === 'update' && narrowed(change).length > 0);
}
