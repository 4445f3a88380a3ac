import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { failure } from '../../base/diagnostics/diagnostic.js';
import { writeJson } from '../../base/json.js';
import { displayPath } from '../../base/files/read.js';
import type { KubeClient } from '../../clients/kube/client.js';
import { codes } from '../codes.js';
import { ownershipMarks, releaseId, type ReleaseName } from '../../clients/helm/ownership.js';
import { disown, readRecords, removeRecords, type RecordSecret } from '../../clients/helm/records.js';
import { releaseName } from '../live.js';
import { isTaken, type Adoption } from '../review/adoption.js';
import type { Session } from '../session.js';

/** A release that another Terraform root may still hold, with what became of it. */
export interface Taken extends ReleaseName {
  readonly record: 'removed' | 'trimmed' | 'imported';
  /** The file with its records as they were. */
  readonly backup: string;
}

function restorable({ metadata: { name, namespace, labels }, ...secret }: RecordSecret): RecordSecret {
  return { ...secret, metadata: { name, namespace, labels } };
}

/** Saves a release's records in the form that `kubectl apply -f` restores. They hold its values, so they are private. */
async function backUp(cluster: KubeClient, release: ReleaseName, folder: string): Promise<string> {
  const items = (await readRecords(cluster, release)).map(restorable);
  const time = new Date().toISOString().replace(/[-:]|\.\d+/g, '');
  const path = join(folder, 'backups', `${release.namespace}.${release.name}.${time}.json`);
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, writeJson({ apiVersion: 'v1', kind: 'List', items }), { mode: 0o600, flag: 'wx', flush: true });
    return path;
  } catch (error) {
    throw failure(codes.backupFailed, {
      message: `The release ${releaseId(release)} cannot be backed up to ${displayPath(path)}: ${(error as NodeJS.ErrnoException).code}.`,
      fix: 'Make that folder writable, and run the same command again.',
    });
  }
}

/**
 * Takes objects from their releases, without changing them but for Helm's marks. A record lets go before the object's
 * marks change: were it cut short the other way round, the next run could not tell which release still lists it.
 */
export async function adopt(
  { target, folder }: Session,
  cluster: KubeClient,
  { releases, donors, objects }: Adoption,
  onTaken: (taken: Taken) => void,
): Promise<void> {
  for (const release of new Set([...releases, ...donors.map((donor) => donor.release)])) {
    const backup = await backUp(cluster, release, folder);
    const donor = donors.find((each) => each.release === release);
    const record = releases.includes(release) ? 'imported' : (donor?.record ?? 'trimmed');
    onTaken({ name: release.name, namespace: release.namespace, record, backup });
    if (donor?.record === 'removed') await removeRecords(cluster, release);
    else if (donor) await disown(cluster, release, (entry) => isTaken(entry, donor.taken));
  }
  for (const { resource, object, into } of objects) {
    await cluster.patch(resource, object.metadata, { metadata: ownershipMarks(releaseName(into, target)) });
  }
}
