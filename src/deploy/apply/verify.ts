import { editsOf } from '../../analysis/edits.js';
import { failure } from '../../base/diagnostics/diagnostic.js';
import { listed } from '../../base/diagnostics/wording.js';
import type { Release } from '../../clients/helm/records.js';
import { isHook } from '../../karpenter/marks.js';
import { isKarpenterObject } from '../../karpenter/schema/index.js';
import { objectId } from '../../karpenter/types.js';
import { codes } from '../codes.js';
import { findRelease, releaseName } from '../live.js';
import type { Proposal } from '../plan/propose.js';
import { isDeploying } from '../plan/releases.js';
import type { Target } from '../target.js';

/** Terraform checks a chart's digest and then Helm reads the chart, so an edit in between is seen only afterwards. */
export function checkInstalled(target: Target, { releases, alterations }: Proposal, live: readonly Release[]): void {
  const release = findRelease(live, releaseName('resources', target));
  if (!release || !isDeploying(releases.resources) || alterations.length > 0) return;
  const installed = new Map(release.deployed.map((entry) => [objectId(entry), entry]));
  const differing = target.objects
    .map(({ value }) => value)
    .filter((wanted) => isKarpenterObject(wanted) && !isHook(wanted.metadata))
    .filter((wanted) => {
      const entry = installed.get(objectId(wanted));
      return !entry || editsOf(entry, wanted).some(({ path }) => path[0] === 'spec');
    });
  if (differing.length === 0) return;
  throw failure(codes.notAsPlanned, {
    message: `Helm has not installed ${listed(differing.map(objectId), 'and', 6)} as the plan showed. Something may have written to the output folder during the apply.`,
    fix: 'Run "karpctl plan" now, to see what differs from the config.',
  });
}
