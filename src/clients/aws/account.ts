// Look-ups of what an account and its cluster have, besides the things that selectors match.

import { GetEbsDefaultKmsKeyIdCommand, GetEbsEncryptionByDefaultCommand, type EC2Client } from '@aws-sdk/client-ec2';
import {
  DescribeFargateProfileCommand,
  ListPodIdentityAssociationsCommand,
  paginateListAccessEntries,
  paginateListFargateProfiles,
  type FargateProfileSelector,
} from '@aws-sdk/client-eks';
import { eksClient, iamClient, kmsClient, type AwsOptions } from './clients.js';
import { allItems } from './describe.js';
import { awsErrorCode, callAws } from './errors.js';

/** A KMS key that the account manages itself. */
export interface CustomerKey {
  readonly arn: string;
  /** Such as `Enabled` or `PendingDeletion`. */
  readonly state: string;
  /** The JSON of its key policy. */
  readonly policy: string;
  readonly grantees: readonly string[];
}

/** Each throws a worded failure where AWS does not answer. */
export interface AccountReader {
  hasRole(name: string): Promise<boolean>;
  /** The names of a role's attached and inline policies. A role that does not exist has none. */
  policiesOf(role: string): Promise<string[]>;
  hasOidcProvider(arn: string): Promise<boolean>;
  hasAssociation(namespace: string, serviceAccount: string): Promise<boolean>;
  /** The ARNs of the principals that have one. */
  accessEntries(): Promise<string[]>;
  fargateSelectors(): Promise<FargateProfileSelector[]>;
  encryptsByDefault(): Promise<boolean>;
  /** Nothing where it is the key that AWS manages, which the whole account may use. */
  defaultEbsKey(): Promise<CustomerKey | undefined>;
}

async function using<C extends { destroy(): void }, T>(made: Promise<C>, work: (client: C) => Promise<T>): Promise<T> {
  const client = await made;
  return work(client).finally(() => client.destroy());
}

function unlessAbsent<T>(action: string, call: () => Promise<T>): Promise<T | undefined> {
  return callAws(action, () =>
    call().catch((error: unknown) => {
      if (awsErrorCode(error)?.startsWith('NoSuchEntity')) return undefined;
      throw error;
    }),
  );
}

async function policiesOf(aws: AwsOptions, RoleName: string): Promise<string[]> {
  const { paginateListAttachedRolePolicies, paginateListRolePolicies } = await import('@aws-sdk/client-iam');
  return using(iamClient(aws), async (client) => {
    const attached = await unlessAbsent('iam:ListAttachedRolePolicies', () =>
      allItems(paginateListAttachedRolePolicies({ client }, { RoleName }), (page) => page.AttachedPolicies),
    );
    const inline = await unlessAbsent('iam:ListRolePolicies', () =>
      allItems(paginateListRolePolicies({ client }, { RoleName }), (page) => page.PolicyNames),
    );
    return [...(attached ?? []).map(({ PolicyName = '' }) => PolicyName), ...(inline ?? [])];
  });
}

function fargateSelectors(aws: AwsOptions, clusterName: string): Promise<FargateProfileSelector[]> {
  return using(eksClient(aws), async (client) => {
    const names = await callAws('eks:ListFargateProfiles', () =>
      allItems(paginateListFargateProfiles({ client }, { clusterName }), (page) => page.fargateProfileNames),
    );
    const selectors: FargateProfileSelector[] = [];
    for (const fargateProfileName of names) {
      const { fargateProfile } = await callAws('eks:DescribeFargateProfile', () =>
        client.send(new DescribeFargateProfileCommand({ clusterName, fargateProfileName })),
      );
      selectors.push(...(fargateProfile?.selectors ?? []));
    }
    return selectors;
  });
}

async function defaultEbsKey(aws: AwsOptions, ec2: EC2Client): Promise<CustomerKey | undefined> {
  const { KmsKeyId } = await callAws('ec2:GetEbsDefaultKmsKeyId', () => ec2.send(new GetEbsDefaultKmsKeyIdCommand()));
  if (!KmsKeyId || KmsKeyId.endsWith('alias/aws/ebs')) return undefined;
  const { DescribeKeyCommand, GetKeyPolicyCommand, paginateListGrants } = await import('@aws-sdk/client-kms');
  return using(kmsClient(aws), async (client) => {
    const described = await callAws('kms:DescribeKey', () => client.send(new DescribeKeyCommand({ KeyId: KmsKeyId })));
    const { Arn: KeyId = KmsKeyId, KeyManager, KeyState = 'Enabled' } = described.KeyMetadata ?? {};
    if (KeyManager === 'AWS') return undefined;
    const { Policy = '{}' } = await callAws('kms:GetKeyPolicy', () =>
      client.send(new GetKeyPolicyCommand({ KeyId, PolicyName: 'default' })),
    );
    const grants = await callAws('kms:ListGrants', () =>
      allItems(paginateListGrants({ client, pageSize: 100 }, { KeyId }), (page) => page.Grants),
    );
    return { arn: KeyId, state: KeyState, policy: Policy, grantees: grants.flatMap((it) => it.GranteePrincipal ?? []) };
  });
}

export function accountReader(aws: AwsOptions, clusterName: string, ec2: EC2Client): AccountReader {
  return {
    async hasRole(RoleName) {
      const { GetRoleCommand } = await import('@aws-sdk/client-iam');
      const found = await using(iamClient(aws), (iam) =>
        unlessAbsent('iam:GetRole', () => iam.send(new GetRoleCommand({ RoleName }))),
      );
      return found !== undefined;
    },
    policiesOf: (role) => policiesOf(aws, role),
    async hasOidcProvider(OpenIDConnectProviderArn) {
      const { GetOpenIDConnectProviderCommand: Command } = await import('@aws-sdk/client-iam');
      const found = await using(iamClient(aws), (iam) =>
        unlessAbsent('iam:GetOpenIDConnectProvider', () => iam.send(new Command({ OpenIDConnectProviderArn }))),
      );
      return found !== undefined;
    },
    async hasAssociation(namespace, serviceAccount) {
      const command = new ListPodIdentityAssociationsCommand({ clusterName, namespace, serviceAccount });
      const { associations = [] } = await using(eksClient(aws), (eks) =>
        callAws('eks:ListPodIdentityAssociations', () => eks.send(command)),
      );
      return associations.length > 0;
    },
    accessEntries: () =>
      using(eksClient(aws), (client) =>
        callAws('eks:ListAccessEntries', () =>
          allItems(paginateListAccessEntries({ client }, { clusterName }), (page) => page.accessEntries),
        ),
      ),
    fargateSelectors: () => fargateSelectors(aws, clusterName),
    async encryptsByDefault() {
      const command = new GetEbsEncryptionByDefaultCommand();
      return (await callAws('ec2:GetEbsEncryptionByDefault', () => ec2.send(command))).EbsEncryptionByDefault === true;
    },
    defaultEbsKey: () => defaultEbsKey(aws, ec2),
  };
}
