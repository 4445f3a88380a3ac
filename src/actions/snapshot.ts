import { count, listed } from '../base/diagnostics/wording.js';
import { diagnostic, KarpctlError } from '../base/diagnostics/diagnostic.js';
import { writeFiles } from '../base/files/write.js';
import type { Redactor } from '../base/secrets.js';
import { ec2Client } from '../clients/aws/clients.js';
import { liveState, readInventory } from '../deploy/cluster/read.js';
import { snapshotText } from '../sources/snapshot.js';
import { connectTo, optionalConfig } from './cluster/open.js';
import { codes } from './codes.js';
import { reportOrFail, type Host } from './host.js';
import type { SnapshotOptions } from './options.js';
import type { SnapshotReport } from './results.js';

/** These hold quantities, which must stay readable. */
const AMOUNTS = new Set(['requests', 'limits', 'capacity', 'allocatable', 'overhead', 'resources']);

/** A sensitive value may have gone into a pool, and from there into labels, taints and Karpenter's messages. */
function concealing(redactor: Redactor): (this: unknown, key: string, value: unknown) => unknown {
  const amounts = new WeakSet<object>();
  return function (key, value) {
    if (typeof value === 'object' && value !== null && AMOUNTS.has(key)) amounts.add(value);
    if (typeof value !== 'string' || amounts.has(this as object)) return value;
    // Inside another text, a short value is there by chance, as `prod` is in the name of a node.
    return key === 'message' ? redactor.hide(value) : redactor.hideCopies(value);
  };
}

/** Reads what a rehearsal needs of the cluster, and saves it where `output` names a file. */
export async function snapshot(options: SnapshotOptions, host: Host): Promise<SnapshotReport> {
  const lowered = await optionalConfig(options, host);
  const { cluster, facts, isFromEks, redactor } = await connectTo(options, lowered);
  const inventory = await readInventory(cluster);
  inventory.cluster = facts;
  const { unread, nodes, pods, reservations } = liveState(inventory);
  if (isFromEks && reservations?.length) {
    const { countReservations } = await import('../deploy/cluster/reservations.js');
    const ec2 = await ec2Client({ region: facts.region, identity: lowered?.config.terraform });
    await countReservations(inventory, ec2).finally(() => ec2.destroy());
  }
  const lack = diagnostic(codes.partialSnapshot, {
    message: `You may not list ${count(unread.length, 'kind')}, so the snapshot goes without: ${listed(unread)}.`,
    fix: 'Get "list" on them in every namespace. Until then, what depends on them is reported as unknown.',
  });
  if (!nodes && !pods) throw new KarpctlError([{ ...lack, severity: 'error' }]);
  reportOrFail(unread.length > 0 ? [lack] : [], options.strict, host);
  const text = snapshotText(inventory, concealing(redactor));
  if (options.output !== undefined) writeFiles(new Map([[options.output, text]]));
  return { text, nodes: nodes?.length ?? null, pods: pods?.length ?? null, unread: [...unread] };
}
