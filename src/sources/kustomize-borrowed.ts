// An overlay may be built on what another cluster installs as it stands, as where staging patches production. Those
// files are then no mere base: its patches would hide a mistake in them, or a change to them.

import { dirname, relative, sep } from 'node:path';
import type { SourceOptions } from './form.js';
import { isKustomization, type Kustomization } from './kustomization.js';
import { concernsNodes, readManifestFile } from './plain.js';
import { passesSchema } from './refusals.js';

const ENVIRONMENT = /(?<![a-z])(prod(uction)?|prd|live|stag(e|ing)|stg|dev(elopment)?|test|qa|uat|sandbox)(?![a-z])/i;
const BASE = /base|common|shared|template|component/i;

/** The steps down to a path from the last folder that it shares with another. */
function ownSteps(path: string, other: string): string[] {
  return relative(other, path)
    .split(sep)
    .filter((step) => step !== '..');
}

/** Those resources of a kustomization that are installed by themselves too. */
export function borrowedBy({ file, resources }: Kustomization, options: SourceOptions): string[] {
  const folder = dirname(file);
  const environmentOf = (path: string, other: string): string | undefined =>
    ENVIRONMENT.exec(ownSteps(path, other).join('/'))?.[0].toLowerCase();
  return resources.filter((resource) => {
    const home = dirname(resource);
    if (ownSteps(folder, home).join('') === '') return false;
    const [own, other] = [environmentOf(folder, home), environmentOf(home, folder)];
    if (own !== undefined && other !== undefined && own !== other) return true;
    // Kustomize takes a single file from outside only if told to, so such a file was seldom written as a base.
    if (isKustomization(resource) || BASE.test(ownSteps(resource, folder)[0] ?? '')) return false;
    const objects = readManifestFile(resource, options).documents.filter(concernsNodes);
    return objects.length > 0 && objects.every(passesSchema);
  });
}
