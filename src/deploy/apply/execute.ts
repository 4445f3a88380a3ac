import { failure } from '../../base/diagnostics/diagnostic.js';
import { count, listed } from '../../base/diagnostics/wording.js';
import { objectId } from '../../karpenter/types.js';
import { hasStatus, type KubeClient } from '../../clients/kube/client.js';
import { DEPLOYMENTS } from '../../clients/kube/resources.js';
import { releaseId } from '../../clients/helm/ownership.js';
import { markFailed } from '../../clients/helm/records.js';
import { describeImage, pushImage } from '../image/index.js';
import { releaseName } from '../live.js';
import { checkUnchanged } from '../plan/folder.js';
import { groupAddress } from '../plan/custody.js';
import type { Proposal } from '../plan/propose.js';
import { isDeploying, revisionsOf } from '../plan/releases.js';
import { underProtection } from '../protection/steps.js';
import type { Review } from '../review/review.js';
import type { Contact, Session } from '../session.js';
import { codes } from '../../clients/terraform/codes.js';
import { watchCreations } from './in-flight.js';
import { adopt, type Taken } from './adopt.js';
import { markUnsettled, settle } from './settle.js';

export interface Approved {
  readonly proposal: Proposal;
  readonly review: Review;
  readonly file: Buffer;
  /** For Terraform's apply. */
  readonly args: readonly string[];
}

function stale(message: string): Error {
  return failure(codes.stalePlan, { message, fix: 'Make a new plan.' });
}

/** Terraform notices a changed state only once it starts, and never notices a `helm upgrade` by someone else. */
export function checkReleasesUnchanged({ revisions }: Proposal, { releases }: Contact): void {
  if (!revisions) throw stale('The plan was made while the cluster could not be read.');
  const now = revisionsOf(releases);
  const changed = Object.keys({ ...revisions, ...now }).filter((id) => revisions[id] !== now[id]);
  if (changed.length > 0) throw stale(`The Helm release ${listed(changed)} has changed since the plan was made.`);
}

/** What the user agreed to. A node more or less in a pool that was shown as replaced is still that. */
function gist({ impact, adoption, writes, guards }: Review): string {
  return JSON.stringify([
    impact.pools.map(({ name, impact, causes }) => [name, impact, causes.map(({ object, field }) => [object, field])]),
    adoption.objects.map(({ object }) => objectId(object)),
    writes.map(objectId),
    guards.map(({ consent }) => consent),
  ]);
}

/** The cluster goes on changing while a question waits for its answer. */
export function checkSameEffect(shown: Review, now: Review): void {
  if (gist(shown) !== gist(now))
    throw stale('The cluster has changed since the plan was shown, so the plan would now have a different effect.');
}

async function pushPlannedImage({ target, progress }: Session, { image, releases }: Proposal): Promise<void> {
  if (!image || !target.image || !isDeploying(releases.provisioner)) return;
  const built = await describeImage({ baseImage: image.base });
  if (!image.reference.endsWith(`@${built.digest}`)) {
    throw stale('This karpctl builds a different provisioner image from the one in the plan.');
  }
  progress(`Pushing ${image.reference}...`);
  await pushImage(built, target.image.repository);
}

/** While Terraform takes the groups back, the provisioner would delete a new one that no class names yet. */
async function stopProvisioner(cluster: KubeClient, { releases: { provisioner } }: Proposal): Promise<void> {
  if (provisioner?.action !== 'delete' || !provisioner.from) return;
  await cluster.patch(DEPLOYMENTS, provisioner.from, { spec: { replicas: 0 } }).catch((error: unknown) => {
    if (!hasStatus(error, 404)) throw error;
  });
}

/** Carries out an approved plan. Each step can be cut short, and the next apply then takes up what is left. */
export async function execute(
  session: Session,
  cluster: KubeClient,
  { proposal, review, file, args }: Approved,
  onTaken: (taken: Taken) => void,
): Promise<void> {
  const { target, folder, terraform, progress } = session;
  const { released } = proposal.groups;
  await pushPlannedImage(session, proposal);
  checkUnchanged(folder, proposal.files);

  for (const release of review.stuck) {
    progress(`Marking the unfinished revision ${release.revision} of ${releaseId(release)} as failed...`);
    await markFailed(cluster, release);
  }
  await markUnsettled(cluster, review.writes, target.namespace);
  await adopt(session, cluster, review.adoption, onTaken);
  if (!target.releases.includes('provisioner')) await stopProvisioner(cluster, proposal);

  await underProtection(cluster, review.protection, async () => {
    if (proposal.hasChanges)
      await terraform.apply(file, args, watchCreations(terraform.folder, proposal.clusterArn, proposal.creations));
  });

  if (review.writes.length > 0) progress(`Writing the specs of ${count(review.writes.length, 'object')}...`);
  await settle(cluster, review.writes, releaseName('resources', target));
  if (released.length > 0) {
    progress(`Handing ${count(released.length, 'placement group')} over to the provisioner...`);
    await terraform.forget(released.map(groupAddress), args);
  }
}
