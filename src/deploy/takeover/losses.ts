// What an import would break, or leave behind.

import type { Problem } from '../../base/diagnostics/diagnostic.js';
import { listed } from '../../base/diagnostics/wording.js';
import { getPath } from '../../base/tree.js';
import { isRemoval, type Change } from '../../clients/terraform/plan-json.js';
import { textOf } from '../plan/account/names.js';
import type { Survey } from './imports.js';

/** IAM's default quota of managed policies on a role. */
const POLICY_QUOTA = 10;

const refusal = (message: string, fix: string): Problem => ({ severity: 'error', message, fix });

function replacement({ address, type, before, attributes }: Change): Problem {
  const message = `Terraform would delete ${address} right after its import, and create it again.`;
  if (type === 'aws_iam_role') {
    const name = `${textOf(before, 'path')}${textOf(before, 'name')}`.slice(1);
    return refusal(message, `Give the role with its path in terraform.names: ${name}`);
  }
  return refusal(
    message,
    type === 'aws_eks_access_entry'
      ? `The existing access entry has the type ${textOf(before, 'type')}, which cannot change. Set terraform.accessEntry to false to leave it alone.`
      : `Make the config match the existing resource's ${listed(attributes)}, or delete that resource yourself first.`,
  );
}

/** Every principal of a trust policy, and the clusters that its conditions name. */
function trusted(policy: string): string[] {
  const statements = [getPath(JSON.parse(policy || '{}'), ['Statement']) ?? []].flat();
  const principals = statements.flatMap((each): unknown[] => Object.values(getPath(each, ['Principal']) ?? {}).flat());
  return [...new Set([...principals.map(String), ...(policy.match(/arn:[\w-]+:eks:[^"]+:cluster\/[\w-]+/g) ?? [])])];
}

function roleLosses({ before, after }: Change, { cluster }: Survey): Problem[] {
  const name = textOf(before, 'name');
  const [was = [], is = []] = [before, after].map((values) => trusted(textOf(values, 'assume_role_policy')));
  const foreign = was.find((each) => each.includes(':cluster/') && each !== cluster.arn);
  const lost = was.filter((each) => !is.includes(each) && each !== cluster.arn);
  const boundary = textOf(before, 'permissions_boundary');
  const problems: Problem[] = [];
  if (foreign !== undefined) {
    const fix = 'Give this cluster names of its own, with terraform.nameSuffix or terraform.names.';
    problems.push(
      refusal(
        `The role ${name} also trusts the cluster ${foreign}, whose pods could no longer assume it after the import.`,
        fix,
      ),
    );
  } else if (lost.length > 0) {
    const fix = 'Check that nothing else uses the role. For a controller on IRSA, set terraform.identity to irsa.';
    problems.push({ message: `The role ${name} will no longer trust ${listed(lost)}.`, fix });
  }
  if (boundary !== '' && textOf(after, 'permissions_boundary') === '') {
    const fix = `Set terraform.permissionsBoundary to ${boundary}.`;
    problems.push(refusal(`The plan takes the permissions boundary off the role ${name}.`, fix));
  }
  return problems;
}

function changeLosses(change: Change, survey: Survey): Problem[] {
  const { type, before } = change;
  if (isRemoval(change)) return [replacement(change)];
  if (type === 'aws_iam_role') return roleLosses(change, survey);
  if (type === 'aws_sqs_queue' && textOf(before, 'kms_master_key_id') !== '') {
    const message = `The queue ${textOf(before, 'name')} changes from the key ${textOf(before, 'kms_master_key_id')} to SQS's own encryption.`;
    return [
      {
        message,
        fix: "To keep the key, set terraform.queue to the queue's name, and keep managing the queue outside karpctl.",
      },
    ];
  }
  if (type === 'aws_eks_pod_identity_association' && (before?.disable_session_tags || before?.target_role_arn)) {
    const message =
      "The controller's Pod Identity association sets a target role or disables session tags. The role that karpctl manages supports neither.";
    return [
      refusal(
        message,
        'Set terraform.controllerRole to false, and keep managing the role and the association outside karpctl.',
      ),
    ];
  }
  return [];
}

/** The policies that stay on an imported role, and that no state holds once the old root has let go. */
async function leftPolicies({ address, before }: Change, { aws, changes }: Survey): Promise<Problem[]> {
  const name = textOf(before, 'name');
  const own = changes.filter(({ type, after }) => type === 'aws_iam_role_policy_attachment' && after?.role === name);
  const left = ((await aws.role(name))?.policies ?? []).filter(
    (arn) => !own.some(({ after }) => after?.policy_arn === arn),
  );
  if (left.length === 0) return [];
  const setting = `terraform.${address === 'aws_iam_role.node' ? 'nodePolicies' : 'controllerPolicies'}`;
  const total = left.length + own.length;
  const full =
    total > POLICY_QUOTA
      ? ` Together with karpctl's, the role has ${total} policies, and IAM's default quota is ${POLICY_QUOTA}.`
      : '';
  return [
    {
      severity: full ? 'warning' : 'note',
      message: `The role ${name} keeps ${listed(left)}, which the config does not list.${full}`,
      fix: `List the policies that the role still needs in ${setting}. Detach the others after the apply${full ? ', and raise the quota before it' : ''}.`,
    },
  ];
}

/** `survey` has the plan with its imports. */
export async function takeoverLosses(imported: readonly Change[], survey: Survey): Promise<Problem[]> {
  const roles = imported.filter(({ type }) => type === 'aws_iam_role');
  const left = await Promise.all(roles.map((role) => leftPolicies(role, survey)));
  const problems = imported.map((change) => [change, changeLosses(change, survey)] as const);
  // What hangs on a role that is replaced is replaced too, for the same reason.
  const isCause = ({ type }: Change): boolean => type === 'aws_iam_role' || !roles.some(isRemoval);
  return [...problems.flatMap(([change, found]) => (isCause(change) ? found : [])), ...left.flat()];
}
