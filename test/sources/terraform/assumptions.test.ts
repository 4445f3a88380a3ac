import { describe, expect, test } from 'vitest';
import { diffIn } from '../../analysis/impact/support.js';
import { karpctl, project } from '../../support/cli.js';
import { twoSides, validated } from '../support.js';
import { heredoc, nodeClass, pool } from './examples.js';

const check = (main: string, more = {}) => validated(project({ 'main.tf': main, ...more }), '.');
const change = (was: string, is: string) =>
  diffIn(project(twoSides({ 'main.tf': was }, { 'main.tf': is })), 'old', 'new');
const codesOf = ({ diagnostics }: { diagnostics: { code: string }[] }) => diagnostics.map(({ code }) => code);
const CLASS = heredoc('c', nodeClass());
const BOTH = ['NodePool/a', 'EC2NodeClass/otter'];

describe('a block that its defaults switch off', () => {
  const root = ({ on = false, alias = 'al2023@v20260101', more = '' } = {}) =>
    `variable "big" {\ntype = bool\ndefault = ${on}\n}\nvariable "ready" {\ntype = bool\ndefault = ${on}\n}\n` +
    heredoc('c', nodeClass({ alias }), 'count = var.big && var.ready ? 1 : 0') +
    heredoc('a', pool('a', more), 'count = var.big && var.ready ? 1 : 0');

  test('is checked with its switches on', async () => {
    const result = await check(root());
    expect([result.checked, codesOf(result)]).toEqual([BOTH, ['hcl-assumed']]);
    expect(result.diagnostics[0].message).toContain('big=true and ready=true');
    expect(await check(root({ more: '  weight: heavy' }))).toMatchObject({
      exitCode: 0,
      problems: [{ severity: 'warning', code: 'wrong-type' }],
    });
  });

  test('is checked where only an example calls its module', async () => {
    const example = { 'examples/small/main.tf': 'module "m" {\nsource = "../.."\n}\n' };
    expect((await check(root(), example)).checked).toEqual(BOTH);
  });

  test('stays off where a flag says so', async () => {
    expect((await validated(project({ 'main.tf': root() }), '.', '--var', 'big=false')).checked).toEqual([]);
  });

  test('is compared with its switches on, unless a side has them on itself', async () => {
    expect((await change(root(), root({ alias: 'al2023@v20260301' }))).impacts).toEqual({ a: 'all' });
    expect((await change(root(), root().replaceAll('big', 'large'))).impacts).toEqual({ a: 'none' });
    expect((await change(root({ on: true }), root())).pools).toMatchObject([{ impact: 'deleted' }]);
    expect((await change(root(), root({ on: true }))).pools).toMatchObject([{ impact: 'created' }]);
  });
});

test('an empty default that the API server refuses is a value that the user gives', async () => {
  const main = (role: string) => `variable "role" { default = "" }\n${heredoc('c', nodeClass({ role }))}`;
  const result = await check(main('"${var.role}"'));
  expect([result.exitCode, codesOf(result)]).toEqual([0, ['hcl-assumed']]);
  expect((await check(main('""'))).exitCode).toBe(1);
});

describe.each([
  (lines: string) => `%{ if module.x.on }${lines}%{ endif }`,
  (lines: string) => `\${module.x.on ? "${lines}" : ""}`,
  (lines: string) => `\${module.x.on ? "" : "${lines}"}`,
])('lines under an unknown condition, %#', (under) => {
  const main = (lines: string, more = '') => CLASS + heredoc('a', pool('a', `${under(lines)}\n${more}`));

  test('are checked as if it held', async () => {
    const result = await check(main('  weight: 5'));
    expect([result.checked, result.unread, codesOf(result)]).toEqual([BOTH, [], ['hcl-assumed']]);
  });

  test('cast doubt only where they or the requirements change', async () => {
    const was = main('  weight: 5');
    expect((await change(was, main('  weight: 5', '  limits: {cpu: 8}'))).impacts).toEqual({ a: 'none' });
    expect((await change(was, main('  weight: 6'))).impacts).toEqual({ a: 'unknown' });
    expect((await change(was, was.replace('[amd64]', '[amd64, arm64]'))).impacts).toEqual({ a: 'unknown' });
  });
});

test("a module's providers may have dots in their keys, and a value may not", async () => {
  const call = 'module "m" {\nsource = "./m"\nproviders = {\nkubectl.main = kubectl.main\n}\n}\n';
  expect(await check(call, { 'm/main.tf': CLASS + heredoc('a', pool('a')) })).toMatchObject({
    exitCode: 0,
    checked: BOTH,
  });
  const { unread } = await check(heredoc('a', pool('a', '  limits: ${jsonencode({ a.b = 1 })}')));
  expect(unread).toMatchObject([{ reason: expect.stringContaining('ambiguous') }]);
});

test('the documents that split gives keep their lines', async () => {
  const main = `resource "kubectl_manifest" "a" {
    count = 2
    yaml_body = trimspace(split("---", file("all.yaml"))[count.index])
  }\n`;
  const { problems } = await check(main, { 'all.yaml': `${nodeClass()}---\n${pool('a', '  weight: heavy')}` });
  expect(problems).toMatchObject([{ file: 'all.yaml', line: 19 }]);
});

