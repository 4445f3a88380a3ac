import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { karpctl, project } from '../../support/cli.js';
import { CLASS, diffIn, manifests, nodeClass, POOL, pool } from './support.js';

const config = (values: object = {}, release: object = {}, karpenter: object = {}, top: object = {}) =>
  JSON.stringify(
    { name: 'demo', ...top, karpenter: { ...karpenter, karpenter_resources: { values: [values], ...release } } },
    undefined,
    1,
  );
const pair = (before: string, after: string) => project({ 'old/karpctl.yaml': before, 'new/karpctl.yaml': after });
const diff = (before: string, after: string, ...flags: string[]) => diffIn(pair(before, after), 'old', 'new', ...flags);
const withClass = (entry: object) => config({ ec2NodeClasses: { default: entry } });

async function render(folder: string, ...names: string[]) {
  for (const name of names) expect((await karpctl(folder, ['render', name])).exitCode).toBe(0);
}

test('names the field, its values and the line that set it', async () => {
  const text = (size: number) => `name: demo
karpenter:
  karpenter_resources:
    values:
      - ec2NodeClasses:
          default:
            kubelet:
              maxPods: ${size}
`;
  expect((await karpctl(pair(text(50), text(60)), ['diff', 'old', 'new'])).stdout).toBe(`default: all nodes replaced
  EC2NodeClass/default spec.kubelet.maxPods
    - 50
    + 60
    set in ${join('new', 'karpctl.yaml')}:8:24 (ec2NodeClasses.default.kubelet.maxPods)
    Any change to this field drifts every node of the class.
  pace: at most 10% of the nodes at a time

1 pool: 1 with all nodes replaced.
`);
  const { pools } = await diff(text(50), 'name: demo');
  expect(pools[0].causes).toMatchObject([
    { old: 50, new: null, side: 'old', file: join('old', 'karpctl.yaml'), line: 8 },
  ]);
});

test('shows a trailing newline, which the eye would miss', async () => {
  const { stdout } = await karpctl(pair(withClass({ userData: 'a\nb' }), withClass({ userData: 'a\nb\n' })), [
    'diff',
    'old',
    'new',
  ]);
  expect(stdout).toContain('    - b (no final newline)\n    + b\n');
});

test('an empty side gets a warning, which --strict fails on', async () => {
  const folder = project({ 'empty.yaml': '', 'karpctl.yaml': config() });
  const { impacts, stderr } = await diffIn(folder, 'empty.yaml', '.');
  expect(impacts).toEqual({ default: 'created' });
  expect(stderr).toContain('The old side has no NodePool');
  expect((await karpctl(folder, ['diff', 'empty.yaml', '.', '--strict'])).exitCode).toBe(1);
});

test('a disabled pool is deleted', async () => {
  expect((await diff(config(), config({ nodePools: { default: { enabled: false } } }))).impacts).toEqual({
    default: 'deleted',
  });
});

test.each([
  ['1.11', '1.12', 'none'],
  ['1.6', '1.14', 'none'],
  ['1.12', '1.14', 'none'],
  ['1.6', '1.11', 'none'],
  ['1.12', '1.11', 'none'],
])('Karpenter %s to %s is %s', async (was, is, impact) => {
  const result = await diff(config({}, {}, { version: was }), config({}, {}, { version: is }));
  expect(result).toMatchObject({ impacts: { default: impact }, changed: true });
});

test('an upgrade that rehashes classes cautions against an edit of one along with it', async () => {
  const cautions = async (version: string, values: object) => {
    const { others } = await diff(config({}, {}, { version: '1.13' }), config(values, {}, { version }));
    return others.filter(({ caution }: { caution?: boolean }) => caution).length;
  };
  const tagged = { ec2NodeClasses: { default: { tags: { team: 'a' } } } };
  expect([await cautions('1.15', tagged), await cautions('1.15', {}), await cautions('1.14', tagged)]).toEqual([
    1, 0, 0,
  ]);
});

test("another CA bundle in the controller's values drifts nodes from 1.12 on", async () => {
  const bundle = (version: string, clusterCABundle: string) =>
    config({}, {}, { version, values: [{ settings: { clusterCABundle } }] });
  expect((await diff(bundle('1.12', 'YQ=='), bundle('1.12', 'Yg=='))).impacts.default).toBe('all');
  expect(await diff(bundle('1.11', 'YQ=='), bundle('1.11', 'Yg=='))).toMatchObject({
    impacts: { default: 'none' },
    changed: true,
  });
});

test('--env applies to both sides', async () => {
  const prod = (userData: string) => {
    const karpenter = { karpenter_resources: { values: [{ ec2NodeClasses: { default: { userData } } }] } };
    return config({}, {}, {}, { environments: { prod: { karpenter } } });
  };
  expect((await diff(prod('a = 1'), prod('a = 2'))).changed).toBe(true);
  expect((await diff(prod('a = 1'), prod('a = 2'), '--env', 'prod')).impacts.default).toBe('all');
});

