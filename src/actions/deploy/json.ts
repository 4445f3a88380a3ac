import { acrossEnvironments } from '../../analysis/impact/environments.js';
import type { Diagnostic } from '../../base/diagnostics/diagnostic.js';
import { diagnosticJson } from '../../base/diagnostics/json.js';
import { listed } from '../../base/diagnostics/wording.js';
import { releaseId } from '../../clients/helm/ownership.js';
import { poolOf } from '../../deploy/live.js';
import type { PlannedChange, Proposal } from '../../deploy/plan/propose.js';
import { describeProtectionSteps } from '../../deploy/protection/steps.js';
import { CONSENTS } from '../../deploy/review/guards.js';
import type { Review } from '../../deploy/review/review.js';
import type { Teardown } from '../../deploy/teardown/destroy.js';
import { objectId } from '../../karpenter/types.js';
import { impactJson } from '../diff/json.js';
import type { PlanReport, ResourceReport, TeardownReport } from '../results.js';

/** A plan, with what it does to the cluster as it is now. */
export interface ReviewedPlan {
  readonly proposal: Proposal;
  readonly review: Review;
  readonly environment?: string | undefined;
  /** Whether an apply would do anything, or may. */
  readonly changed: boolean;
  readonly diagnostics: readonly Diagnostic[];
}

function resourceJson({ address, action, imported }: PlannedChange): ResourceReport {
  return { address, action, imported };
}

/** What karpctl does itself, around Terraform. */
export function ownSteps(
  { image, groups, releases }: Proposal,
  { stuck, adoption, writes, protection }: Review,
): string[] {
  const some = (names: readonly string[], step: (list: string) => string): string[] =>
    names.length > 0 ? [step(listed(names, 'and', 6))] : [];
  const adopted = new Set(adoption.objects.map(({ object }) => objectId(object)));
  return [
    ...(image && releases.provisioner && releases.provisioner.action !== 'none'
      ? [`build and push ${image.reference}`]
      : []),
    ...stuck.map((release) => `mark ${releaseId(release)} as failed: an interrupted run left it ${release.status}`),
    ...adoption.releases.map((release) => `back up the release ${releaseId(release)}, and take it over`),
    ...adoption.donors.map(({ release, record }) =>
      record === 'removed'
        ? `back up and remove the record of the release ${releaseId(release)}`
        : `back up the record of the release ${releaseId(release)}, and take the adopted objects out of it`,
    ),
    ...some([...adopted], (list) => `adopt ${list}, in place`),
    ...some(
      writes.map(objectId).filter((id) => !adopted.has(id)),
      (list) => `write ${list} as the config says`,
    ),
    ...describeProtectionSteps(protection),
    ...some(groups.released, (list) => `hand ${list} over to the provisioner`),
  ];
}

export function neededFlags({ guards }: Pick<Review, 'guards'>): string[] {
  return [...new Set(guards.map(({ consent }) => CONSENTS[consent].flag))];
}

export function retainedGroups({ groups: { retained, released } }: Proposal): string[] {
  return Object.keys(retained).filter((name) => !released.includes(name));
}

/** What `plan --format json` prints. It holds no value of Terraform's, since those can be sensitive. */
export function planJson({ proposal, review, environment, changed, diagnostics }: ReviewedPlan): PlanReport {
  return {
    cluster: proposal.clusterArn,
    clusterRead: review.known,
    resources: proposal.changes.map(resourceJson),
    retainedPlacementGroups: retainedGroups(proposal),
    steps: ownSteps(proposal, review),
    ...impactJson({ ...review.impact, ...acrossEnvironments(new Map([[environment ?? null, review.impact]])) }),
    changed,
    needs: neededFlags(review),
    diagnostics: diagnostics.map(diagnosticJson),
  };
}

export function teardownJson(cluster: string, { changes, scope, unfinished, protection }: Teardown): TeardownReport {
  const nodes = new Map(scope.pools.map(({ metadata }) => [metadata.name, 0]));
  for (const pool of scope.claims.map((claim) => poolOf(claim) ?? '(no pool)'))
    nodes.set(pool, (nodes.get(pool) ?? 0) + 1);
  return {
    cluster,
    changed: changes.length > 0 || protection.length > 0,
    resources: changes.map(resourceJson),
    pools: [...nodes].map(([name, amount]) => ({ name, nodes: amount })),
    nodeClasses: scope.classes.map(({ metadata }) => metadata.name),
    unfinishedReleases: unfinished.map(releaseId),
  };
}
