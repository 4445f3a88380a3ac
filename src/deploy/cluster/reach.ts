import { Redactor } from '../../base/secrets.js';
import { hasStatus, type KubeClient } from '../../clients/kube/client.js';
import { describeCluster, reachWithoutTerraform, type EksCluster } from '../access.js';
import { readOwnReleases } from '../live.js';
import { secretsOfReleases } from '../secrets.js';
import type { Target } from '../target.js';

export interface Reached {
  readonly eks: EksCluster;
  readonly cluster: KubeClient;
}

export function unlessForbidden(error: unknown): undefined {
  if (hasStatus(error, 403)) return undefined;
  throw error;
}

/** The config's cluster, for a command that only reads. */
export async function reach(target: Target, folder: string): Promise<Reached> {
  const eks = await describeCluster(target);
  return { eks, cluster: await reachWithoutTerraform(target, eks, folder) };
}

/** Hides the sensitive values that are deployed, as far as Helm's records may be read. */
export async function deployedSecrets(cluster: KubeClient, target: Pick<Target, 'namespace'>): Promise<Redactor> {
  const releases = await readOwnReleases(cluster, target).catch(unlessForbidden);
  return new Redactor().add(secretsOfReleases(releases ?? []));
}
