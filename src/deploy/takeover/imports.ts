// Which of the resources that a plan would create exist already, and the ids by which Terraform imports them.

import type { Existing, FoundRole } from '../../clients/aws/existing.js';
import type { Change } from '../../clients/terraform/plan-json.js';
import type { Import } from '../../clients/terraform/terraform.js';
import type { EksCluster } from '../access.js';
import { textOf } from '../plan/account/names.js';
import { placeOf } from '../plan/account/owner.js';

export type ClusterName = Pick<EksCluster, 'name' | 'arn'>;

/** A plan, and the account that it is for. */
export interface Survey {
  readonly changes: readonly Change[];
  readonly cluster: ClusterName;
  readonly aws: Existing;
}

export function arnIn({ arn }: ClusterName, service: 'iam' | 'sqs', resource: string): string {
  const { region, account } = placeOf(arn);
  return `arn:${arn.split(':')[1]}:${service}:${service === 'iam' ? '' : region}:${account}:${resource}`;
}

/** What the plan gives a resource, which is empty where it has no such resource. */
export function planned({ changes }: Pick<Survey, 'changes'>, address: string, attribute = 'name'): string {
  return textOf(changes.find((change) => change.address === address)?.after, attribute);
}

/** Each attachment of a policy of karpctl's own has that policy's name in the state. */
function policyArn({ address, after }: Change, survey: Survey): string {
  const own = planned(survey, `aws_iam_policy.${address.split('.')[1]}`);
  return textOf(after, 'policy_arn') || arnIn(survey.cluster, 'iam', `policy/${own}`);
}

/** Asks once for each role and queue, which several resources share. */
export function remembering(aws: Existing): Existing {
  const once = <T>(ask: (name: string) => Promise<T>): ((name: string) => Promise<T>) => {
    const answers = new Map<string, Promise<T>>();
    return (name) => answers.get(name) ?? (answers.set(name, ask(name)).get(name) as Promise<T>);
  };
  return {
    ...aws,
    role: once((name) => aws.role(name)),
    queue: once((name) => aws.queue(name)),
    rules: once((name) => aws.rules(name)),
  };
}

/** The provider reads the region from a queue's URL, and so refuses that of a FIPS, private or custom endpoint. */
function importableUrl(url: string, { arn }: ClusterName): string {
  if (url.startsWith('https://sqs.')) return url;
  const domain = arn.startsWith('arn:aws-cn:') ? 'amazonaws.com.cn' : 'amazonaws.com';
  return `https://sqs.${placeOf(arn).region}.${domain}/${url.split('/').slice(-2).join('/')}`;
}

async function idOf(change: Change, survey: Survey): Promise<string | false | undefined> {
  const { aws, cluster } = survey;
  const text = (attribute: string): string => textOf(change.after, attribute);
  const role = async (name: string): Promise<FoundRole | undefined> => (name ? aws.role(name) : undefined);
  const queue = planned(survey, 'aws_sqs_queue.interruption');
  const targetOf = async (rule: string): Promise<string | undefined> =>
    queue && (await aws.queue(queue))
      ? (await aws.rules(arnIn(cluster, 'sqs', queue))).find(({ name }) => name === rule)?.target
      : undefined;
  switch (change.type) {
    case 'aws_iam_role':
      return (await role(text('name'))) && text('name');
    case 'aws_iam_policy': {
      const arn = arnIn(cluster, 'iam', `policy/${text('name')}`);
      return (await aws.hasPolicy(arn)) && arn;
    }
    case 'aws_iam_role_policy_attachment': {
      const arn = policyArn(change, survey);
      return (await role(text('role')))?.policies.includes(arn) && `${text('role')}/${arn}`;
    }
    case 'aws_eks_access_entry': {
      const arn = text('principal_arn') || (await role(planned(survey, 'aws_iam_role.node')))?.arn;
      return arn !== undefined && (await aws.hasAccessEntry(arn)) && `${cluster.name}:${arn}`;
    }
    case 'aws_eks_pod_identity_association': {
      const found = await aws.association({ namespace: text('namespace'), serviceAccount: text('service_account') });
      return found && `${cluster.name},${found.id}`;
    }
    case 'aws_sqs_queue':
    case 'aws_sqs_queue_policy': {
      const url = await aws.queue(queue);
      return url && importableUrl(url, cluster);
    }
    // A rule of the same name that feeds another queue is someone else's.
    case 'aws_cloudwatch_event_rule':
      return (await targetOf(text('name'))) && text('name');
    case 'aws_cloudwatch_event_target': {
      const target = await targetOf(text('rule'));
      return target && `default/${text('rule')}/${target}`;
    }
    default:
      return undefined;
  }
}

/** `creations` are the changes to ask about. */
export async function existingImports(creations: readonly Change[], survey: Survey): Promise<Import[]> {
  const ids = await Promise.all(creations.map((change) => idOf(change, survey)));
  return creations.flatMap(({ address }, at) => (ids[at] ? [{ to: address, id: ids[at] }] : []));
}
