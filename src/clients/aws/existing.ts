// What AWS already has under a name. Each look-up gives nothing where there is no such thing.

import {
  DescribeAccessEntryCommand,
  DescribePodIdentityAssociationCommand,
  ListPodIdentityAssociationsCommand,
} from '@aws-sdk/client-eks';
import { allItems } from './describe.js';
import { eksClient, eventBridgeClient, iamClient, sqsClient, type AwsOptions } from './clients.js';
import { awsErrorCode, awsFailure } from './errors.js';

export interface FoundRole {
  readonly arn: string;
  /** The trust policy, as JSON. */
  readonly trust: string;
  /** The ARNs of its managed policies. */
  readonly policies: readonly string[];
}

export interface FoundRule {
  readonly name: string;
  /** As JSON. */
  readonly pattern: string;
  /** The id of its target for the queue. */
  readonly target: string;
}

export interface ServiceAccountName {
  readonly namespace: string;
  readonly serviceAccount: string;
}

export interface Existing {
  role(name: string): Promise<FoundRole | undefined>;
  hasPolicy(arn: string): Promise<boolean>;
  hasAccessEntry(principalArn: string): Promise<boolean>;
  association(account: ServiceAccountName): Promise<{ id: string; roleArn: string } | undefined>;
  /** Its URL. */
  queue(name: string): Promise<string | undefined>;
  /** The rules of the default event bus that feed a queue. */
  rules(queueArn: string): Promise<FoundRule[]>;
}

/** An access entry cannot exist where the cluster's authentication mode has none, which EKS calls an invalid request. */
const ABSENT = /^(NoSuchEntity|ResourceNotFound|QueueDoesNotExist|InvalidRequest)|NonExistentQueue/;

function ifThere<T>(action: string, call: Promise<T>): Promise<T | undefined> {
  return call.catch((error: unknown) => {
    if (ABSENT.test(awsErrorCode(error) ?? '')) return undefined;
    throw awsFailure(error, action);
  });
}

export async function withExisting<T>(
  { name: clusterName, ...aws }: AwsOptions & { readonly name: string },
  work: (existing: Existing) => Promise<T>,
): Promise<T> {
  const [IAM, SQS, Events] = await Promise.all([
    import('@aws-sdk/client-iam'),
    import('@aws-sdk/client-sqs'),
    import('@aws-sdk/client-eventbridge'),
  ]);
  const clients = await Promise.all([iamClient(aws), eksClient(aws), sqsClient(aws), eventBridgeClient(aws)]);
  const [iam, eks, sqs, events] = clients;

  async function rule(Name: string, queueArn: string): Promise<FoundRule[]> {
    const described = await ifThere('events:DescribeRule', events.send(new Events.DescribeRuleCommand({ Name })));
    const listed = await ifThere(
      'events:ListTargetsByRule',
      events.send(new Events.ListTargetsByRuleCommand({ Rule: Name })),
    );
    const target = listed?.Targets?.find(({ Arn }) => Arn === queueArn)?.Id;
    return target === undefined ? [] : [{ name: Name, pattern: described?.EventPattern ?? '{}', target }];
  }

  const existing: Existing = {
    async role(RoleName) {
      const { Role } = (await ifThere('iam:GetRole', iam.send(new IAM.GetRoleCommand({ RoleName })))) ?? {};
      if (!Role?.Arn) return undefined;
      const pages = IAM.paginateListAttachedRolePolicies({ client: iam }, { RoleName });
      const attached = await ifThere(
        'iam:ListAttachedRolePolicies',
        allItems(pages, (page) => page.AttachedPolicies),
      );
      const policies = attached?.flatMap(({ PolicyArn }) => PolicyArn ?? []) ?? [];
      const trust = Role.AssumeRolePolicyDocument ?? '';
      return { arn: Role.Arn, trust: trust.startsWith('%') ? decodeURIComponent(trust) : trust, policies };
    },
    hasPolicy: async (PolicyArn) =>
      Boolean(await ifThere('iam:GetPolicy', iam.send(new IAM.GetPolicyCommand({ PolicyArn })))),
    hasAccessEntry: async (principalArn) =>
      Boolean(
        await ifThere(
          'eks:DescribeAccessEntry',
          eks.send(new DescribeAccessEntryCommand({ clusterName, principalArn })),
        ),
      ),
    async association(account) {
      const list = eks.send(new ListPodIdentityAssociationsCommand({ clusterName, ...account }));
      const id = (await ifThere('eks:ListPodIdentityAssociations', list))?.associations?.[0]?.associationId;
      if (id === undefined) return undefined;
      const describe = eks.send(new DescribePodIdentityAssociationCommand({ clusterName, associationId: id }));
      const roleArn = (await ifThere('eks:DescribePodIdentityAssociation', describe))?.association?.roleArn;
      return roleArn === undefined ? undefined : { id, roleArn };
    },
    async queue(QueueName) {
      return (await ifThere('sqs:GetQueueUrl', sqs.send(new SQS.GetQueueUrlCommand({ QueueName }))))?.QueueUrl;
    },
    async rules(TargetArn) {
      const names: string[] = [];
      let NextToken: string | undefined;
      do {
        const page = await ifThere(
          'events:ListRuleNamesByTarget',
          events.send(new Events.ListRuleNamesByTargetCommand({ TargetArn, NextToken })),
        );
        names.push(...(page?.RuleNames ?? []));
        NextToken = page?.NextToken;
      } while (NextToken);
      return (await Promise.all(names.sort().map((name) => rule(name, TargetArn)))).flat();
    },
  };
  try {
    return await work(existing);
  } finally {
    for (const client of clients) client.destroy();
  }
}
