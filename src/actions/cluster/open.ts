// How `status`, `why` and `snapshot` come by their config, if there is one, and by their cluster.

import { Redactor } from '../../base/secrets.js';
import { getPath } from '../../base/tree.js';
import type { KubeClient } from '../../clients/kube/client.js';
import { compile } from '../../compiler/compile.js';
import { findConfig } from '../../compiler/config/find.js';
import { DEFAULT_NAMESPACE } from '../../compiler/config/terraform-settings.js';
import type { Lowered } from '../../compiler/lower/fleet.js';
import { sensitiveLeaves } from '../../formats/helm-values/sensitive.js';
import type { ClusterInventory } from '../../karpenter/cluster/inventory.js';
import { isNewerThanKnown } from '../../karpenter/features.js';
import { karpenterVersion, type KarpenterVersion } from '../../karpenter/version.js';
import { misuse } from '../codes.js';
import { hasValues } from '../compiling.js';
import { poolsUnder } from '../finding.js';
import type { Host } from '../host.js';
import type { ClusterOptions, ProjectOptions, SnapshotSource } from '../options.js';

export function snapshotPaths({ snapshot = [] }: SnapshotSource): string[] {
  return [snapshot].flat();
}

/** The config's warnings are for `validate`. Here they would bury what is wrong with the cluster. */
export async function optionalConfig(options: ProjectOptions, host: Host): Promise<Lowered | undefined> {
  const isNamed = options.config ?? options.env ?? options.name;
  if (isNamed === undefined && !hasValues(options) && !findConfig()) return undefined;
  return compile(await poolsUnder({ ...options, checks: false }, host));
}

/** A snapshot of one cluster says nothing of another. */
export function checkSameCluster({ cluster }: ClusterInventory, name: string | undefined): void {
  if (!cluster?.name || name === undefined || cluster.name === name) return;
  throw misuse(
    `The snapshot is of the cluster "${cluster.name}", and the config is for "${name}".`,
    "Choose that cluster's environment with --env, or give this cluster's snapshot.",
  );
}

/** The version that the cluster's controller is labelled with. */
export function controllerVersionOf(inventory: ClusterInventory): KarpenterVersion | undefined {
  for (const { value } of inventory.of('Deployment') ?? []) {
    const label = (key: string): unknown => getPath(value, ['metadata', 'labels', `app.kubernetes.io/${key}`]);
    const [release, minor] = /^1\.(\d+)\.\d+/.exec(String(label('version'))) ?? [];
    if (!release || label('name') === 'karpctl-provisioner' || isNewerThanKnown(release)) continue;
    return { ...karpenterVersion(Number(minor)), release };
  }
  return undefined;
}

export interface Connected {
  readonly cluster: KubeClient;
  readonly facts: NonNullable<ClusterInventory['cluster']>;
  /** Whether AWS was asked for it, so that there are credentials. */
  readonly isFromEks: boolean;
  readonly redactor: Redactor;
}

export function secretsOfConfig(lowered: Lowered | undefined): string[] {
  return lowered ? sensitiveLeaves(lowered.merged).map(({ value }) => String(value)) : [];
}

/** The config's cluster, as `status` reaches it. Without a config that names one, or where a flag says so, kubectl's. */
export async function connectTo(options: ClusterOptions, lowered: Lowered | undefined): Promise<Connected> {
  const { deployedSecrets, reach } = await import('../../deploy/cluster/reach.js');
  const namespace = lowered?.config.terraform.namespace ?? DEFAULT_NAMESPACE;
  const connected = async (cluster: KubeClient, facts: Connected['facts'], isFromEks: boolean): Promise<Connected> => {
    const redactor = await deployedSecrets(cluster, { namespace });
    return { cluster, facts, isFromEks, redactor: redactor.add(secretsOfConfig(lowered)) };
  };
  if (lowered?.config.name !== undefined && options.kubeconfig === undefined && options.context === undefined) {
    const { targetOf } = await import('../../deploy/target.js');
    const { folder } = lowered.config;
    const { eks, cluster } = await reach(targetOf(lowered, folder), folder);
    return connected(cluster, { name: eks.name, region: eks.region, version: eks.version, arn: eks.arn }, true);
  }
  const { connect } = await import('../../clients/kube/client.js');
  const { kubeconfigFacts } = await import('../import/cluster.js');
  const cluster = connect(options);
  const { name = '', region = '' } = kubeconfigFacts(cluster.config.getCurrentCluster()?.name ?? '', cluster.server);
  return connected(cluster, { name, region, version: (await cluster.version()) ?? '', arn: '' }, false);
}

export function redactorOf(lowered: Lowered | undefined): Redactor {
  return new Redactor().add(secretsOfConfig(lowered));
}
