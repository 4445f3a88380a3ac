// The rehearsal in `plan` and `apply`, and the wait for the nodes after it.

import { withRehearsal } from '../../analysis/rehearse/impact.js';
import { rehearsalWarnings } from '../../analysis/rehearse/warnings.js';
import { diagnostic, KarpctlError } from '../../base/diagnostics/diagnostic.js';
import type { KubeClient } from '../../clients/kube/client.js';
import type { Lowered } from '../../compiler/lower/fleet.js';
import { liveState, readInventory, WHOLE_CLUSTER } from '../../deploy/cluster/read.js';
import { countReservations } from '../../deploy/cluster/reservations.js';
import { codes } from '../../deploy/codes.js';
import type { Review } from '../../deploy/review/review.js';
import type { Contact, Session } from '../../deploy/session.js';
import type { ClusterState } from '../../karpenter/cluster-state.js';
import { waitForNodes } from '../cluster/roll.js';
import { staged, withoutConfig } from '../cluster/staging.js';
import type { ApplyOptions } from '../options.js';
import type { Deployable } from './shared.js';

/** A saved plan has no config, but it keeps what bears on nodes. */
async function loweredOf({ lowered, target }: Deployable): Promise<Lowered> {
  if (lowered) return lowered;
  const bare = await withoutConfig(target.version);
  const extras = target.objects.filter(({ value }) => value.kind === 'NodeOverlay');
  return {
    ...bare,
    controller: { ...bare.controller, value: target.controllerValues },
    fleet: { ...bare.fleet, extras, placementGroups: target.placementGroups },
  };
}

/** The pods are most of a cluster, and are read only where something changes for nodes. */
async function readState({ eks, ec2 }: Session, cluster: KubeClient, { impact }: Review): Promise<ClusterState> {
  const { Event, Deployment, ...whole } = WHOLE_CLUSTER;
  const isTouched = impact.pools.some((pool) => pool.impact !== 'none' || pool.harmless.length > 0);
  const inventory = await readInventory(cluster, isTouched ? whole : { NodeClaim: {} });
  inventory.cluster = { name: eks.name, region: eks.region, version: eks.version, arn: eks.arn };
  await countReservations(inventory, ec2);
  return liveState(inventory);
}

/** The review, with what its change does to pods and the bill. Those warnings come first. */
export async function rehearsed(
  review: Review,
  session: Session,
  met: Contact | KarpctlError,
  deployable: Deployable,
): Promise<Review> {
  if (met instanceof KarpctlError || !review.objects) return review;
  const hide = (text: string): string => session.redactor.hide(text);
  try {
    const state = await readState(session, met.cluster, review);
    const config = staged(await loweredOf(deployable), review.objects);
    const impact = withRehearsal(review.impact, config, state, { now: new Date(), hide });
    return { ...review, impact, diagnostics: [...rehearsalWarnings(impact), ...review.diagnostics] };
  } catch (error) {
    if (!(error instanceof KarpctlError)) throw error;
    const { message = '', fix } = error.diagnostics[0] ?? {};
    const unknown = diagnostic(codes.impactUnknown, {
      message: hide(`What this does to pods is unknown. ${message}`),
      fix,
    });
    return { ...review, diagnostics: [...review.diagnostics, unknown] };
  }
}

/** For `--wait-for-nodes`. It needs no lock, so it runs once the session has ended. */
export async function awaitNodes(
  { review, cluster, session }: { review: Review; cluster: KubeClient; session: Session },
  deployable: Deployable,
  { timeoutMs }: ApplyOptions,
): Promise<void> {
  const { progress, redactor } = session;
  progress('The config is applied. Waiting until no node is drifted...');
  const expected = review.impact.pools.flatMap(({ claims }) => claims?.affected ?? []);
  await waitForNodes(cluster, await loweredOf(deployable), {
    timeoutMs,
    expected,
    progress,
    hide: (text) => redactor.hide(text),
  });
}
