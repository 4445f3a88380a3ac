import { expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { karpctl, project, ROOT } from '../../../support/cli.js';

test('the example renders without a warning', async () => {
  const { exitCode, stdout } = await karpctl(ROOT, ['render', 'examples/hcl', '--stdout', '--strict']);
  expect(exitCode).toBe(0);
  expect(parseAllDocuments(stdout).map((document) => document.toJS())).toMatchObject([
    { metadata: { name: 'default' }, spec: { role: 'demo-node', tags: { 'managed-by': 'karpenter' } } },
    { metadata: { name: 'batch' }, spec: { limits: { cpu: 400 }, weight: 10 } },
    { metadata: { name: 'web' }, spec: { limits: { cpu: 100 } } },
  ]);
});

test('a module block is warned of its node role until it names one', async () => {
  const folder = project({ 'main.tf': 'module "platform" {\n  name = module.names.cluster\n  karpenter = {}\n}\n' });
  const render = (...flags: string[]) => karpctl(folder, ['render', '--stdout', '--name', 'demo', ...flags]);
  expect((await render()).stderr).toMatch(
    /warning\[node-role-changes\].*KarpenterNodeRole-demo.*\n {2}--> main.tf:1:1/,
  );
  const kept = await render('--set', 'global.role=karpenter-node-demo');
  expect(kept.stderr).not.toContain('node-role-changes');
  expect(kept.stdout).toContain('role: karpenter-node-demo');
});

test('a mistake inside yamlencode is shown at its attribute', async () => {
  const values = 'yamlencode({\n  nodePools = {\n    default = {\n      wieght = 1\n    }\n  }\n})';
  const folder = project({
    'karpctl.hcl': `name = "demo"\nkarpenter = { karpenter_resources = { values = [${values}] } }\n`,
  });
  const { exitCode, stderr } = await karpctl(folder, ['render', '--stdout']);
  expect([exitCode, stderr]).toEqual([1, expect.stringContaining('--> karpctl.hcl:5:7')]);
});
