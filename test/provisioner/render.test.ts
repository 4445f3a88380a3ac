import { expect, test } from 'vitest';
import { compile } from '../../src/compiler/compile.js';
import { registryAdvice } from '../../src/clients/registry/crane.js';
import { provisionerObjects } from '../../src/compiler/emit/provisioner-objects.js';
import { provisionerFiles } from '../../src/compiler/emit/provisioner.js';
import { karpctl, project } from '../support/cli.js';

const ON = { enabled: true, image: 'registry.example/provisioner:1' };

function folderOf(provisioner, resources = {}) {
  return project({
    'karpctl.json': JSON.stringify({ name: 'demo', provisioner, karpenter: { karpenter_resources: resources } }),
  });
}
const compiled = (provisioner, resources) => compile({ config: folderOf(provisioner, resources), checks: false });

async function revisions(resources, provisioner = ON) {
  const { fleet } = await compiled(provisioner, resources);
  return [...fleet.nodePools, ...fleet.nodeClasses].map(
    ({ value }) => value.metadata.annotations?.['karpctl/revision'],
  );
}

test('while it is off there is no chart and no revision', async () => {
  const off = await compiled({ ...ON, enabled: false });
  expect([provisionerFiles(off), provisionerObjects(off)]).toEqual([[], []]);
  expect(await revisions({}, {})).toEqual([undefined, undefined]);
});

test("a revision follows its own object's content, but not the order of keys", async () => {
  const tagged = (tags) => revisions({ values: [{ ec2NodeClasses: { default: { tags } } }] });
  const [pool, nodeClass] = await tagged({ a: '1', b: '2' });
  expect(await tagged({ b: '2', a: '1' })).toEqual([pool, nodeClass]);
  const [samePool, otherClass] = await tagged({ a: '1', b: '3' });
  expect(samePool).toBe(pool);
  expect(otherClass).not.toBe(nodeClass);
});

test('nothing in the chart depends on a secret, and only the secret is masked', async () => {
  const withSecret = (value) => compiled(ON, { set_sensitive: [{ name: 'ec2NodeClasses.default.tags.token', value }] });
  const one = await withSecret('hunter2');
  expect(provisionerFiles(one)).toEqual(provisionerFiles(await withSecret('other')));
  const { objects } = provisionerObjects(one).find(({ kind }) => kind === 'ConfigMap').data;
  expect(objects.match(/"[^"]+":"\(sensitive value\)"/g)).toEqual(['"token":"(sensitive value)"']);
});

test('a large fleet is split over ConfigMaps that kubectl can apply, each of which it may read', async () => {
  const userData = `#!/bin/bash\n${'echo "é <no value>"\n'.repeat(400)}`;
  const entry = { amiSelectorTerms: [{ alias: 'al2023@v20260101' }], userData };
  const ec2NodeClasses = Object.fromEntries(Array.from({ length: 60 }, (_, index) => [`c${index}`, entry]));
  const objects = provisionerObjects(await compiled(ON, { values: [{ ec2NodeClasses }] }));
  const parts = objects.filter(({ kind }) => kind === 'ConfigMap');
  expect(parts.length).toBeGreaterThan(3);
  for (const part of parts) expect(JSON.stringify(part).length).toBeLessThan(256 * 1024);
  expect(parts[0].data.parts).toBe(String(parts.length));
  const lines = parts.flatMap(({ data }) => data.objects.trim().split('\n'));
  expect(lines.filter((line) => JSON.parse(line).spec.userData === userData)).toHaveLength(60);
  expect(lines.join()).not.toContain('<no value>');
  const [rule] = objects.find(({ kind, metadata }) => kind === 'Role' && metadata.namespace === 'kube-system').rules;
  expect(rule.resourceNames).toEqual(parts.map(({ metadata }) => metadata.name));
});

test('a default request or limit gives way to what the user set', async () => {
  const objects = provisionerObjects(
    await compiled({ ...ON, resources: { requests: { cpu: 1 }, limits: { memory: '90Mi' } } }),
  );
  const both = { cpu: '1', memory: '90Mi' };
  expect(objects.at(-1).spec.template.spec.containers[0].resources).toEqual({ requests: both, limits: both });
});

test.each([
  [{ enabled: true }, 1, 'provisioner-without-image'],
  [{ enabled: true, repository: 'registry.example/provisioner:1' }, 1, 'no tag or digest'],
  [{ ...ON, resources: { requests: { memory: '1Gi' }, limits: { memory: '128Mi' } } }, 1, 'request-above-limit'],
  [{ ...ON, allowNodeReplacement: true }, 0, 'replacement-without-healing'],
])('%j is reported at its line', async (provisioner, exitCode, text) => {
  const { stderr, ...result } = await karpctl(folderOf(provisioner), ['render', '--stdout']);
  expect(result.exitCode).toBe(exitCode);
  expect(stderr).toContain(text);
  expect(stderr).toContain('karpctl.json:1:');
});

test.each([
  [
    '111122223333.dkr.ecr.cn-north-1.amazonaws.com.cn/a:1',
    'unexpected status code 401 Unauthorized',
    '--region cn-north-1',
  ],
  ['111122223333.dkr.ecr.eu-west-1.amazonaws.com/a:1', 'NAME_UNKNOWN: no such repository', 'create-repository'],
  ['team/a:1', 'UNAUTHORIZED: authentication required', 'crane auth login index.docker.io'],
])('a failure at %s names the next step', (reference, output, advice) => {
  expect(registryAdvice(reference, output)).toContain(advice);
});
