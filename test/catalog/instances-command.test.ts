import { expect, test } from 'vitest';
import { formatTableFile } from '../../src/catalog/table-format.js';
import { LABEL } from '../../src/karpenter/labels.js';
import { karpctl, project } from '../support/cli.js';
import { IRELAND } from './ireland.js';

const among = (key: string, ...values: string[]) => ({ key, operator: 'In', values });

/** A project whose default pool has these requirements, on an AL2023 class. */
function withPool(requirements: object[], { nodeClass = {}, pool = {}, pools = {}, controller = {}, files = {} } = {}) {
  const values = {
    nodePools: { default: { requirements, ...pool }, ...pools },
    ec2NodeClasses: {
      default: {
        amiSelectorTerms: [{ alias: 'al2023@v20251023' }],
        amiFamily: 'AL2023',
        blockDeviceMappings: null,
        ...nodeClass,
      },
    },
  };
  const karpenter = { values: [controller], karpenter_resources: { values: [values] } };
  return project({ 'karpctl.json': JSON.stringify({ name: 'demo', region: 'eu-west-1', karpenter }), ...files });
}

const json = async (folder: string, ...args: string[]) =>
  JSON.parse((await karpctl(folder, ['instances', '--format', 'json', ...args])).stdout);
const names = ({ instances }: { instances: { name: string }[] }) => instances.map(({ name }) => name);
const SAVED = { '.karpctl/catalog/eu-west-1.json': formatTableFile(IRELAND) };

test('prints the only pool as a table', async () => {
  expect(await karpctl(withPool([among(LABEL.instanceType, 'm5.large', 'g5.xlarge')]), ['instances'])).toEqual({
    exitCode: 0,
    stderr: expect.stringMatching(/^Pool "default" can launch 2 of the \d+ instance types/),
    stdout: [
      'NAME       ARCH   VCPUS  RAM   CPU    MEMORY   PODS  STORAGE  ON-DEMAND  DEVICES',
      'm5.large   amd64  2      8Gi   1930m  6903Mi   29    17Gi     0.0960',
      'g5.xlarge  amd64  4      16Gi  3920m  14162Mi  58    17Gi     1.0060     1 x a10g',
      '',
    ].join('\n'),
  });
});

test("uses the class, the template's labels and the controller's settings", async () => {
  const folder = withPool([among(LABEL.instanceType, 'm5.large', 'm6g.large')], {
    pool: { labels: { [LABEL.arch]: 'amd64' } },
    nodeClass: { kubelet: { maxPods: 12 } },
    controller: { settings: { vmMemoryOverheadPercent: 0.01 } },
  });
  expect((await json(folder, '--pool', 'default')).instances).toEqual([
    {
      name: 'm5.large',
      pool: 'default',
      variant: 'default',
      settings: {},
      labels: expect.objectContaining({ [LABEL.family]: 'm5', [LABEL.os]: 'linux' }),
      allocatable: { cpu: '1930m', memory: `${8192 - 82 - 674}Mi`, pods: '12', 'ephemeral-storage': '17Gi' },
      zones: null,
      hourlyPrice: 0.096,
      monthlyCost: 70.08,
      spotHourlyPrice: null,
    },
  ]);
});

test('uses the table saved for the region', async () => {
  const folder = withPool([among(LABEL.zone, 'eu-west-1b')], { files: SAVED });
  expect((await json(folder)).instances).toMatchObject([{ name: 'm5.large', zones: ['eu-west-1b'] }]);
  expect(names(await json(folder, '--all'))).toEqual(['c5.large', 'm5.large']);
  expect((await karpctl(folder, ['instances', '--all'])).stdout).toMatch(/ZONES\n.* a\n.* a,b\n$/);
});

test('where nothing fits, says what each requirement removes and fails', async () => {
  const folder = withPool([among(LABEL.family, 'c5'), among(LABEL.zone, 'eu-west-1b')], { files: SAVED });
  const { exitCode, stdout } = await karpctl(folder, ['instances', '--pool', 'default']);
  expect(exitCode).toBe(1);
  expect(stdout).toMatch(/none of the 2 instance types[^]*In \[c5\] +1 +1 +1\n.*In \[eu-west-1b\] +1 +0 +1\n$/);
  expect(await json(folder)).toMatchObject({
    instances: [],
    removals: [
      { removes: 1, left: 1 },
      { removes: 1, left: 0 },
    ],
  });
});

test('a family newer than the table is no failure', async () => {
  const { exitCode, stderr } = await karpctl(withPool([among(LABEL.family, 'm10g')]), ['instances']);
  expect([exitCode, stderr]).toEqual([0, expect.stringContaining('m10g, which may be newer than the table')]);
});

test('leaves out types without room for a pod, and names missed minValues', async () => {
  const folder = withPool([{ ...among(LABEL.instanceType, 't3.micro', 't3.small'), minValues: 2 }], {
    nodeClass: { kubelet: { systemReserved: { memory: '1Gi' } } },
  });
  const { stdout, stderr } = await karpctl(folder, ['instances', '--format', 'json']);
  expect(names(JSON.parse(stdout))).toEqual(['t3.small']);
  expect(stderr).toMatch(
    /also allows t3\.micro, where reservations[^]*1 value of node\.kubernetes\.io\/instance-type, not 2/,
  );
});

test('sums up several pools, and suggests a misspelt one', async () => {
  const nodeClassRef = { group: 'karpenter.k8s.aws', kind: 'EC2NodeClass', name: 'default' };
  const folder = withPool([among(LABEL.family, 'm4')], {
    pools: { batch: { nodeClassRef, requirements: [among(LABEL.instanceType, 'c5.large')] } },
  });
  expect((await karpctl(folder, ['instances'])).stdout).toMatch(/^POOL.*\nbatch +1 +2 +c5\ndefault +6 +2-64 +m4\n$/);
  expect(await karpctl(folder, ['instances', '--pool', 'bach'])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('Did you mean "batch"?'),
  });
});

test('--all needs no config, and follows the version', async () => {
  const all = await json(project(), '--all', '--karpenter-version', '1.6');
  expect(names(all)).toEqual(expect.arrayContaining(['a1.medium', 'p5.48xlarge']));
  expect(all.instances[0].labels).not.toHaveProperty([LABEL.flex]);
  expect((await karpctl(project(), ['instances', '--all', '--pool', 'a'])).exitCode).toBe(1);
  expect((await karpctl(project(), ['instances', '--all', 'missing.yaml'])).exitCode).toBe(1);
});

test('catalog refresh refuses a region that is no name', async () => {
  const refused = await karpctl(project(), ['catalog', 'refresh', '--region', 'eu-west-1a']);
  expect(refused).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('is not the name of an AWS region') });
});
