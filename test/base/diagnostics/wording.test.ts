import { expect, it } from 'vitest';
import { check, validate } from '../../compiler/check/support.js';
import { karpctl, project } from '../../support/cli.js';
import { withValues } from '../../support/render.js';

it.each([
  ['expireAfter: 30d', '720h'],
  ['expireAfter: never', 'Never'],
  ['limits: {memory: 100GB}', '100G'],
  ['limits: {memory: 100 GiB}', '100Gi'],
  ['limits: {memory: 64gi}', '64Gi'],
])('offers the spelling that Kubernetes has for %s', async (pool, meant) => {
  expect(await check({ pool })).toMatchObject([{ code: 'invalid-value', fix: `Did you mean "${meant}"?` }]);
});

it("sends a pool's kubelet to the class", async () => {
  expect(await check({ pool: 'kubelet: {maxPods: 20}' })).toMatchObject([{ fix: expect.stringContaining('Class') }]);
});

it('reports the items that one index skips once', async () => {
  const flags = ['--set', 'nodePools.default.taints[9].key=a,nodePools.default.taints[9].effect=NoSchedule'];
  expect(await validate(withValues(''), ...flags)).toMatchObject([
    { code: 'wrong-type', fix: expect.stringContaining('count from [0]') },
  ]);
});

it('spells out what a terminal would obey or hide', async () => {
  const files = withValues('nodePools:\n  default:\n    "\\e[31m": 1\n    limits:\n      cpu:\u00a0100\n');
  const { stdout } = await karpctl(project(files), ['validate']);
  expect(stdout).not.toContain('\u001b');
  expect(stdout).toContain('no field "\\u001b[31m"');
  expect(stdout).toContain('the text "cpu:\\u00a0100"');
});

it.each([
  ['nodePools: {}', 'karpenter.karpenter_resources.values'],
  ['karpenter: {karpenter_resources: {workloads: {}}}', 'karpenter.karpenter_resources.values'],
  ['set: []', 'or under karpenter for the controller'],
  ['values: []', 'or under karpenter for the controller'],
  ['karpenter_resources: {}', 'directly under karpenter'],
])('says where %s belongs in a config', async (line, place) => {
  expect(await validate({ 'karpctl.yaml': `name: demo\n${line}\n` })).toMatchObject([
    { code: 'unknown-config-key', fix: expect.stringContaining(place) },
  ]);
});
