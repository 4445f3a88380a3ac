// What surrounds the construct in a printed folder: the `terraform` block, the providers and the outputs.

import { AwsProvider } from '@cdktf/provider-aws/lib/provider/index.js';
import { HelmProvider, type HelmProviderKubernetes } from '@cdktf/provider-helm/lib/provider/index.js';
import { TerraformOutput } from 'cdktf';
import type { Construct } from 'constructs';
import type { Cluster } from './constructs/cluster.js';
import { hclString } from './expression.js';
import type { Block, JsonObject } from './hcl/print.js';
import type { Karpenter } from './karpenter.js';
import { fileScope } from './layout.js';

/** Helm's provider has had `take_ownership` since 3.1. */
const REQUIRED_PROVIDERS = {
  aws: { source: 'hashicorp/aws', version: '~> 6.0' },
  helm: { source: 'hashicorp/helm', version: '~> 3.1' },
};

/** The only settings of a backend that are blocks, by the backend's type. */
const BACKEND_BLOCKS: Readonly<Record<string, string>> = { remote: 'workspaces', kubernetes: 'exec' };

export function backendBlock(type: string, settings: JsonObject): Block {
  const nested = Object.entries(BACKEND_BLOCKS).find(([owner, name]) => owner === type && settings[name])?.[1];
  if (nested === undefined) return { type: 'backend', labels: [type], groups: [settings] };
  const { [nested]: inner, ...rest } = settings;
  return { type: 'backend', labels: [type], groups: [rest], blocks: [{ type: nested, groups: [inner as JsonObject] }] };
}

export function terraformBlock(backend?: Block): Block {
  return {
    type: 'terraform',
    groups: [{ required_version: '>= 1.5' }],
    blocks: [{ type: 'required_providers', groups: [REQUIRED_PROVIDERS] }, ...(backend ? [backend] : [])],
  };
}

/** A token from `aws eks get-token` is fetched when it is needed, so it cannot expire in a long apply. */
function tokenAccess({ eks, clusterName, region }: Cluster): HelmProviderKubernetes {
  return {
    host: eks.endpoint,
    clusterCaCertificate: hclString`base64decode(${eks.fqn}.certificate_authority[0].data)`,
    exec: {
      apiVersion: 'client.authentication.k8s.io/v1beta1',
      command: 'aws',
      args: ['eks', 'get-token', '--cluster-name', clusterName, '--region', region, '--output', 'json'],
    },
  };
}

export interface Access {
  readonly region: string | undefined;
  readonly kubeconfig: string | undefined;
  readonly context: string | undefined;
}

export function addProviders(stack: Construct, cluster: Cluster, { region, kubeconfig, context }: Access): void {
  const scope = fileScope(stack, 'providers');
  new AwsProvider(scope, 'aws', { region });
  new HelmProvider(scope, 'helm', {
    kubernetes: kubeconfig === undefined ? tokenAccess(cluster) : { configPath: kubeconfig, configContext: context },
  });
}

export function addOutputs(stack: Construct, karpenter: Karpenter): void {
  const { cluster, nodeRole, controllerRole, provisionerRole, queue } = karpenter;
  const outputs = {
    cluster_name: [cluster.clusterName, 'The EKS cluster.'],
    node_role_name: [nodeRole.name, "The name of the nodes' IAM role."],
    node_role_arn: [nodeRole.needsLookUp ? undefined : nodeRole.arn, "The ARN of the nodes' IAM role."],
    controller_role_name: [controllerRole?.name, "The name of the controller's IAM role."],
    controller_role_arn: [controllerRole?.arn, "The ARN of the controller's IAM role."],
    provisioner_role_arn: [provisionerRole?.arn, "The ARN of the provisioner's IAM role."],
    queue_name: [queue?.name, 'The name of the interruption queue.'],
    queue_arn: [queue?.arn, 'The ARN of the interruption queue.'],
  };
  for (const [name, [value, description]] of Object.entries(outputs)) {
    if (value !== undefined) new TerraformOutput(stack, `output.${name}`, { value, description });
  }
}