describe('output folders', () => {
  test('compare with each other and with configs', async () => {
    const folder = pair(config({}, {}, { version: '1.11' }), config());
    await render(folder, 'old', 'new');
    expect((await diffIn(folder, 'new/karpctl.out', 'new')).changed).toBe(false);
    expect((await diffIn(folder, 'old/karpctl.out', 'new/karpctl.out')).others).toContainEqual(
      expect.objectContaining({ field: 'version', impact: 'none' }),
    );
  });

  test('are refused where a manifest is missing', async () => {
    const folder = pair(config(), config());
    await render(folder, 'old');
    rmSync(join(folder, 'old/karpctl.out/manifests/nodepools.yaml'));
    expect(await karpctl(folder, ['diff', 'old/karpctl.out', 'new'])).toMatchObject({ exitCode: 1, stdout: '' });
  });

  test('of environments are compared one by one, and need --env beside manifests', async () => {
    const folder = project({ 'karpctl.yaml': config({}, {}, {}, { environments: { dev: {}, prod: {} } }) });
    await karpctl(folder, ['render', '--all-envs']);
    expect(await diffIn(folder, 'karpctl.out', '.')).toMatchObject({
      changed: false,
      pools: [{ environment: 'dev' }, { environment: 'prod' }],
    });
    const { stderr } = await karpctl(folder, ['diff', 'karpctl.out', 'karpctl.out/dev/manifests']);
    expect(stderr).toContain('holds the output of dev and prod');
    expect((await diffIn(folder, 'karpctl.out', '.', '--env', 'prod')).changed).toBe(false);
  });
});

describe('sensitive values', () => {
  const secret = (name: string, value: string) => config({}, { set_sensitive: [{ name, value }] });
  const USER_DATA = 'ec2NodeClasses.default.userData';

  test.each(['text', 'json', 'markdown'])('are compared, and never printed as %s', async (format) => {
    const folder = pair(secret(USER_DATA, 'hunter1'), secret(USER_DATA, 'hunter2'));
    const { stdout, stderr } = await karpctl(folder, ['diff', 'old', 'new', '--format', format]);
    expect(stdout).toContain('spec.userData');
    expect(stdout + stderr).not.toContain('hunter');
  });

  test('that stay the same are no change', async () => {
    expect((await diff(secret(USER_DATA, 'hunter1'), secret(USER_DATA, 'hunter1'))).changed).toBe(false);
  });

  test('in a requirement show in no reason', async () => {
    const families = (value: string) =>
      config(
        {
          nodePools: {
            default: {
              requirements: [{ key: 'karpenter.k8s.aws/instance-family', operator: 'In', values: ['m5', 'x'] }],
            },
          },
        },
        { set_sensitive: [{ name: 'nodePools.default.requirements[0].values[1]', value }] },
      );
    const { impacts, stdout } = await diff(families('c6a'), families('r6a'));
    expect(impacts.default).toBe('some');
    expect(stdout).not.toMatch(/[cr]6a/);
  });

  test.each([
    [USER_DATA, 'settings.motd = "hunter1"', 'unknown'],
    ['ec2NodeClasses.default.kubelet.maxPods', '77', 'unknown'],
    ['nodePools.default.labels.team', 'hunter1', 'unknown'],
    ['nodePools.default.limits.cpu', '77', 'none'],
  ])('in an output folder, at %s', async (name, value, impact) => {
    const folder = pair(secret(name, value), secret(name, value));
    await render(folder, 'old', 'new');
    expect((await diffIn(folder, 'old/karpctl.out', 'new/karpctl.out')).impacts.default).toBe(impact);
    expect((await diffIn(folder, 'old/karpctl.out', 'new')).impacts.default).toBe(impact);
  });
});

describe('Markdown', () => {
  const markdown = async (before: object[], after: object[]) => {
    const folder = project({ 'old.yaml': manifests(before), 'new.yaml': manifests(after) });
    return (await karpctl(folder, ['diff', 'old.yaml', 'new.yaml', '--format', 'markdown'])).stdout;
  };

  test("keeps users' text inside its fence", async () => {
    const text = await markdown([POOL, CLASS], [POOL, nodeClass({ 'spec.userData': '```\n# @team\r\n' })]);
    expect(text).toContain('| `web` | **all** | at most 10% of the nodes at a time |\n');
    expect(text).toContain('````diff\n+ ```\n+ # @team\\u000d\n````\n');
  });

  test('fits a GitHub comment, and says what it left out', async () => {
    const pools = Array.from({ length: 150 }, (_, index) => pool({ 'metadata.name': `pool-${index}` }));
    const text = await markdown(
      [...pools, CLASS],
      [...pools, nodeClass({ 'spec.userData': `${'x'.repeat(150)}\n`.repeat(20) })],
    );
    expect(text.length).toBeLessThan(65_536);
    expect(text).toContain('150 pools: 150 with all nodes replaced.');
    expect(text).toMatch(/The details of \d+ changes do not fit here/);
  });
});

test.each([
  [['good.yaml'], 'needs two sides'],
  [['good.yaml', 'good.yaml', '--against', 'HEAD'], 'takes one path'],
  [['-', '-'], 'Only one side'],
  [['good.yaml', 'missing.yaml'], 'does not exist'],
  [['good.yaml', 'values.yaml'], 'neither a config nor a Kubernetes manifest'],
  [['empty.yaml', 'empty.yaml'], 'Neither side has'],
  [['good.yaml', 'twice.yaml'], 'also defined'],
  [['good.yaml', 'broken.yaml'], 'broken.yaml:'],
])('refuses %j', async (args, message) => {
  const folder = project({
    'good.yaml': manifests([POOL, CLASS]),
    'twice.yaml': manifests([POOL, POOL]),
    'broken.yaml': manifests([pool({ 'spec.weight': 'heavy' })]),
    'values.yaml': 'nodePools: {}',
    'empty.yaml': '',
  });
  const result = await karpctl(folder, ['diff', ...args]);
  expect(result).toMatchObject({ exitCode: 1, stdout: '', stderr: expect.stringContaining(message) });
});
