// A pull request that edits a file which 50 environments share. They differ, as a real fleet's do.

import { describe, expect, it } from 'vitest';
import { whichEnvironments } from '../../src/actions/environments.js';
import { karpctl, project } from '../support/cli.js';

const POOL = {
  nodeClassRef: { group: 'karpenter.k8s.aws', kind: 'EC2NodeClass', name: 'default' },
  requirements: [{ key: 'karpenter.k8s.aws/instance-category', operator: 'In', values: ['c', 'm'] }],
  disruption: { consolidateAfter: '5m' },
  limits: { cpu: 100 },
};
const image = (release: string) => ({ amiSelectorTerms: [{ alias: `bottlerocket@v${release}` }] });

function environment(index: number) {
  const [tier, values] = [
    ['dev', { ec2NodeClasses: { default: image('1.60.0') } }],
    ['staging', { nodePools: { web: { disruption: { budgets: [{ nodes: `${index}` }] } } } }],
    ['prod', { nodePools: { web: { limits: { cpu: 1000 + index } } } }],
  ][Math.min(index % 5, 2)];
  const region = ['eu-west-1', 'us-east-1', 'ap-south-1'][index % 3];
  return [
    `${tier}-${index}`,
    { name: `shop-${index}`, region, karpenter: { karpenter_resources: { values: [values] } } },
  ];
}

const CONFIG = JSON.stringify({
  name: 'shop',
  karpenter: { karpenter_resources: { values: ['shared.yaml.hbs'] } },
  environments: Object.fromEntries(Array.from({ length: 50 }, (_, index) => environment(index))),
});

const BEFORE = { nodePools: { web: POOL, batch: POOL }, ec2NodeClasses: { default: image('1.62.1') } };

async function comment(after: object, ...flags: string[]) {
  const folder = project({
    'old/karpctl.json': CONFIG,
    'new/karpctl.json': CONFIG,
    'old/shared.yaml.hbs': JSON.stringify(BEFORE, null, 1),
    'new/shared.yaml.hbs': JSON.stringify({ ...BEFORE, ...after }, null, 1),
  });
  const { stdout, stderr } = await karpctl(folder, [
    'diff',
    'old',
    'new',
    '--all-envs',
    '--format',
    'markdown',
    ...flags,
  ]);
  expect(stdout, stderr).toMatch(/^### What this does to nodes\n/);
  const [shown, folded] = stdout.split('<details>');
  // A screen of 40 lines, on which long ones wrap.
  expect(shown.split('\n').reduce((sum, line) => sum + Math.ceil((line.length + 1) / 110), 0)).toBeLessThanOrEqual(40);
  expect(stdout.length).toBeLessThan(65_536);
  return { shown, folded };
}

describe('the comment', { timeout: 120_000 }, () => {
  it('says an edit once, with the environments that it reaches', async () => {
    const { shown, folded } = await comment({ ec2NodeClasses: { default: image('1.64.0') } });
    expect(shown).toContain(
      '| `batch`, `default` and `web` | **all** | every environment but dev-\\* (41 of 51) | varies |',
    );
    expect(shown.match(/^- .*/gm)).toEqual([expect.stringMatching(/shared.yaml.hbs:\d+.*v1\.62\.1.*v1\.64\.0/)]);
    expect(folded).toContain('| `web` in staging-46 | **all** | at most 46 nodes at a time |');
  });

  it('keeps the worst in sight among many edits, which differ in each environment, and counts the rest', async () => {
    const tags = Object.fromEntries([...'abcdefgh'].map((key) => [key, `${key}-{{name}}`]));
    const { shown } = await comment({
      nodePools: { web: POOL },
      ec2NodeClasses: { default: { ...image('1.62.1'), tags } },
    });
    expect(shown.match(/^\| `.*/m)?.[0]).toContain('| `batch` | **deleted** | every environment |');
    expect(shown.match(/^- .*/gm)).toEqual([
      expect.stringContaining('`NodePool/batch`'),
      ...Array(3).fill(expect.stringContaining('from `(absent)` to 51 different values')),
      '- 5 more edits',
    ]);
  });
});

it('shortens a list of environments only where it stays exact', () => {
  const family = (tier: string) => [1, 2, 3, 4, 5, 6, 7].map((number) => `${tier}-${number}`);
  const all = ['dev', ...family('test'), ...family('qa'), ...family('prod')];
  expect(whichEnvironments(['dev', ...family('prod')], all)).toBe('dev and prod-*');
  expect(whichEnvironments(['dev', ...family('prod').slice(1)], all)).toBe(
    'every environment but test-*, qa-* and prod-1',
  );
  expect(whichEnvironments(all.slice(1), all)).toBe('every environment but dev');
});
