import { resolve } from 'node:path';
import { DescribeClusterCommand } from '@aws-sdk/client-eks';
import { eksClient } from '../clients/aws/clients.js';
import { awsErrorCode, awsFailure } from '../clients/aws/errors.js';
import { callerOf } from '../clients/aws/identity.js';
import type { AwsIdentity } from '../base/aws-identity.js';
import { failure, KarpctlError } from '../base/diagnostics/diagnostic.js';
import { KubeClient, hasStatus } from '../clients/kube/client.js';
import { codes as clusterCodes } from '../clients/kube/codes.js';
import { eksConfig, loadKubeconfig, type KubeconfigOptions } from '../clients/kube/kubeconfig.js';
import { CONFIG_MAPS } from '../clients/kube/resources.js';
import { codes } from './codes.js';
import { findProgram } from '../base/program.js';
import type { Target } from './target.js';

/** The cluster as EKS describes it. */
export interface EksCluster {
  readonly name: string;
  readonly arn: string;
  readonly region: string;
  /** As whom it was read. With the region, this makes the cluster the options of every other AWS client. */
  readonly identity?: AwsIdentity | undefined;
  readonly endpoint: string;
  readonly caData: string;
  readonly version: string;
  readonly authenticationMode?: string | undefined;
  readonly ipFamily?: string | undefined;
  /** The URL of its OIDC issuer. */
  readonly issuer?: string | undefined;
  readonly isAutoMode?: boolean | undefined;
}

/** Another account may well have a cluster of the same name. */
async function checkAccount({ account, identity, region, cluster, written }: Target): Promise<void> {
  if (account === undefined) return;
  const caller = await callerOf({ region, identity });
  if (caller.account === account) return;
  const profile = identity?.profile;
  throw failure(codes.wrongAccount, {
    ...written?.().config.locate(['terraform', 'account']),
    message: `The cluster "${cluster}" is in the account ${account}, but ${profile === undefined ? 'these credentials are' : `the profile "${profile}" is`} for the account ${caller.account} (${caller.arn}).`,
    fix: `Use credentials for the account ${account}. To choose them for each environment, set terraform.profile or terraform.assumeRole.`,
  });
}

/** Every command that works on a cluster starts here, so none gets further in the wrong account. */
export async function describeCluster(target: Target): Promise<EksCluster> {
  const { cluster: name, identity } = target;
  await checkAccount(target);
  const eks = await eksClient({ region: target.region, identity });
  try {
    const answer = await eks.send(new DescribeClusterCommand({ name })).catch((error: unknown) => {
      if (awsErrorCode(error) !== 'ResourceNotFoundException') throw awsFailure(error, 'eks:DescribeCluster');
    });
    const region = await eks.config.region();
    const { arn = '', endpoint, certificateAuthority, version = '', status, ...more } = answer?.cluster ?? {};
    const traits = {
      identity,
      authenticationMode: more.accessConfig?.authenticationMode,
      ipFamily: more.kubernetesNetworkConfig?.ipFamily,
      issuer: more.identity?.oidc?.issuer,
      isAutoMode: more.computeConfig?.enabled,
    };
    if (endpoint) return { name, arn, region, endpoint, caData: certificateAuthority?.data ?? '', version, ...traits };
    throw failure(
      codes.clusterNotFound,
      answer
        ? { message: `The EKS cluster "${name}" is ${status}, and has no endpoint.`, fix: 'Wait until it is ACTIVE.' }
        : {
            message: `This AWS account has no EKS cluster "${name}" in ${region}.`,
            fix: 'Check "name" and "region" in the config, and the account with `aws sts get-caller-identity`.',
          },
    );
  } finally {
    eks.destroy();
  }
}

export function sameServer(a: string, b: string): boolean {
  return URL.canParse(a) && URL.canParse(b) && new URL(a).href === new URL(b).href;
}

/** Through a tunnel or an access proxy the address is another, but each cluster publishes its own authority. */
async function hasAuthority(cluster: KubeClient, { caData }: EksCluster): Promise<boolean> {
  const published = await cluster
    .get<{ data?: Record<string, string> }>(CONFIG_MAPS, { name: 'kube-root-ca.crt', namespace: 'kube-system' })
    .catch((error: unknown) => {
      if (!hasStatus(error, 401, 403)) throw error;
    });
  const authority = Buffer.from(caData, 'base64').toString().trim();
  return authority !== '' && published?.data?.['ca.crt']?.includes(authority) === true;
}

async function confirmIdentity(cluster: KubeClient, eks: EksCluster): Promise<void> {
  if (sameServer(cluster.server, eks.endpoint)) return;
  const context = cluster.config.currentContext;
  const fault = `The kubeconfig's context "${context}" points to ${cluster.server}, not to the EKS cluster "${eks.name}" at ${eks.endpoint}`;
  const fix = `Set terraform.kubeContext to that cluster's context, or run "aws eks update-kubeconfig --name ${eks.name} --region ${eks.region}".`;
  const confirmed = await hasAuthority(cluster, eks).catch((error: unknown) => {
    if (!(error instanceof KarpctlError)) throw error;
    throw failure(clusterCodes.clusterUnreachable, { message: `${fault}. ${error.message}`, fix });
  });
  if (!confirmed) throw failure(codes.wrongCluster, { message: `${fault}.`, fix });
}

async function byKubeconfig(options: KubeconfigOptions, eks: EksCluster): Promise<KubeClient> {
  const cluster = new KubeClient(loadKubeconfig(options));
  await confirmIdentity(cluster, eks);
  return cluster;
}

function lacksAwsCli({ kubeconfig }: Target): boolean {
  return kubeconfig === undefined && findProgram('aws') === undefined;
}

/** Reaches the cluster in just the way that the generated Terraform does, and refuses any other cluster. */
export async function reachCluster(target: Target, eks: EksCluster, folder: string): Promise<KubeClient> {
  if (lacksAwsCli(target)) {
    throw failure(clusterCodes.clusterCredentials, {
      message: `The token for the cluster "${eks.name}" comes from the AWS CLI, and "aws" is not on PATH.`,
      fix: 'Install it, or name a kubeconfig in the config: terraform: {kubeconfig: ~/.kube/config}',
    });
  }
  const { kubeconfig: path, context } = target;
  if (path === undefined) return new KubeClient(eksConfig(eks));
  return byKubeconfig({ kubeconfig: path.startsWith('~') ? path : resolve(folder, path), context }, eks);
}

/** Where no Terraform has to follow, kubectl's own kubeconfig can stand in for the AWS CLI. */
export function reachWithoutTerraform(target: Target, eks: EksCluster, folder: string): Promise<KubeClient> {
  return lacksAwsCli(target) ? byKubeconfig({}, eks) : reachCluster(target, eks, folder);
}