describe('a local_file', () => {
  const file = (name: string) =>
    `resource "local_file" "a" {\nfilename = "out"\ncontent = templatefile("${name}", { n = "a", on = true })\n}\n`;

  test('of manifests is read, with all its documents', async () => {
    const template = `# Pools\n%{ if on }${pool('${n}')}%{ endif }---\n${nodeClass()}`;
    expect(await check(file('pools.tftpl'), { 'pools.tftpl': template })).toMatchObject({
      checked: BOTH,
      diagnostics: [],
      unread: [],
    });
  });

  test('of a script is named', async () => {
    const script = `#!/bin/sh\nkubectl apply -f - <<E\n${pool('${n}')}E\n`;
    expect((await check(file('apply.tftpl'), { 'apply.tftpl': script })).unread).toHaveLength(1);
  });

  test('of values casts doubt where they change', async () => {
    const files = { 'main.tf': file('v.tftpl') + CLASS + heredoc('p', pool('a')), 'v.tftpl': 'karpenter: {a: 1}\n' };
    const { impacts } = await diffIn(project(twoSides(files, { 'v.tftpl': 'karpenter: {a: 2}\n' })), 'old', 'new');
    expect(impacts).toEqual({ a: 'unknown' });
  });
});

test('a resource that runs kubectl casts doubt only where it changes', async () => {
  const main = (name: string, more = '') =>
    `locals { n = "${name}" }\n${CLASS}${heredoc('a', pool('a'))}${more}` +
    `resource "null_resource" "b" {\nprovisioner "local-exec" {\ncommand = <<Y\n${pool('${local.n}')}Y\n}\n}\n`;
  expect((await change(main('b'), main('b', 'resource "aws_vpc" "v" {}\n'))).impacts).toEqual({ a: 'none' });
  expect((await change(main('b'), main('c'))).impacts).toEqual({ a: 'unknown' });
});

test('a controller before 1.0 is named as it is, and may have Provisioners', async () => {
  const release = (version: string) =>
    `resource "helm_release" "k" {\nchart = "karpenter"\nversion = "${version}"\n}\n${CLASS}${heredoc('a', pool('a'))}`;
  const alpha = { 'old.yaml': 'apiVersion: karpenter.sh/v1alpha5\nkind: Provisioner\nmetadata: {name: b}\nspec: {}\n' };
  const old = await check(release('v0.32.1'), alpha);
  expect([old.exitCode, codesOf(old), old.unread]).toMatchObject([0, ['controller-before-v1'], [{ file: 'old.yaml' }]]);
  expect((await check(release('0.37.0'), alpha)).problems).toMatchObject([{ code: 'unknown-kind' }]);
  const folder = project(twoSides({ 'main.tf': release('0.37.0') }, { 'main.tf': release('1.2.1') }));
  const { stdout } = await karpctl(folder, ['diff', 'old', 'new']);
  expect(stdout).toMatch(/- 0\.37\.0\n +\+ 1\.2\.1\n +set in new\/main.tf:3:\d+\n/);
  expect(stdout).not.toContain('1.0.');
});

test('a null default that an object cannot be made from is a value that the user gives', async () => {
  const main = `variable "sizes" { default = null }\n${CLASS}${heredoc('a', pool('a', '  limits: {cpu: ${var.sizes.cpu}}'))}`;
  const result = await check(main);
  expect([result.checked, result.unread, codesOf(result)]).toEqual([BOTH, [], ['hcl-assumed']]);
  expect(result.diagnostics[0].message).toContain('as if sizes had a value');
});

test('a for_each over a set with an unknown member is checked once', async () => {
  const each = 'for_each = toset(concat([var.team], ["b"]))';
  const namespace = heredoc('n', 'apiVersion: v1\nkind: Namespace\nmetadata: {name: "${each.key}"}', each);
  const main = (limit: number) =>
    `variable "team" {}\n${CLASS}${namespace}${heredoc('a', pool('${each.value}', `  weight: ${limit}`), each)}`;
  expect(await check(main(5))).toMatchObject({ exitCode: 0, unread: [] });
  expect((await check(main(500))).problems).toMatchObject([{ path: 'spec.weight' }]);
  const { pools } = await change(main(5), main(5).replaceAll('["b"]', '[]'));
  expect(pools.map(({ impact }: { impact: string }) => impact)).toContain('unknown');
  expect(pools).not.toContainEqual(expect.objectContaining({ impact: 'none' }));
});

test('a release that only depends on a pool is not taken for a chart of pools', async () => {
  const release = (more: string) => `resource "helm_release" "shop" {\nchart = "./absent"\n${more}\n}\n`;
  const pools = CLASS + heredoc('nodepool', pool('a'));
  expect((await check(pools + release('depends_on = [\nkubectl_manifest.nodepool,\n]'))).unread).toEqual([]);
  expect((await check(pools + release('name = "nodepools"'))).unread).toHaveLength(1);
});

test('a pool that can no longer be read is unknown, and one that is removed is deleted', async () => {
  const was = CLASS + heredoc('nodepool', pool('a'));
  const unreadable = CLASS + heredoc('nodepool', '${data.http.pool.body}');
  expect((await change(was, unreadable)).pools).toMatchObject([{ impact: 'unknown', advice: null }]);
  expect((await change(unreadable + heredoc('b', pool('b')), unreadable)).impacts).toEqual({ b: 'deleted' });
});

test('an empty default is a value that the user gives in a class of EKS Auto Mode too', async () => {
  const auto = nodeClass({ role: '"${var.role}"' })
    .replace('karpenter.k8s.aws/v1\nkind: EC2', 'eks.amazonaws.com/v1\nkind: ')
    .replace(/ +amiSelectorTerms:\n.*\n/, '');
  const result = await check(`variable "role" { default = "" }\n${heredoc('c', auto)}`);
  expect([result.checked, result.exitCode, codesOf(result)]).toEqual([['NodeClass/otter'], 0, ['hcl-assumed']]);
});
