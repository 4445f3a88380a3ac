// Each client's SDK is loaded only when that client is asked for.

import type { Agent } from 'node:https';
import type { EC2Client } from '@aws-sdk/client-ec2';
import type { EKSClient } from '@aws-sdk/client-eks';
import type { EventBridgeClient } from '@aws-sdk/client-eventbridge';
import type { IAMClient } from '@aws-sdk/client-iam';
import type { KMSClient } from '@aws-sdk/client-kms';
import type { PricingClient } from '@aws-sdk/client-pricing';
import type { SQSClient } from '@aws-sdk/client-sqs';
import type { SSMClient } from '@aws-sdk/client-ssm';
import type { STSClient } from '@aws-sdk/client-sts';
import type { AwsIdentity } from '../../base/aws-identity.js';
import type { AwsCredentials } from './identity.js';
import { callAws, hasExpired } from './errors.js';
import { proxyAgent } from '../../base/proxy.js';

export interface AwsOptions {
  /** The default is `AWS_REGION`, then `AWS_DEFAULT_REGION`, then the profile's. */
  readonly region?: string | undefined;
  /** A profile of the shared AWS config. The default is the SDK's usual chain of credentials. */
  readonly profile?: string | undefined;
  /** A config's own profile and role. */
  readonly identity?: AwsIdentity | undefined;
  /** Tries of one request, the first included. The default is `AWS_MAX_ATTEMPTS`, or 6. */
  readonly maxAttempts?: number | undefined;
}

interface ClientConfig {
  region?: string;
  profile?: string;
  credentials?: () => Promise<AwsCredentials>;
  maxAttempts?: number;
  ignoreCache: boolean;
  requestHandler: {
    connectionTimeout: number;
    requestTimeout: number;
    throwOnRequestTimeout: boolean;
    httpsAgent?: Agent;
  };
}

const ATTEMPTS = 6;

/** The SDK for JavaScript ignores `AWS_DEFAULT_REGION`, which the AWS CLI and Terraform read. */
export function regionFromEnvironment(): string | undefined {
  return process.env.AWS_REGION || process.env.AWS_DEFAULT_REGION || undefined;
}

/** The SDK itself reads `AWS_ENDPOINT_URL` and `AWS_RETRY_MODE`, and backs off with jitter. It sets no time-outs. */
function clientConfig({ region, profile, maxAttempts }: AwsOptions): ClientConfig {
  return {
    region: region ?? regionFromEnvironment(),
    profile,
    maxAttempts: maxAttempts ?? (process.env.AWS_MAX_ATTEMPTS ? undefined : ATTEMPTS),
    // Renewed credentials may come from a file that another program has rewritten.
    ignoreCache: true,
    requestHandler: {
      connectionTimeout: 5_000,
      requestTimeout: 60_000,
      throwOnRequestTimeout: true,
      httpsAgent: proxyAgent(),
    },
  };
}

/** The SDK keeps the credentials until they are about to expire, and then asks again. */
function configWithIdentity(options: AwsOptions): ClientConfig {
  const config = clientConfig(options);
  const { identity = {} } = options;
  if (identity.profile === undefined && identity.assumeRole === undefined) return config;
  const credentials = async (): Promise<AwsCredentials> =>
    (await import('./identity.js')).credentialsOf(identity, options, config.requestHandler);
  return { ...config, profile: identity.profile ?? config.profile, credentials };
}

/** What all of the SDK's clients have. */
interface SdkClient {
  readonly config: { readonly credentials: (options: { forceRefresh: boolean }) => Promise<unknown> };
  readonly middlewareStack: {
    add(
      middleware: <A, R>(next: (args: A) => Promise<R>) => (args: A) => Promise<R>,
      options: { step: 'initialize' },
    ): void;
  };
}

/** The SDK renews only credentials that state when they expire. Those in the shared file do not. */
function renewExpiredCredentials({ config, middlewareStack }: SdkClient): void {
  middlewareStack.add(
    (next) => (args) =>
      next(args).catch(async (error: unknown) => {
        if (!hasExpired(error)) throw error;
        await config.credentials({ forceRefresh: true });
        return next(args);
      }),
    { step: 'initialize' },
  );
}

const NO_NOTICE = 'AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED';

/** A new client prints a notice about the Node that later SDKs need, which is nothing that our users can act on. */
function create<T extends SdkClient>(Client: new (config: ClientConfig) => T, options: AwsOptions): T {
  const wasSet = NO_NOTICE in process.env;
  process.env[NO_NOTICE] ??= 'true';
  try {
    const client = new Client(configWithIdentity(options));
    renewExpiredCredentials(client);
    return client;
  } finally {
    // The environment belongs to the program that uses the library.
    if (!wasSet) delete process.env[NO_NOTICE];
  }
}

/** The region that a client ends up with. `action` names what it is needed for. */
export async function regionOf(client: { config: { region: () => Promise<string> } }, action: string): Promise<string> {
  return callAws(action, () => client.config.region());
}

export async function ec2Client(options: AwsOptions = {}): Promise<EC2Client> {
  return create((await import('@aws-sdk/client-ec2')).EC2Client, options);
}

export async function eksClient(options: AwsOptions = {}): Promise<EKSClient> {
  return create((await import('@aws-sdk/client-eks')).EKSClient, options);
}

export async function pricingClient(options: AwsOptions = {}): Promise<PricingClient> {
  return create((await import('@aws-sdk/client-pricing')).PricingClient, options);
}

export async function ssmClient(options: AwsOptions = {}): Promise<SSMClient> {
  return create((await import('@aws-sdk/client-ssm')).SSMClient, options);
}

export async function stsClient(options: AwsOptions = {}): Promise<STSClient> {
  return create((await import('@aws-sdk/client-sts')).STSClient, options);
}

export async function sqsClient(options: AwsOptions = {}): Promise<SQSClient> {
  return create((await import('@aws-sdk/client-sqs')).SQSClient, options);
}

export async function eventBridgeClient(options: AwsOptions = {}): Promise<EventBridgeClient> {
  return create((await import('@aws-sdk/client-eventbridge')).EventBridgeClient, options);
}

export async function iamClient(options: AwsOptions = {}): Promise<IAMClient> {
  return create((await import('@aws-sdk/client-iam')).IAMClient, options);
}

export async function kmsClient(options: AwsOptions = {}): Promise<KMSClient> {
  return create((await import('@aws-sdk/client-kms')).KMSClient, options);
}
