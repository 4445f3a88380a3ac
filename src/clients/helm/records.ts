// Helm keeps each revision of a release in a Secret. Terraform's provider has no way to read or mend them.

import { gunzipSync, gzipSync } from 'node:zlib';
import { failure } from '../../base/diagnostics/diagnostic.js';
import type { KubeObject } from '../../karpenter/types.js';
import type { ValueMap } from '../../base/tree.js';
import { hasStatus, type KubeClient } from '../kube/client.js';
import { codes } from '../kube/codes.js';
import { SECRETS, type LiveObject } from '../kube/resources.js';
import { manifestObjects, manifestWithout } from './manifest.js';
import { releaseId, type ReleaseName } from './ownership.js';

export type RecordSecret = LiveObject & { type?: string; data?: { release?: string } };

interface HelmRecord {
  info: { status: string; description?: string };
  chart?: { metadata?: { name?: string; version?: string; appVersion?: string }; values?: ValueMap | null };
  config?: ValueMap | null;
  manifest?: string;
}

export interface Release extends ReleaseName {
  readonly revision: number;
  /** Of the last revision: `deployed`, `failed`, `pending-upgrade` and so on. */
  readonly status: string;
  /** False for a first install that never finished. */
  readonly everDeployed: boolean;
  readonly chart: { readonly name: string | undefined; readonly version: string | undefined };
  /** The objects that an upgrade starts from: those of the last revision that was deployed. */
  readonly deployed: readonly KubeObject[];
  /** The objects that an uninstall deletes: those of the very last revision. */
  readonly last: readonly KubeObject[];
  /** The chart's own values and the user's, of the revisions above. */
  readonly values: readonly { readonly chart: ValueMap; readonly user: ValueMap }[];
}

const label = ({ metadata }: LiveObject, key: string): string => metadata.labels?.[key] ?? '';
const revisionOf = (secret: LiveObject): number => Number(label(secret, 'version'));

/** Kubernetes encodes a Secret's data in base64, and Helm has already done so once. */
function decode(secret: RecordSecret): HelmRecord {
  try {
    const bytes = Buffer.from(Buffer.from(secret.data?.release ?? '', 'base64').toString(), 'base64');
    return JSON.parse((bytes[0] === 0x1f ? gunzipSync(bytes) : bytes).toString()) as HelmRecord;
  } catch {
    const { name, namespace } = secret.metadata;
    throw failure(codes.clusterRefused, {
      message: `The Secret ${namespace}/${name} is not a valid Helm release record.`,
    });
  }
}

function encode(record: HelmRecord): string {
  return Buffer.from(gzipSync(JSON.stringify(record)).toString('base64')).toString('base64');
}

async function readRelease(cluster: KubeClient, history: readonly LiveObject[]): Promise<Release | undefined> {
  const newestFirst = history.toSorted((a, b) => revisionOf(b) - revisionOf(a));
  const wanted = new Set([newestFirst[0], newestFirst.find((secret) => label(secret, 'status') === 'deployed')]);
  const fetched = [...wanted].map(async (secret) => secret && cluster.get<RecordSecret>(SECRETS, secret.metadata));
  const secrets = (await Promise.all(fetched)).filter((secret) => secret !== undefined);
  if (!secrets[0]) return undefined;
  const name = { name: label(secrets[0], 'name'), namespace: secrets[0].metadata.namespace ?? '' };
  const records = secrets.map(decode);
  const objects = records.map(({ manifest = '' }) => manifestObjects(manifest, `the release ${releaseId(name)}`));
  const chart = records.at(-1)?.chart?.metadata;
  return {
    ...name,
    revision: revisionOf(secrets[0]),
    status: label(secrets[0], 'status'),
    everDeployed: history.some((secret) => ['deployed', 'superseded'].includes(label(secret, 'status'))),
    chart: { name: chart?.name, version: chart?.version },
    deployed: objects.at(-1) ?? [],
    last: objects[0] ?? [],
    values: records.map((record) => ({ chart: record.chart?.values ?? {}, user: record.config ?? {} })),
  };
}

/** The releases of these names, in every namespace, or in `namespace` alone for a user who may not see the others. */
export async function readReleases(
  cluster: KubeClient,
  names: readonly string[],
  namespace: string,
): Promise<Release[]> {
  const options = { labelSelector: `owner=helm,name in (${names.join(',')})`, metadataOnly: true };
  const secrets = await cluster.snapshot(SECRETS, options).catch((error: unknown) => {
    if (!hasStatus(error, 403)) throw error;
    return cluster.snapshot(SECRETS, { ...options, namespace });
  });
  const histories = new Map<string, LiveObject[]>();
  for (const secret of secrets) {
    const id = `${secret.metadata.namespace}/${label(secret, 'name')}`;
    histories.set(id, [...(histories.get(id) ?? []), secret]);
  }
  const releases = await Promise.all([...histories.values()].map((history) => readRelease(cluster, history)));
  return releases.filter((release) => release !== undefined);
}

/** Every revision of a release, whole. */
export function readRecords(cluster: KubeClient, { name, namespace }: ReleaseName): Promise<RecordSecret[]> {
  return cluster.list<RecordSecret>(SECRETS, { namespace, labelSelector: `owner=helm,name=${name}` });
}

async function rewrite(cluster: KubeClient, secret: RecordSecret, record: HelmRecord): Promise<void> {
  const metadata = { resourceVersion: secret.metadata.resourceVersion, labels: { status: record.info.status } };
  await cluster.patch(SECRETS, secret.metadata, { metadata, data: { release: encode(record) } });
}

/** Whether a Helm that was killed left the release in a state from which it refuses to upgrade. */
export function isStuck({ status }: Release): boolean {
  return status !== 'deployed' && status !== 'failed';
}

/** Records what Helm would have, had it lived to see the operation fail. */
export async function markFailed(cluster: KubeClient, release: Release): Promise<void> {
  const secret = (await readRecords(cluster, release)).find((each) => revisionOf(each) === release.revision);
  if (!secret || label(secret, 'status') !== release.status) return;
  const record = decode(secret);
  const description = `Left ${release.status} by an interrupted run`;
  await rewrite(cluster, secret, { ...record, info: { ...record.info, status: 'failed', description } });
}

/** Makes a release forget some of its objects in every revision, so that no uninstall or rollback deletes them. */
export async function disown(
  cluster: KubeClient,
  release: ReleaseName,
  drop: (object: KubeObject) => boolean,
): Promise<void> {
  for (const secret of await readRecords(cluster, release)) {
    const record = decode(secret);
    const manifest = manifestWithout(record.manifest ?? '', `the release ${releaseId(release)}`, drop);
    if (manifest !== record.manifest) await rewrite(cluster, secret, { ...record, manifest });
  }
}

/** Makes Helm forget a release, and leaves its objects. */
export async function removeRecords(cluster: KubeClient, release: ReleaseName): Promise<void> {
  for (const { metadata } of await readRecords(cluster, release)) await cluster.delete(SECRETS, metadata);
}
