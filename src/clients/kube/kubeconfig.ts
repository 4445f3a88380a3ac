import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { tokenArguments, type AwsIdentity } from '../../base/aws-identity.js';
import { failure } from '../../base/diagnostics/diagnostic.js';
import { didYouMean, listed } from '../../base/diagnostics/wording.js';
import { codes } from './codes.js';
import { withProxy } from './proxy.js';

export interface KubeconfigOptions {
  /** One file, or several as in `KUBECONFIG`. The default is `KUBECONFIG`, then `~/.kube/config`. */
  readonly kubeconfig?: string | undefined;
  readonly context?: string | undefined;
}

/** The absolute paths that kubectl would read. Some may not exist. */
export function kubeconfigPaths(given: string | undefined): string[] {
  const list = given || process.env.KUBECONFIG || join(homedir(), '.kube', 'config');
  return list
    .split(delimiter)
    .filter((path) => path !== '')
    .map((path) => resolve(path.replace(/^~(?=$|[\\/])/, homedir)));
}

function readKubeconfig(path: string): KubeConfig {
  const config = new KubeConfig();
  try {
    config.loadFromFile(path, { onInvalidEntry: 'filter' });
  } catch (error) {
    // An empty file parses to nothing, which the library then trips over. kubectl skips it.
    if (error instanceof TypeError) return new KubeConfig();
    // Only the first line: a YAML error goes on to quote the file, which holds credentials.
    const cause = (error instanceof Error ? error.message : String(error)).split('\n')[0];
    throw failure(codes.invalidKubeconfig, {
      message: `The kubeconfig ${path} cannot be read: ${cause}`,
      fix: 'Repair the file, or write it again with "aws eks update-kubeconfig".',
    });
  }
  return config;
}

/** In kubectl and Terraform the first file to define a name wins. The library's own merge prefers the last, or fails. */
function mergeKubeconfigs(configs: readonly KubeConfig[]): KubeConfig {
  const merged = new KubeConfig();
  merged.loadFromOptions({
    clusters: configs.flatMap((config) => config.clusters.map(withProxy)),
    users: configs.flatMap((config) => config.users),
    contexts: configs.flatMap((config) => config.contexts),
    currentContext: configs.find((config) => config.currentContext)?.currentContext ?? '',
  });
  return merged;
}

/** Reads a kubeconfig as kubectl does, but never falls back to a server that nobody named. */
export function loadKubeconfig({ kubeconfig, context }: KubeconfigOptions): KubeConfig {
  const paths = kubeconfigPaths(kubeconfig);
  const present = paths.filter((path) => existsSync(path));
  if (present.length === 0) {
    throw failure(codes.invalidKubeconfig, {
      message: `There is no kubeconfig at ${listed(paths, 'or')}.`,
      fix: 'Write one with "aws eks update-kubeconfig --name CLUSTER", or point KUBECONFIG at yours.',
    });
  }
  const config = mergeKubeconfigs(present.map(readKubeconfig));
  if (context !== undefined) config.setCurrentContext(context);
  if (config.getCurrentCluster()) return config;

  const names = [...new Set(config.contexts.map(({ name }) => name))];
  const wanted = config.currentContext;
  const lacking = names.includes(wanted) ? 'cluster for the context' : 'context';
  const fault = wanted ? `has no ${lacking} "${wanted}"` : 'has no current context';
  const choices =
    names.length > 0 ? `Choose one of ${listed(names, 'or', 8)}.` : 'Add one with "aws eks update-kubeconfig".';
  throw failure(codes.invalidKubeconfig, {
    message: `The kubeconfig ${listed(present)} ${fault}.`,
    fix: (!names.includes(wanted) && didYouMean(wanted, names)) || choices,
  });
}

/** The same cluster and user, without the token that a credential program last gave. The library keeps that until it expires. */
export function withoutCachedToken({ clusters, users, contexts, currentContext }: KubeConfig): KubeConfig {
  const config = new KubeConfig();
  config.loadFromOptions({ clusters, users, contexts, currentContext });
  return config;
}

/** The pod's own ServiceAccount. */
export function inClusterConfig(): KubeConfig {
  const config = new KubeConfig();
  config.loadFromCluster();
  return config;
}

/** An EKS cluster, with a token from the AWS CLI, as the generated Terraform reaches it. */
export function eksConfig(eks: {
  name: string;
  region: string;
  endpoint: string;
  caData: string;
  identity?: AwsIdentity | undefined;
}): KubeConfig {
  const config = new KubeConfig();
  const args = tokenArguments(eks.name, eks.region, eks.identity);
  config.loadFromClusterAndUser(
    withProxy({ name: eks.name, server: eks.endpoint, caData: eks.caData, skipTLSVerify: false }),
    { name: 'aws', exec: { command: 'aws', args } },
  );
  return config;
}
