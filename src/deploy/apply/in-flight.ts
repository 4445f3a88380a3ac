// An interrupt cancels Terraform's calls to AWS, which may have acted on them already. Such a resource then exists
// outside the state, and creating it again fails. So the creations that an apply starts are noted, and the next plan
// imports those that turn out to exist.

import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Change } from '../../clients/terraform/plan-json.js';
import type { ApplyWatcher } from '../../clients/terraform/terraform.js';
import { PUT_TYPES } from '../plan/account/handover.js';

const JOURNAL_FILE = 'karpctl-in-flight.json';
const ALREADY_EXISTS = /EntityAlreadyExists|ResourceInUseException/;

/** A planned resource that the next plan would take for someone else's. */
export interface Creation {
  readonly address: string;
  /**
   * The id to import it by. EKS makes one up for a Pod Identity association, which is found by its ServiceAccount.
   * A queue or a rule needs none, since it can be created twice.
   */
  readonly id?: string | { readonly namespace: string; readonly serviceAccount: string };
}

export interface InFlight extends Creation {
  readonly clusterArn: string;
  /** Whether Terraform lived to report its errors. If not, it may have met someone else's resource of that name. */
  readonly surelyOurs: boolean;
}

export function creationsOf(changes: readonly Change[], clusterArn: string): Creation[] {
  const [, partition, , , account] = clusterArn.split(':');
  const iam = `arn:${partition}:iam::${account}`;
  const text = (change: Change | undefined, key: string): string | undefined =>
    typeof change?.after?.[key] === 'string' ? change.after[key] : undefined;
  const arn = (type: string, change: Change | undefined): string =>
    `${iam}:${type}${text(change, 'path') ?? '/'}${text(change, 'name')}`;
  const nodeRole = changes.find(({ address }) => address === 'aws_iam_role.node');

  function idOf(change: Change): Creation['id'] | undefined {
    const namespace = text(change, 'namespace') ?? '';
    const serviceAccount = text(change, 'service_account') ?? '';
    return {
      aws_iam_role: text(change, 'name'),
      aws_iam_policy: arn('policy', change),
      aws_eks_access_entry: `${text(change, 'cluster_name')}:${text(change, 'principal_arn') ?? arn('role', nodeRole)}`,
      aws_eks_pod_identity_association: { namespace, serviceAccount },
    }[change.address.split('.')[0] ?? ''];
  }

  return changes.flatMap((change) => {
    if (change.action !== 'create' && change.action !== 'replace') return [];
    const id = idOf(change);
    return id === undefined && !PUT_TYPES.includes(change.type) ? [] : [{ address: change.address, id }];
  });
}

/** What earlier applies in this folder started to create for a cluster, and may not have recorded. */
export function readInFlight(folder: string, clusterArn: string): InFlight[] {
  try {
    const entries = JSON.parse(readFileSync(join(folder, JOURNAL_FILE), 'utf8')) as InFlight[];
    return entries.filter((entry) => entry.clusterArn === clusterArn);
  } catch {
    return [];
  }
}

function clearInFlight(folder: string): void {
  rmSync(join(folder, JOURNAL_FILE), { force: true });
}

/** Keeps the journal while an apply runs. */
export function watchCreations(folder: string, clusterArn: string, planned: readonly Creation[]): ApplyWatcher {
  const entries = new Map(readInFlight(folder, clusterArn).map((entry) => [entry.address, entry]));
  const started: InFlight[] = [];
  const save = (): void => writeFileSync(join(folder, JOURNAL_FILE), JSON.stringify([...entries.values()]));
  return {
    onLine(line) {
      const creation = planned.find(({ address }) => line === `${address}: Creating...`);
      if (!creation) return;
      const entry = { ...creation, clusterArn, surelyOurs: false };
      started.push(entry);
      entries.set(entry.address, entry);
      try {
        save();
      } catch {
        // Terraform is running, and must be waited for whatever happens here.
      }
    },
    onEnd({ failed, stdout, stderr }) {
      if (!failed) return clearInFlight(folder);
      const collisions = stderr.split(/^Error: /m).filter((error) => ALREADY_EXISTS.test(error));
      for (const entry of started) {
        if (collisions.some((error) => error.includes(`with ${entry.address},`))) entries.delete(entry.address);
        else entries.set(entry.address, { ...entry, surelyOurs: true });
      }
      for (const [, address = ''] of stdout.matchAll(/^(\S+): (Creation|Import) complete/gm)) entries.delete(address);
      if (entries.size > 0) save();
      else clearInFlight(folder);
    },
  };
}
