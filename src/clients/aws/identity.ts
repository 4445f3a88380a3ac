import type { AssumeRoleCommandOutput } from '@aws-sdk/client-sts';
import { SESSION_NAME, type AwsIdentity } from '../../base/aws-identity.js';
import { failure } from '../../base/diagnostics/diagnostic.js';
import { regionFromEnvironment, stsClient, type AwsOptions } from './clients.js';
import { codes } from './codes.js';
import { awsErrorCode, awsFailure, callAws } from './errors.js';

export interface AwsCredentials {
  readonly accessKeyId: string;
  readonly secretAccessKey: string;
  readonly sessionToken?: string | undefined;
  readonly expiration?: Date | undefined;
}

async function assume(RoleArn: string, options: AwsOptions): Promise<AwsCredentials> {
  const { AssumeRoleCommand } = await import('@aws-sdk/client-sts');
  const sts = await stsClient(options);
  const refused = (error: unknown): never => {
    if (awsErrorCode(error) !== 'AccessDenied') throw awsFailure(error, `sts:AssumeRole on ${RoleArn}`);
    throw failure(codes.accessDenied, {
      message: `AWS does not let these credentials assume ${RoleArn}: ${(error as Error).message}`,
      fix: 'Check that the role exists, that its trust policy names you, and that you may call sts:AssumeRole on it.',
    });
  };
  const { Credentials: given }: AssumeRoleCommandOutput = await sts
    .send(new AssumeRoleCommand({ RoleArn, RoleSessionName: SESSION_NAME }))
    .catch(refused)
    .finally(() => sts.destroy());
  return {
    accessKeyId: given?.AccessKeyId ?? '',
    secretAccessKey: given?.SecretAccessKey ?? '',
    sessionToken: given?.SessionToken,
    expiration: given?.Expiration,
  };
}

/** The SDK's usual chain would pass over a profile that does not exist, and go on with the machine's own role. */
async function ofProfile(profile: string, region: string | undefined, requestHandler: object): Promise<AwsCredentials> {
  const { fromIni } = await import('@aws-sdk/credential-provider-ini');
  // The region is the caller's, and only a default: SSO has one of its own.
  const init = {
    profile,
    ignoreCache: true,
    clientConfig: { requestHandler },
    parentClientConfig: { region, profile },
  };
  return fromIni(init)().catch((error: unknown) => {
    if (!(error instanceof Error) || !error.name.endsWith('ProviderError')) throw error;
    throw failure(codes.credentials, {
      message: `The AWS profile "${profile}" of terraform.profile gives no credentials: ${error.message.split('\n')[0]}`,
      fix: `Sign in with \`aws sso login --profile ${profile}\`, or set it up with \`aws configure --profile ${profile}\`.`,
    });
  });
}

/** Fresh credentials of an identity. `transport` is how the SDK reaches STS or SSO for a profile that needs them. */
export function credentialsOf(
  { profile, assumeRole }: AwsIdentity,
  options: AwsOptions,
  transport: object,
): Promise<AwsCredentials> {
  if (assumeRole !== undefined) return assume(assumeRole, { ...options, identity: { profile } });
  return ofProfile(profile ?? 'default', options.region ?? regionFromEnvironment(), transport);
}

/** Whose the credentials are. AWS asks no permission for this. */
export async function callerOf(options: AwsOptions): Promise<{ account: string; arn: string }> {
  const { GetCallerIdentityCommand } = await import('@aws-sdk/client-sts');
  const sts = await stsClient(options);
  const answer = await callAws('sts:GetCallerIdentity', () => sts.send(new GetCallerIdentityCommand())).finally(() =>
    sts.destroy(),
  );
  return { account: answer.Account ?? '', arn: answer.Arn ?? '' };
}
