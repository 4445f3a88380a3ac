import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { karpctl, project, ROOT } from '../support/cli.js';

export const CASES = join(ROOT, 'test', 'fixtures', 'sources');

/** A copy of a folder of test/fixtures/sources. */
export function caseFolder(name: string) {
  const folder = project();
  cpSync(join(CASES, name), folder, { recursive: true });
  return folder;
}

export const yaml = (...objects: object[]) => objects.map((object) => stringify(object)).join('---\n');

type Files = Record<string, string>;

export const under = (folder: string, files: Files) =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => [`${folder}/${name}`, text]));

/** The folders `old` and `new`. The second has the first's files but for `changes`, in which null removes one. */
export function twoSides(files: Files, changes: Record<string, string | null>) {
  const after = Object.entries({ ...files, ...changes }).filter(([, text]) => text !== null);
  return { ...under('old', files), ...under('new', Object.fromEntries(after) as Files) };
}

export async function validated(folder: string, ...args: string[]) {
  const { stdout, exitCode } = await karpctl(folder, ['validate', ...args, '--format', 'json']);
  const json = JSON.parse(stdout);
  const problems = json.diagnostics.filter(({ severity }: { severity: string }) => severity !== 'note');
  return { ...json, exitCode, problems };
}

export const helmRelease = (version: string, values: object = {}) => ({
  apiVersion: 'helm.toolkit.fluxcd.io/v2',
  kind: 'HelmRelease',
  metadata: { name: 'karpenter' },
  spec: { chart: { spec: { chart: 'karpenter', version } }, values },
});

export const application = (source: object) => ({
  apiVersion: 'argoproj.io/v1alpha1',
  kind: 'Application',
  metadata: { name: 'karpenter' },
  spec: { source },
});

export const PULUMI = `import * as k8s from '@pulumi/kubernetes';
new k8s.apiextensions.CustomResource('main', {
  apiVersion: 'karpenter.k8s.aws/v1', kind: 'EC2NodeClass', spec: { amiFamily: 'AL2023' },
});
`;
