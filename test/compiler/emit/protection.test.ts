import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { karpctl, project } from '../../support/cli.js';

const FILES = ['chart/templates/protection.yaml', 'manifests/protection.yaml'];

test('init switches the protection on, and without the key there is none', async () => {
  const folder = project();
  const paths = FILES.map((file) => join(folder, 'karpctl.out', file));
  await karpctl(folder, ['init', '--name', 'demo', '--region', 'us-east-1']);
  expect((await karpctl(folder, ['render'])).exitCode).toBe(0);
  const [template, manifest] = paths.map((path) => readFileSync(path, 'utf8'));
  expect(template).toBe(manifest);
  expect(template).not.toContain('{{');
  const annotations = parseAllDocuments(manifest).map((document) => document.toJS().metadata.annotations);
  expect(annotations).toEqual(Array(4).fill(expect.objectContaining({ 'helm.sh/resource-policy': 'keep' })));
  expect((await karpctl(folder, ['validate', 'karpctl.out/manifests'])).stdout).not.toContain('not read');

  writeFileSync(join(folder, 'karpctl.yaml'), 'name: demo\n');
  await karpctl(folder, ['render']);
  expect(paths.filter((path) => existsSync(path))).toEqual([]);
});

test.each([
  ['1.29', true],
  ['1.30', false],
])('Kubernetes %s lacks the API: %s', async (version, lacks) => {
  const folder = project({ 'karpctl.yaml': `name: demo\nkubernetesVersion: "${version}"\ndeletionProtection: true\n` });
  const { stdout } = await karpctl(folder, ['validate']);
  expect(/error\[protection-unavailable\].*\n.*karpctl.yaml:3:/.test(stdout)).toBe(lacks);
});
