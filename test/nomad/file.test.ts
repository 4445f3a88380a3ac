import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parseSize } from '../../src/nomad/file/sizes.js';
import { karpctl, project, ROOT } from '../support/cli.js';

const AWS = 'karpenter.k8s.aws/instance-';
const TYPE = 'node.kubernetes.io/instance-type';

/** A pool whose `top` is on line 1, `params` on line 9 and `reqs` on line 10. */
function pool({ top = 'nodeclass: a', params = '', reqs = '', name = 'web' } = {}) {
  return `- ${top}
  provider:
    name: karpenter
    params:
      name: ${name}
      freqPerCpuCore: 2500
      launchtemplate: client
      subnets: {Name: a}
      ${params}
      reqs: [${reqs}]
`;
}

async function problems(text: string, ...flags: string[]) {
  const { stdout } = await karpctl(project({ 'p.yaml': text }), ['validate', 'p.yaml', '--format', 'json', ...flags]);
  return JSON.parse(stdout).diagnostics.map(
    ({ severity, code, line, message }) => `${severity} ${code} ${line}: ${message}`,
  );
}

async function instances(text: string) {
  const { stdout } = await karpctl(project({ 'p.yaml': text }), ['instances', 'p.yaml', '--format', 'json']);
  return JSON.parse(stdout).instances;
}

const names = async (text: string) => (await instances(text)).map(({ name }) => name);

describe('sizes', () => {
  test.each([
    ['25Gib', 25600],
    ['25 GiB', 25600],
    ['25gi', 25600],
    ['25G', 23841],
    ['25GB', 23841],
    ['1.5Gib', 1536],
    ['1,024 MiB', 1024],
    ['100MB', 95],
    ['2147483648', 2048],
    ['25 gigs', undefined],
    ['1.2.3Gi', undefined],
    ['-1Gi', undefined],
    ['Gi', undefined],
    ['20Ei', undefined],
  ])('%s is %s MiB', (text, size) => expect(parseSize(text)).toBe(size));
});

describe('validate', () => {
  test('passes the example without a word', async () => {
    expect(await problems(readFileSync(join(ROOT, 'examples', 'nomad', 'pools.yaml'), 'utf8'))).toEqual([]);
  });

  test.each([
    [{ params: 'profile: x' }, /^warning nomad-key-unused 9: profile has no effect/],
    [{ params: 'securitygroups: {a: b}' }, /^warning nomad-key-unused 9: securitygroups has no effect/],
    [{ params: 'launchTemplate: x' }, /^error unknown-config-key 9/],
    [{ top: 'memory: 4Gib' }, /^warning nomad-key-unused 1/],
    [{ top: 'cpu: "5000"' }, /^warning scaler-reads-differently 1: The scaler ignores a cpu in quotes/],
    [{ top: 'cpu: -1' }, /^error invalid-nomad-pool 1/],
    [{ top: 'mem: "4096"' }, /^warning scaler-reads-differently 1: .* as bytes/],
    [{ top: 'mem: 7,5Gib' }, /^error invalid-nomad-pool 1: .* reads 76800 MiB/],
    [{ top: 'reserved: {mem: lots}' }, /^error invalid-nomad-pool 1: reserved.mem must be/],
    [{ top: 'attr.version: 1.0' }, /^warning scaler-reads-differently 1: .* bare 1.0 for a fraction/],
    [{ top: 'meta.owner: 099720109477' }, /^warning scaler-reads-differently 1: .* bare 099720109477 for a fraction/],
    [{ top: 'meta.built: 2026-01-15' }, /^warning scaler-reads-differently 1: .* bare date/],
    [{ name: '010' }, /^warning scaler-reads-differently 5: The scaler reads a bare 010 as 8/],
    [{ top: 'disk:' }, /^warning scaler-reads-differently 1: .* empty value/],
    [{ top: 'mem: 900TiB' }, /^error nomad-nothing-fits 1: .* no type has mem of 943718400 MiB/],
    [{ reqs: `{Key: ${AWS}family, OP: NotIn, Values: [t3]}` }, /^warning scaler-reads-differently 10: .* NotIn as In/],
    [{ reqs: `{Key: ${AWS}gpu-name, Op: Exists}` }, /^warning scaler-reads-differently 10: The scaler drops/],
    [{ reqs: `{Key: ${AWS}encryption-in-transit-support, Values: [true]}` }, /^warning .* 10: .* bare true/],
    [{ reqs: `{Key: ${AWS}cpu, Op: Gte, Values: [4]}` }, /^error invalid-config 10: .* Gt or Lt/],
    [{ reqs: `{Key: ${AWS}cpu, Op: Gt, Values: [4, 8]}` }, /^error invalid-nomad-pool 10: Gt takes exactly one/],
    [{ reqs: `{Key: ${AWS}famly, Values: [t3]}` }, /^error invalid-nomad-pool 10: .* is not a key/],
    [{ reqs: `{Key: ${TYPE}, Values: [m5.large, m5.lrage]}` }, /^warning nomad-value-unknown 10: .*"m5.lrage"/],
    [{ reqs: `{Key: ${TYPE}, Values: [m10i.large]}` }, /^note nomad-nothing-fits 10: .* may be newer/],
    [{ reqs: '{Key: karpenter.sh/capacity-type, Values: [spot, reserved]}' }, /^warning nomad-value-unknown 10/],
  ])('%j', async (parts, expected) => {
    expect(await problems(pool(parts))).toEqual([expect.stringMatching(expected)]);
  });

  test('passes what the scaler reads as it was typed', async () => {
    expect(await problems(pool({ top: 'meta.built: "2026-01-15"', name: '10' }))).toEqual([]);
  });

  test('shows both places of a name', async () => {
    expect(await problems(pool() + pool())).toEqual([
      expect.stringMatching(/^error duplicate-nomad-pool 15: .*p.yaml:5:13/),
    ]);
  });

  test('warns of a second document, and of a pool that cannot launch', async () => {
    const text = `${pool()}---\n${pool({ name: 'b' }).replace(/launchtemplate.*/, 'securitygroups: {a: b}')}`;
    expect(await problems(text)).toEqual([
      expect.stringMatching(/^warning scaler-reads-differently 12: .* first document/),
      expect.stringMatching(/^warning nomad-pool-incomplete 15: .* neither launchtemplate nor ami/),
    ]);
  });

  test('refuses a selector that would match everything', async () => {
    expect(await problems(pool().replace('{Name: a}', '{Name: " , "}'))).toEqual([
      expect.stringMatching(/^error invalid-nomad-pool 8: .* no value/),
    ]);
  });

  test('--ignore silences one pool', async () => {
    const text = pool({ params: 'profile: x' }) + pool({ params: 'profile: x', name: 'b' });
    expect(await problems(text, '--ignore', 'nomad-key-unused:web')).toEqual([expect.stringContaining(' 19: ')]);
  });
});

