import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { karpctl, project } from '../../support/cli.js';
import { heredoc, nodeClass, pool } from './examples.js';

type Files = Record<string, string>;

async function validate(files: Files, ...flags: string[]) {
  const { exitCode, stdout } = await karpctl(project(files), ['validate', '.', '--format', 'json', ...flags]);
  return { exitCode, text: stdout, ...JSON.parse(stdout) };
}

async function impacts(old: Files, now: Files) {
  const under = (folder: string, files: Files) =>
    Object.entries(files).map(([name, text]) => [`${folder}/${name}`, text]);
  const folder = project(Object.fromEntries([...under('old', old), ...under('new', now)]));
  const { stdout, stderr } = await karpctl(folder, ['diff', 'old', 'new', '--format', 'json']);
  expect(stdout, stderr).not.toBe('');
  return JSON.parse(stdout).pools.map(({ name, impact }: Record<string, string>) => `${name} ${impact}`);
}

const platform = (more: string) => ({
  'main.tf': `module "platform" {\n  source = "tx-pts-dai/kubernetes-platform/aws"\n  name = "pond"\n${more}\n}\n`,
});
const set = (name: string, value: string) =>
  `karpenter_resources_helm_set = [{ name = "nodePools.default.${name}", value = "${value}" }]`;
const SUBNETS = 'karpenter = { subnet_cidrs = ["10.9.0.0/22"] }\n';

test('the objects of a heredoc are checked, and imported', async () => {
  const files = { 'main.tf': heredoc('otter', `${pool('otter')}---\n${nodeClass()}`) };
  const result = await validate(files);
  expect(result).toMatchObject({ exitCode: 0, checked: ['NodePool/otter', 'EC2NodeClass/otter'], unread: [] });
  expect(result.text).toContain('yaml-body-document-dropped');
  const folder = project(files);
  expect(await karpctl(folder, ['import', 'main.tf', '--name', 'pond'])).toMatchObject({ exitCode: 0 });
  expect(readFileSync(join(folder, 'karpctl.yaml'), 'utf8')).toContain('otter-node');
});

test('a mistake in a heredoc is shown at its line', async () => {
  const { stdout, exitCode } = await karpctl(project({ 'main.tf': heredoc('a', pool('a', '  wieght: 1')) }), [
    'validate',
    '.',
  ]);
  expect([exitCode, stdout]).toEqual([1, expect.stringContaining('--> main.tf:11:3')]);
});

test("YAML beside the controller's release is checked, for that version", async () => {
  const main = 'resource "helm_release" "ctl" {\nname = "karpenter"\nchart = "karpenter"\nversion = "1.6.2"\n}\n';
  const folder = project({ 'main.tf': main, 'pools.yaml': `${pool('otter')}---\n${nodeClass()}` });
  expect((await karpctl(folder, ['validate', '.'])).stdout).toContain(
    '1 NodePool and 1 EC2NodeClass for Karpenter 1.6.2',
  );
});

test("a chart of the user's own is not taken for DND-IT's by its name", async () => {
  const main =
    'resource "helm_release" "pools" {\nname = "pools"\nchart = "./karpenter-resources"\nvalues = ["pool: {size: 3}"]\n}\n';
  const result = await validate({ 'main.tf': main }, '--name', 'pond');
  expect(result).toMatchObject({
    checked: [],
    unread: [{ file: 'main.tf', reason: expect.stringContaining('./karpenter-resources') }],
  });
});

test.each([
  'enable_karpenter = true\nkarpenter = { set = [{ name = "replicas", value = "1" }] }',
  'karpenter = { repository_password = data.example_token.t.password }',
])("another module is not taken for DND-IT's: %s", async (body) => {
  const result = await validate({
    'main.tf': `module "addons" {\nsource = "aws-ia/eks-blueprints-addons/aws"\n${body}\n}\n`,
  });
  expect(result).toMatchObject({ checked: [], unread: [] });
  expect(result.text).not.toContain('password');
});

test.each(['', SUBNETS])("today's arguments of DND-IT's module are read, beside %j", async (more) => {
  const { exitCode, text } = await validate(platform(more + set('limits.cpu', 'banana')));
  expect([exitCode, text]).toEqual([1, expect.stringContaining('banana')]);
  const values = 'karpenter_resources_helm_values = ["nodePools: {default: {limits: {cpu: banana}}}"]';
  expect((await validate(platform(more + values))).text).toContain('banana');
});

test("switching off the module's pool deletes it", async () => {
  const before = platform(SUBNETS + set('limits.cpu', '77'));
  expect(await impacts(before, platform(SUBNETS + set('enabled', 'false')))).toEqual(['default deleted']);
  expect(await impacts(before, platform(`enable_karpenter = false\n${set('limits.cpu', '77')}`))).toEqual([
    'default deleted',
  ]);
});

test('a class in Terraform reaches a pool in YAML', async () => {
  const files = (alias: string) => ({
    'pool.yaml': pool('otter'),
    'infra/class.tf': heredoc('otter', nodeClass({ alias })),
  });
  expect(await impacts(files('al2023@v20260101'), files('al2023@v20260301'))).toEqual(['otter all']);
});

test('a count that falls to 0 deletes the pool of a file that stays', async () => {
  const files = (count: number) => ({
    'main.tf': `${heredoc('c', nodeClass())}resource "kubectl_manifest" "a" {\ncount = ${count}\nyaml_body = file("pool.yaml")\n}\n`,
    'pool.yaml': pool('a'),
  });
  expect(await impacts(files(1), files(0))).toEqual(['a deleted']);
});

test('an unknown count casts doubt only where it changes', async () => {
  const files = (count: string, more = '') => ({
    'main.tf': heredoc('c', nodeClass()) + heredoc('a', pool('a', more), `count = ${count}`),
  });
  expect(await impacts(files('var.on ? 1 : 0'), files('var.on ? 1 : 0', '  weight: 5'))).toEqual(['a none']);
  expect(await impacts(files('var.on ? 1 : 0'), files('var.on ? 0 : 1'))).toEqual(['a unknown']);
});

test('a reference is the same until the name of its resource changes', async () => {
  const files = (name: string, more = '') => ({
    'main.tf': heredoc('c', nodeClass({ role: '${aws_iam_role.node.name}' })) + heredoc('a', pool('a', more)),
    'iam.tf': `resource "aws_iam_role" "node" {\nname = "${name}"\n}\n`,
  });
  expect(await impacts(files('old'), files('old', '  weight: 5'))).toEqual(['a none']);
  expect(await impacts(files('old'), files('new'))).toEqual(['a unknown']);
});
