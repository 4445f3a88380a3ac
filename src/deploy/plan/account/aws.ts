import { bareRoleName } from '../../../base/aws-names.js';
import { getPath, type ValueMap } from '../../../base/tree.js';
import { isRemoval, type Change } from '../../../clients/terraform/plan-json.js';
import { PLACEMENT_TAGS } from '../../../karpenter/placement.js';
import type { Rendered } from '../rendered.js';
import { isNodeRole, isPodRole, QUEUE, queueOf, stemOf, textOf } from './names.js';
import { nodePolicyOf, removesNodeAccess } from './node-access.js';

/** Whether a resource is one that karpctl makes, and that no running node depends on. */
function isDispensable(type: string, values: ValueMap): boolean {
  switch (type) {
    case 'aws_iam_role_policy_attachment':
      return isPodRole(textOf(values, 'role')) || nodePolicyOf(values) !== undefined;
    case 'aws_eks_pod_identity_association':
      return isPodRole(textOf(values, 'role_arn')) || /karp/.test(textOf(values, 'service_account'));
    case 'aws_sqs_queue_policy':
    case 'aws_cloudwatch_event_target':
      return QUEUE.test(queueOf(type, values) ?? '');
    case 'aws_placement_group':
      return getPath(values, ['tags', PLACEMENT_TAGS.cluster]) !== undefined;
    default:
      return stemOf(type, values) !== undefined;
  }
}

/** The attributes by which AWS tells two resources of a type apart. */
function identityOf(type: string, values: ValueMap | undefined): string {
  const keys = ['name', 'role', 'policy_arn', 'queue_url', 'rule', 'service_account'];
  return JSON.stringify([type, ...keys.map((key) => textOf(values, key))]);
}

type Given = NonNullable<Rendered['given']>;

function isNamed(role: string, name: string | undefined): boolean {
  return name !== undefined && bareRoleName(name) === role;
}

/** What hangs on a controller's role that has the config's name, or on its queue. */
function isPartOfGiven(type: string, values: ValueMap, { names = {} }: Given): boolean {
  if (type === 'aws_iam_role_policy_attachment') return isNamed(textOf(values, 'role'), names.controllerRole);
  if (type === 'aws_cloudwatch_event_rule') return Object.values(names.rules ?? {}).includes(textOf(values, 'name'));
  return type === 'aws_cloudwatch_event_target' && queueOf(type, values) === names.queue;
}

function removalDoubt(change: Change, all: readonly Change[], given: Given): string | undefined {
  const { address, type, before = {} } = change;
  if (!isRemoval(change) || removesNodeAccess(change)) return undefined;
  if (!isDispensable(type, before) && !isPartOfGiven(type, before, given))
    return `The plan deletes ${address}, which karpctl does not recognise as a resource that it created.`;
  const twin = all.find(
    (other) =>
      other.address !== address && other.after && identityOf(other.type, other.after) === identityOf(type, before),
  );
  return twin && `The plan deletes ${address}, which is the same resource in AWS as ${twin.address}.`;
}

function attachmentDoubt(
  { address, type, action, after }: Change,
  { names, nodePolicies = [] }: Given,
): string | undefined {
  if (type !== 'aws_iam_role_policy_attachment' || action === 'delete') return undefined;
  const role = textOf(after, 'role');
  const arn = textOf(after, 'policy_arn');
  const isListed = nodePolicies.some((policy) => arn === policy || arn.endsWith(`:iam::aws:policy/${policy}`));
  const isForNodes = (isNodeRole(role) || isNamed(role, names?.nodeRole)) && (isListed || nodePolicyOf(after));
  if (isPodRole(role) || isNamed(role, names?.controllerRole) || isForNodes) return undefined;
  return `The policy or the role of ${address} differs from what karpctl rendered.`;
}

/** Why a change of anything but karpctl's own releases may reach nodes in a way that no other guard sees. */
export function resourceDoubt(change: Change, all: readonly Change[], given: Given = {}): string | undefined {
  return removalDoubt(change, all, given) ?? attachmentDoubt(change, given);
}
