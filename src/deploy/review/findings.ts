// What a review says besides the impact: what would fail halfway, and what the apply leaves as it is.

import type { Report } from '../../base/diagnostics/diagnostic.js';
import { formatPath } from '../../base/diagnostics/path.js';
import { count, listed } from '../../base/diagnostics/wording.js';
import { RELEASES } from '../../compiler/emit/terraform/addresses.js';
import type { FleetImpact } from '../../analysis/impact/types.js';
import type { Located } from '../../base/diagnostics/origin.js';
import { PROTECTION } from '../../karpenter/marks.js';
import { objectId, type KubeObject } from '../../karpenter/types.js';
import { condition, NODE_POOLS } from '../../clients/kube/resources.js';
import { codes } from '../codes.js';
import { releaseId } from '../../clients/helm/ownership.js';
import { findRelease, poolOf, releaseName, type Live } from '../live.js';
import { groupAddress } from '../plan/custody.js';
import type { Proposal } from '../plan/propose.js';
import { isDeploying } from '../plan/releases.js';
import { RELEASE_KEYS } from '../target.js';
import { idsOf } from './adoption.js';
import type { ForecastInput, Forecast } from './forecast.js';

/** The Helm provider takes any failure to read a release for its absence, so its view is checked against ours. */
export function reportOtherView({ target, live, changes }: ForecastInput, report: Report): void {
  for (const key of RELEASE_KEYS) {
    const { action, from } = changes[key] ?? {};
    const name = from ?? releaseName(key, target);
    const release = findRelease(live.releases, name);
    const seen = release?.everDeployed && release.status !== 'uninstalled';
    const agrees = from ? release !== undefined && release.revision === (from.revision ?? release.revision) : !seen;
    if (action === undefined || agrees) continue;
    const view = (revision: number | undefined): string => (revision ? `revision ${revision}` : 'no release');
    report(codes.wrongCluster, {
      message: `Terraform and karpctl disagree about the Helm release ${releaseId(name)}: Terraform sees ${view(from?.revision)}, and karpctl sees ${view(release?.revision)}.`,
      fix: 'Plan again, without -refresh=false. If it persists, Terraform cannot read this cluster, or its Helm provider is configured for a different cluster.',
    });
  }
}

function servingAdvice({ apiVersion, kind }: KubeObject): string {
  if (apiVersion.startsWith('kyverno.io/'))
    return 'Install Kyverno first, or choose another engine for topologySpread.';
  if (kind.startsWith('ValidatingAdmissionPolicy'))
    return 'Deletion protection needs Kubernetes 1.30 or later. Until you upgrade, set deletionProtection to false.';
  if (kind.startsWith('MutatingAdmissionPolicy')) {
    return 'MutatingAdmissionPolicy v1 needs Kubernetes 1.36, and v1beta1 is off by default. Check kubernetesVersion, or choose Kyverno for topologySpread.';
  }
  return "Install its CRD first. karpctl installs Karpenter's, unless terraform.crds or terraform.controller is false.";
}

export function reportUnserved({ target, live, changes }: ForecastInput, report: Report): void {
  const needsServing = ({ value }: Located<KubeObject>): boolean =>
    !isDeploying(changes.crds) || value.metadata.labels?.[PROTECTION.label] !== undefined;
  const installing = [
    ...(isDeploying(changes.resources) ? target.objects.filter(needsServing) : []),
    ...(isDeploying(changes.workloads) ? target.workloads : []),
  ];
  for (const type of live.unserved) {
    const first = installing.find(({ value }) => `${value.apiVersion}/${value.kind}` === type);
    if (!first) continue;
    report(codes.apiNotServed, {
      ...first.locate([]),
      object: objectId(first.value),
      message: `The cluster does not serve ${first.value.kind} in ${first.value.apiVersion}.`,
      fix: servingAdvice(first.value),
    });
  }
}

export function reportRefusals({ refusals }: FleetImpact, report: Report): void {
  for (const { object, site, reason, fix } of refusals) {
    report(codes.editRefused, { ...site, object, message: `${object}: ${reason}`, fix });
  }
}

export function reportGroups({ changes, groups }: Proposal, report: Report): void {
  const actions = new Map(changes.map(({ address, action }) => [address, action]));
  const draining = actions.get(RELEASES.resources.address) === 'delete';
  for (const name of new Set([...groups.imported, ...groups.released, ...(draining ? [] : groups.occupied)])) {
    const action = actions.get(groupAddress(name));
    if (action !== 'delete' && action !== 'replace') continue;
    const state = groups.occupied.includes(name) ? 'holds instances' : 'is being handed over';
    report(codes.groupReplaced, {
      message: `The plan would ${action} the placement group ${name}, which ${state}.`,
      fix: 'Do not pass -replace for this group, and do not set the variable retained_placement_groups yourself.',
    });
  }
}

export function reportLeftAlone({ edits, unmanaged }: Forecast, report: Report): void {
  for (const { wanted, differences } of edits) {
    const object = objectId(wanted.value);
    const fields = differences.map(({ path }) => formatPath(path));
    report(codes.handEdit, {
      ...wanted.locate(differences[0]?.path ?? []),
      object,
      message:
        fields.length === 0
          ? `${object} has been deleted outside karpctl, and this plan does not bring it back.`
          : `${object} has been edited outside karpctl, in ${listed(fields, 'and', 4)}. Helm keeps such an edit until the config changes the same field.`,
      fix: 'Make the same change in the config, or undo it with --revert-edits. "karpctl status" shows the values.',
    });
  }
  const pools = unmanaged.filter(({ kind }) => kind === NODE_POOLS.kind);
  if (pools.length > 0)
    report(codes.unmanaged, { message: `The config does not have ${idsOf(pools)}, which karpctl leaves alone.` });
}

/** Helm patches such an object without complaint, and then it is gone. */
export function reportTerminating({ existing }: Live, report: Report): void {
  for (const { object } of existing.resources.filter(({ object }) => object.metadata.deletionTimestamp)) {
    report(codes.handEdit, {
      object: objectId(object),
      message: `${objectId(object)} is being deleted, and no apply can stop that.`,
      fix: 'Once it is gone, "karpctl apply --revert-edits" creates it again.',
    });
  }
}

/** Such nodes need no flag, since the plan is not why they go. A wider budget does let them go sooner. */
export function reportDrifted({ claims }: Live, { pools }: FleetImpact, report: Report): void {
  const drifted = claims.filter(
    (claim) => condition(claim, 'Drifted')?.status === 'True' && !claim.metadata.deletionTimestamp,
  );
  for (const { name } of pools.filter(({ impact }) => impact !== 'all' && impact !== 'deleted')) {
    const { length } = drifted.filter((claim) => poolOf(claim) === name);
    if (length === 0) continue;
    report(codes.alreadyDrifted, {
      object: `NodePool/${name}`,
      message: `The pool "${name}" already has ${count(length, 'drifted node')}, which Karpenter replaces as its budgets allow, with or without this change.`,
    });
  }
}
