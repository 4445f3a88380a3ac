// What the release's examples compile to: all that would be replaced or orphaned if it changed.

import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse, parseAllDocuments } from 'yaml';
import type { Facts } from './facts.js';
import { outputOf, type Subject } from './subject.js';
import { terraformFacts } from './terraform.js';

export const EXAMPLES = [
  'basic',
  'change/before.yaml',
  'change/after.yaml',
  'child-module',
  'documents',
  'hcl --var cluster_name=prod',
  'instance-settings',
  'layered',
  'layered --env staging',
  'layered --env prod',
  'nomad/pools.yaml --cluster scaler',
  'placement',
  'pools',
  'provisioner',
  'topology',
];

function objectsIn(folder: string) {
  const objects: Facts = {};
  const files = existsSync(folder) ? readdirSync(folder) : [];
  for (const document of files.flatMap((file) => parseAllDocuments(readFileSync(join(folder, file), 'utf8')))) {
    const { apiVersion, kind, metadata, spec } = document.toJS();
    const name = [kind, metadata.namespace, metadata.name].filter(Boolean).join('/');
    const group = metadata.annotations?.['karpctl/placement-group'];
    // The provisioner's pod holds no node, so it may change. Kubernetes refuses a new selector.
    const isProvisioner = kind === 'Deployment' && metadata.name === 'karpctl-provisioner';
    objects[name] = {
      apiVersion,
      placementGroup: group && JSON.parse(group),
      spec: isProvisioner ? { selector: spec.selector } : spec,
    };
  }
  return objects;
}

export async function example(subject: Subject, line: string) {
  const folder = join(subject.examples, 'rendered', line.replaceAll(/\W+/g, '-'));
  await outputOf(subject, ['render', ...line.split(' '), '--output', folder]);
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((file) => file.replaceAll('\\', '/'));
  const charts = files.filter((file) => file.endsWith('/Chart.yaml'));
  const roots = files.filter((file) => file.endsWith('versions.tf')).map((file) => file.replace(/\/?versions.tf$/, ''));
  return {
    charts: Object.fromEntries(charts.map((file) => [file, parse(readFileSync(join(folder, file), 'utf8')).name])),
    manifests: files.filter((file) => file.startsWith('manifests/')),
    objects: objectsIn(join(folder, 'manifests')),
    terraform: Object.fromEntries(roots.map((root) => [root || '.', terraformFacts(join(folder, root))])),
  };
}
