// The source `--cluster`. It only reads.

import type { Report } from '../../base/diagnostics/diagnostic.js';
import type { Located } from '../../base/diagnostics/origin.js';
import type { ValueMap } from '../../base/tree.js';
import { connect, hasStatus, type KubeClient } from '../../clients/kube/client.js';
import type { KubeconfigOptions } from '../../clients/kube/kubeconfig.js';
import { NODE_CLASSES, NODE_POOLS, type LiveObject, type Resource } from '../../clients/kube/resources.js';
import { codes } from '../../compiler/importer/codes.js';
import type { ClusterFacts } from '../../compiler/importer/facts.js';
import { readControllers } from '../../deploy/live.js';
import { KINDS } from '../../karpenter/schema/kinds.js';
import { objectId } from '../../karpenter/types.js';

const PROVISIONERS = { apiVersion: 'karpenter.sh/v1alpha5', kind: 'Provisioner' };
const EKS_ARN = /^arn:aws[a-z-]*:eks:([a-z\d-]+):\d{12}:cluster\/([\w-]+)$/;
const EKS_ENDPOINT = /\.([a-z]{2,4}(?:-[a-z]+)+-\d+)\.(?:eks\.amazonaws\.com(?:\.cn)?|api\.aws)(?::\d+)?\/?$/;

/** Karpenter before 1.0 serves only v1beta1. */
async function readKind(
  cluster: KubeClient,
  { apiVersion, kind }: Pick<Resource, 'apiVersion' | 'kind'>,
): Promise<LiveObject[]> {
  const resource = (await cluster.resource(apiVersion, kind)) ?? (await cluster.resource(`${apiVersion}beta1`, kind));
  return resource ? cluster.snapshot(resource) : [];
}

/** Without any pool, the cluster's Provisioners are read, so that the error names the way forward. */
async function readPools(cluster: KubeClient): Promise<LiveObject[]> {
  const pools = await readKind(cluster, NODE_POOLS);
  return pools.length > 0 ? pools : readKind(cluster, PROVISIONERS);
}

/** For what an import can do without. */
async function ifAllowed(what: string, reading: Promise<LiveObject[]>, report: Report): Promise<LiveObject[]> {
  return reading.catch((error: unknown) => {
    if (!hasStatus(error, 403)) throw error;
    report(codes.unknown, { message: `You may not list ${what}, so the import goes without.` });
    return [];
  });
}

/** `aws eks update-kubeconfig` names a cluster by its ARN, and an endpoint of EKS holds its region. */
export function kubeconfigFacts(entry: string, server: string): ClusterFacts {
  const [, region = EKS_ENDPOINT.exec(server)?.[1], name] = EKS_ARN.exec(entry) ?? [];
  return { name, region };
}

function located(object: LiveObject): Located<ValueMap> {
  const origin = { kind: 'built-in', name: `the cluster's ${objectId(object)}` } as const;
  return { value: object, locate: (path) => ({ origin, path }) };
}

export async function readCluster(
  options: KubeconfigOptions,
  report: Report,
): Promise<{ documents: Located<ValueMap>[]; connection: ClusterFacts }> {
  const cluster = connect(options);
  const [kubernetesVersion, ...lists] = await Promise.all([
    cluster.version(),
    readPools(cluster),
    readKind(cluster, NODE_CLASSES),
    ifAllowed('NodeOverlays', readKind(cluster, { ...KINDS.NodeOverlay, kind: 'NodeOverlay' }), report),
    ifAllowed("Deployments to find Karpenter's controller", readControllers(cluster), report),
  ]);
  const facts = kubeconfigFacts(cluster.config.getCurrentCluster()?.name ?? '', cluster.server);
  return { documents: lists.flat().map(located), connection: { ...facts, kubernetesVersion } };
}