describe('instances', () => {
  const m5 = `{Key: ${TYPE}, Values: [m5.large, m5.xlarge, m5.2xlarge]}`;

  test.each([
    // Cores are rounded down, and all of a type's vCPUs count.
    [{ top: 'cpu: 12499' }, ['m5.xlarge', 'm5.2xlarge']],
    [{ top: 'cpu: 12500' }, ['m5.2xlarge']],
    // 97.5% of 16384 MiB is 15974.4.
    [{ top: 'mem: 15974' }, ['m5.xlarge', 'm5.2xlarge']],
    [{ top: 'mem: 15975' }, ['m5.2xlarge']],
    [{ reqs: `{Key: ${AWS}size, OP: NotIn, Values: [large]}` }, ['m5.xlarge', 'm5.2xlarge']],
    [{ reqs: `{Key: ${AWS}size, Values: large 2xlarge}` }, ['m5.large', 'm5.2xlarge']],
    [{ reqs: `{Key: ${AWS}cpu, Op: Gt, Values: [2]}, {Key: ${AWS}cpu, Op: Lt, Values: 8}` }, ['m5.xlarge']],
    // An m5.large has addresses for 29 pods.
    [{ reqs: `{Key: ${AWS}pods, Values: ["29"]}` }, ['m5.large']],
    [{ reqs: `{Key: ${AWS}gpu-count, Op: Exists, Values: []}` }, []],
    [{ reqs: `{Key: ${AWS}gpu-count, Op: DoesNotExist}` }, ['m5.large', 'm5.xlarge', 'm5.2xlarge']],
    [{ reqs: `{Key: ${AWS}encryption-in-transit-support, Values: ["true"]}` }, []],
  ])('%j', async (parts: { top?: string; reqs?: string }, expected) => {
    expect(await names(pool({ ...parts, reqs: [m5, parts.reqs ?? []].flat().join(', ') }))).toEqual(expected);
  });

  test("gives Nomad's figures as allocatable", async () => {
    const [first] = await instances(pool({ reqs: m5 }));
    expect(first).toMatchObject({ name: 'm5.large', labels: { [`${AWS}cpu`]: '2' } });
    expect(first.allocatable).toEqual({ cpu: '2', memory: '7987Mi' });
  });
});

describe('other commands', () => {
  test.each([
    [['diff', 'p.yaml', 'p.yaml'], 'p.yaml is a Nomad pool file'],
    [['render', 'p.yaml'], 'Add --cluster'],
    [['render', 'p.yaml', '--cluster', 'c'], "is the output folder of a cluster's config"],
    [['render', '--cluster', 'c'], '--cluster is only for a Nomad pool file'],
    [['instances', 'p.yaml', '--set', 'a=b'], 'do not apply'],
    [['instances', 'p.yaml', '--pool', 'wbe'], 'no pool "wbe"'],
    [['pool', 'add', 'p.yaml', '--cluster', 'c'], 'Add --pool with web or b'],
    [['pool', 'add', 'p.yaml', '--cluster', 'c', '--count', '0'], 'from 1 to 9999'],
    [['pool', 'plugin', 'c'], 'BASIC_PLUGIN=hello'],
  ])('%j is refused', async (args, message) => {
    const folder = project({ 'p.yaml': pool() + pool({ name: 'b' }), 'karpctl.yaml': 'name: demo' });
    expect(await karpctl(folder, args)).toEqual({ exitCode: 1, stdout: '', stderr: expect.stringContaining(message) });
  });

  test('a config with a key named provider is still a config', async () => {
    const folder = project({ 'prod.yaml': 'name: demo\nterraform: {tags: {provider: aws}}\n' });
    expect((await karpctl(folder, ['render', 'prod.yaml', '--stdout'])).stdout).toContain('kind: NodePool');
  });

  test('the policy grants only what the pools use', async () => {
    const reqs = '{Key: karpenter.sh/capacity-type, Values: [on-demand]}';
    const folder = project({ 'p.yaml': pool({ reqs }).replace('{Name: a}', '{aws-ids: subnet-1}') });
    const { stdout } = await karpctl(folder, ['render', 'p.yaml', '--cluster', 'c', '--stdout']);
    expect(stdout).toContain(':subnet/subnet-1"');
    expect(stdout).not.toMatch(
      /subnet\/\*|CreateLaunchTemplate|DescribeSecurityGroups|spot-instances|launch-template\/\*/,
    );
  }, 60_000);
});
