// What Terraform's actual plan does to the Helm releases. Arguments, variable files and overrides all end up in it.

import { isAbsolute, resolve } from 'node:path';
import { RELEASES } from '../../compiler/emit/terraform/addresses.js';
import { getPath, type ValueMap } from '../../base/tree.js';
import { releaseId, type ReleaseName } from '../../clients/helm/ownership.js';
import type { Release } from '../../clients/helm/records.js';
import { RELEASE_KEYS, type ReleaseKey } from '../target.js';
import { isRemoval, type Action, type Change, type TerraformPlan } from '../../clients/terraform/plan-json.js';
import { textOf } from './account/names.js';
import { readChart, type ChartContent } from './chart-content.js';
import { isUrl, PUBLISHED, type ChartAddress } from './rendered.js';

export interface ReleaseChange {
  readonly action: Action;
  readonly imported: boolean;
  /** The release as Terraform found it. */
  readonly from?: (ReleaseName & { readonly revision: number | undefined }) | undefined;
  /** The chart, where it comes from another place than before. */
  readonly newChart?: string | undefined;
  readonly version?: string | undefined;
  /** Whether it has a sensitive value before or after, or may have. */
  readonly hasSecrets?: boolean;
  /** What the chart holds, where it is on this machine and karpctl did not write it. */
  readonly content?: ChartContent | undefined;
  /** Whether the chart is the one that Karpenter's makers publish for this release. */
  readonly published?: boolean;
  /** Whether the chart is the same version from the same registry as before. */
  readonly sameContent?: boolean;
}

/** A release that is absent is not covered by the plan. */
export type ReleaseChanges = Readonly<Partial<Record<ReleaseKey, ReleaseChange>>>;

/** Which of karpctl's releases a `helm_release` holds, whatever its address. */
export function releaseKeyOf(values: ValueMap | undefined): ReleaseKey | undefined {
  return RELEASE_KEYS.find((key) => RELEASES[key].name === values?.name);
}

/** `folder` is the output folder. */
export function chartAddress(values: ValueMap, folder: string): ChartAddress {
  const repository = textOf(values, 'repository') || undefined;
  const chart = textOf(values, 'chart');
  return {
    repository,
    chart: repository !== undefined || isUrl(chart) ? chart : resolve(folder, 'terraform', chart),
    version: textOf(values, 'version') || undefined,
  };
}

/** A renamed or re-keyed block gives one release several changes, and its uninstall counts whatever the others do. */
function releaseChange(key: ReleaseKey, changes: readonly Change[]): ReleaseChange | undefined {
  const old = changes.filter(({ before }) => releaseKeyOf(before) === key);
  const next = changes.filter(({ after, action }) => releaseKeyOf(after) === key && action !== 'forget');
  const removal = old.find(isRemoval);
  const main = next.find(({ action }) => action !== 'none') ?? next[0] ?? removal ?? old[0];
  if (!main) return undefined;
  const { imported, after, attributes } = main;
  const { before } = removal ?? old.find((each) => each === main) ?? old[0] ?? {};
  const ifRemoved = next.length > 0 ? 'replace' : 'delete';
  const revision = getPath(before, ['metadata', 'revision']);
  const moved = imported || attributes.includes('chart') || attributes.includes('repository');
  return {
    action: removal ? ifRemoved : main.action,
    imported,
    from: before && {
      name: textOf(before, 'name'),
      namespace: textOf(before, 'namespace'),
      revision: typeof revision === 'number' ? revision : undefined,
    },
    newChart: moved ? textOf(after, 'chart') : undefined,
    version: textOf(after, 'version') || undefined,
  };
}

function helmChanges({ changes }: TerraformPlan): Change[] {
  return changes.filter(({ type }) => type === 'helm_release');
}

export function releaseChanges(plan: TerraformPlan): ReleaseChanges {
  const entries = RELEASE_KEYS.map((key) => [key, releaseChange(key, helmChanges(plan))] as const);
  return Object.fromEntries(entries.filter(([, change]) => change));
}

/** `releaseChanges`, with what is known of the two charts that karpctl does not write. */
export async function releasesWithCharts(plan: TerraformPlan, folder: string): Promise<ReleaseChanges> {
  const releases = { ...releaseChanges(plan) };
  for (const key of ['crds', 'controller'] as const) {
    const release = releases[key];
    const change = helmChanges(plan).find((each) => releaseKeyOf(each.after) === key && isDeploying(each));
    if (!release || !change?.after) continue;
    const { repository, chart } = chartAddress(change.after, folder);
    const isLocal = repository === undefined && isAbsolute(chart);
    const source = [repository?.replace(/\/$/, '') ?? [], chart].flat().join('/');
    const isRepinned = [...change.attributes, ...change.unknown].includes('version');
    releases[key] = {
      ...release,
      content: isLocal ? await readChart(chart) : undefined,
      published: source.replace(/[:@][^/]*$/, '') === `${PUBLISHED}/${RELEASES[key].name}`,
      hasSecrets: change.imported || [change.before, change.after].some((each) => getPath(each, ['set_sensitive', 0])),
      sameContent: !isLocal && release.newChart === undefined && !isRepinned,
    };
  }
  return releases;
}

/** Whether Helm installs or upgrades the release. */
export function isDeploying(change: ReleaseChange | undefined): boolean {
  return change?.action === 'create' || change?.action === 'update' || change?.action === 'replace';
}

export function isUninstalling(change: ReleaseChange | undefined): boolean {
  return change?.action === 'delete' || change?.action === 'replace';
}

/** Whether the release is there after the plan, changed or not. */
export function isStaying(change: ReleaseChange | undefined): boolean {
  return isDeploying(change) || change?.action === 'none';
}

/** The state of each release, to tell whether anyone has touched one between a plan and its apply. */
export function revisionsOf(releases: readonly Release[]): Record<string, string> {
  return Object.fromEntries(releases.map((release) => [releaseId(release), `${release.revision} ${release.status}`]));
}
