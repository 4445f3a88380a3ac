// What Terraform's actual plan does to the Helm releases. Arguments, variable files and overrides all end up in it.

import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { RELEASES } from '../../compiler/emit/terraform/addresses.js';
import { equal, getKey, getPath, type Value } from '../../base/tree.js';
import { releaseId, type ReleaseName } from '../../clients/helm/ownership.js';
import type { Release } from '../../clients/helm/records.js';
import { RELEASE_KEYS, type ReleaseKey, type Target } from '../target.js';
import type { Action, Change, TerraformPlan } from '../../clients/terraform/plan-json.js';
import { strayFiles } from './folder.js';

export interface ReleaseChange {
  readonly action: Action;
  readonly imported: boolean;
  /** The release as Terraform found it. */
  readonly from?: (ReleaseName & { readonly revision: number | undefined }) | undefined;
  /** The chart, where it comes from another place than before. */
  readonly newChart?: string | undefined;
  readonly version?: string | undefined;
}

/** A release that is absent is not covered by the plan. */
export type ReleaseChanges = Readonly<Partial<Record<ReleaseKey, ReleaseChange>>>;

function text(value: Value | undefined): string | undefined {
  return typeof value === 'string' ? value : undefined;
}

function releaseChange({ action, imported, before, after, attributes }: Change): ReleaseChange {
  const revision = getPath(before, ['metadata', 'revision']);
  const moved = imported || attributes.includes('chart') || attributes.includes('repository');
  return {
    action,
    imported,
    from: before && {
      name: text(before.name) ?? '',
      namespace: text(before.namespace) ?? '',
      revision: typeof revision === 'number' ? revision : undefined,
    },
    newChart: moved ? text(after?.chart) : undefined,
    version: text(after?.version),
  };
}

export function releaseChanges({ changes }: TerraformPlan): ReleaseChanges {
  const entries = RELEASE_KEYS.flatMap((key) =>
    changes.filter(({ address }) => address === RELEASES[key].address).map((change) => [key, releaseChange(change)]),
  );
  return Object.fromEntries(entries) as ReleaseChanges;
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

function isSet(value: Value | undefined): boolean {
  return Array.isArray(value) ? value.length > 0 : Boolean(value);
}

/** The ways in which the plan installs other pools and classes than the config's. karpctl cannot foresee those. */
export function alterations(plan: TerraformPlan, target: Target, folder: string): string[] {
  const { action, after } = plan.changes.find(({ address }) => address === RELEASES.resources.address) ?? {};
  if (after === undefined || action === 'none') return [];
  const chart = join(folder, 'chart');
  const ownValues = readFileSync(join(chart, 'values.yaml'), 'utf8').normalize();
  const layers = Array.isArray(after.values) ? after.values : [];
  const secrets = Array.isArray(after.set_sensitive) ? after.set_sensitive : [];
  const variables = Object.entries(target.secrets).filter(
    // Terraform holds every string in Unicode's composed form.
    ([name, value]) => !equal(getKey(plan.variables, name), value.normalize()),
  );
  const overridden = [
    ...(resolve(folder, 'terraform', text(after.chart) ?? '') === resolve(chart) ? [] : ['chart']),
    ...(layers.every((layer) => layer === ownValues) ? [] : ['values']),
    ...(secrets.length > 0 && Object.keys(target.secrets).length === 0 ? ['set_sensitive'] : []),
    ...['set', 'set_list', 'postrender', 'force_update'].filter((name) => isSet(after[name])),
    ...(after.reset_values === true ? [] : ['reset_values']),
  ];
  return [
    ...strayFiles(folder).map((path) => `The chart holds ${path}, which karpctl did not write.`),
    ...variables.map(([name]) => `The variable ${name} has been given another value than the config's.`),
    ...overridden.map((name) => `The "${name}" of ${RELEASES.resources.address} has been overridden.`),
  ];
}
