import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DescribeInstanceTypeOfferingsCommand, _InstanceType } from '@aws-sdk/client-ec2';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { fetchTypes } from '../../src/catalog/fetch.js';
import { formatTableFile } from '../../src/catalog/table-format.js';
import { prices } from './rig/aws/prices.js';
import { describeWith, ec2Reply, REGION, ROOT, sandbox, SHARED, startAws, type Aws } from './rig/index.js';

type Entry = { name: string; labels: Record<string, string>; allocatable: Record<string, string>; zones: string[] };

describeWith(['shared'], "the shipped table against Karpenter's published figures", () => {
  test('only the differences that docs/instances.md lists remain', async () => {
    const { instances } = JSON.parse((await sandbox().karpctl(['instances', '--all', '--format', 'json'])).stdout);
    const ours = new Map<string, Entry>(instances.map((entry: Entry) => [entry.name, entry]));
    const lines = readFileSync(join(SHARED, 'data', 'instance-types.jsonl'), 'utf8')
      .trim()
      .split('\n');
    const shared = lines.map((line): Entry => JSON.parse(line)).filter(({ name }) => ours.has(name));
    expect(shared.length).toBeGreaterThan(1150);

    const documented = readFileSync(join(ROOT, 'docs', 'instances.md'), 'utf8').split('\n');
    const differences = shared.flatMap(({ name, labels, allocatable }) => {
      const { 'vpc.amazonaws.com/pod-eni': unknown, ...known } = allocatable;
      const mine = ours.get(name)!;
      expect(mine.allocatable, name).toEqual(known);
      return Object.keys({ ...labels, ...mine.labels })
        .filter((key) => labels[key] !== mine.labels[key])
        .map((key) => [`\`${key.split('/')[1]}\``, `\`${name}\``, ` ${mine.labels[key]} `, ` ${labels[key]} `]);
    });
    expect(differences).toHaveLength(11);
    expect(
      differences.filter((cells) => !documented.some((line) => cells.every((cell) => line.includes(cell)))),
    ).toEqual([]);
  });
});

describeWith(['aws'], 'catalog refresh', () => {
  const CONFIG = { 'karpctl.yaml': `name: demo\nregion: ${REGION}\n` };
  const SAVED = `.karpctl/catalog/${REGION}.json`;
  let aws: Aws;
  beforeAll(async () => {
    aws = await startAws();
    aws.use(prices);
    // The emulator takes seconds to describe every type, and always says the same.
    const answers = new Map();
    aws.use(async (call, next) => {
      if (call.action !== 'DescribeInstanceTypes') return next();
      if (!answers.has(call.params.NextToken)) answers.set(call.params.NextToken, await next());
      return answers.get(call.params.NextToken);
    });
  });

  test("the shipped table is the emulator's answer, and its list of other names is from the SDK", async () => {
    const types = await fetchTypes(aws.ec2, () => {});
    expect(formatTableFile({ types })).toBe(readFileSync(join(ROOT, 'data', 'instance-types.json'), 'utf8'));
    const others = JSON.parse(readFileSync(join(ROOT, 'data', 'other-type-names.json'), 'utf8'));
    expect(Object.values(_InstanceType)).toEqual(expect.arrayContaining(others));
  });

  test('pages through throttling, replaces a damaged table, and gives instances its zones', async () => {
    const box = sandbox({ ...CONFIG, [SAVED]: '<<<<<<<' }, aws);
    expect((await box.karpctl(['instances'])).stderr).toContain('error[unreadable-catalog]');
    let calls = 0;
    const stop = aws.throttle('*', { times: Infinity, when: () => ++calls % 7 === 0 });
    const refreshed = await box.karpctl(['catalog', 'refresh']);
    stop();
    expect(refreshed).toMatchObject({ exitCode: 0, stdout: expect.stringContaining(`in 3 zones to ${SAVED}`) });
    expect(refreshed.stderr).toMatch(/instance types \(page 12\)\n {2}1,000 offerings \(page 1\)\n.*\(page 2\)/);
    expect(refreshed.stderr).not.toMatch(/warning/i);
    expect(calls).toBeGreaterThan(14);

    expect(refreshed.stderr).toMatch(/on-demand prices \(page 13\)\n[^]*Spot prices \(page 5\)/);
    expect(refreshed.stdout).toMatch(/on-demand in eu-west-1 on [\d-]{10}, from the Pricing API; Spot in eu-west-1/);

    const { InstanceTypeOfferings: offerings } = await aws.ec2.send(
      new DescribeInstanceTypeOfferingsCommand({ LocationType: 'availability-zone' }),
    );
    const { instances } = JSON.parse((await box.karpctl(['instances', '--all', '--format', 'json'])).stdout);
    const priceOf = (type: string) => instances.find(({ name }: Entry) => name === type);
    expect(priceOf('m5.large')).toMatchObject({ hourlyPrice: 0.192, spotHourlyPrice: 0.048, monthlyCost: 140.16 });
    expect(priceOf('c5.metal')).toMatchObject({ hourlyPrice: 8.16 });
    const known = new Set(
      JSON.parse(readFileSync(join(ROOT, 'data', 'instance-types.json'), 'utf8')).types.map((row: string[]) => row[0]),
    );
    expect(instances.flatMap(({ name, zones }: Entry) => zones.map((zone) => `${name} ${zone}`)).sort()).toEqual(
      offerings!
        .filter(({ InstanceType }) => known.has(InstanceType))
        .map((each) => `${each.InstanceType} ${each.Location}`)
        .sort(),
    );

    // Credentials that could refresh a table before it had prices still can, and the saved prices stay.
    const saved = readFileSync(box.path(SAVED), 'utf8');
    aws.fail('GetProducts', 'AccessDeniedException');
    onTestFinished(aws.throttle('DescribeSpotPriceHistory', { times: 2, when: (call) => 'NextToken' in call.params }));
    const again = await box.karpctl(['catalog', 'refresh'], { env: { AWS_MAX_ATTEMPTS: '2' } });
    expect(again.exitCode).toBe(0);
    expect(again.stderr).toMatch(
      /without-prices.*denied pricing:GetProducts[^]*without-prices.*throttled ec2:DescribeSpot/,
    );
    expect(readFileSync(box.path(SAVED), 'utf8')).toBe(saved);
  });

  test.each<[string, () => () => void]>([
    ['aws-access-denied', () => aws.fail('DescribeInstanceTypeOfferings', 'UnauthorizedOperation', { status: 403 })],
    [
      'aws-throttled',
      () => aws.throttle('DescribeInstanceTypes', { times: Infinity, when: (call) => 'NextToken' in call.params }),
    ],
    ['catalog-refresh-failed', () => aws.use(async (call) => ec2Reply(call, {}))],
    ['catalog-refresh-failed', () => aws.use(async (call) => ec2Reply(call, { nextToken: 'again' }))],
  ])('keeps the old table after %s', async (code, breakIt) => {
    onTestFinished(breakIt());
    const box = sandbox({ ...CONFIG, [SAVED]: 'old' }, aws);
    const failed = await box.karpctl(['catalog', 'refresh'], { env: { AWS_MAX_ATTEMPTS: '2' } });
    expect(failed).toMatchObject({ exitCode: 1, stdout: '', stderr: expect.stringContaining(`error[${code}]`) });
    expect(readFileSync(box.path(SAVED), 'utf8')).toBe('old');
    expect(readdirSync(box.path('.karpctl', 'catalog'))).toHaveLength(1);
  });

  test('works without a config, and without permission to read zone ids', async () => {
    aws.fail('DescribeAvailabilityZones', 'UnauthorizedOperation', { status: 403 });
    const box = sandbox({}, aws);
    const { exitCode, stderr } = await box.karpctl(['catalog', 'refresh', '--region', 'us-west-2']);
    expect([exitCode, existsSync(box.path('.karpctl/catalog/us-west-2.json'))]).toEqual([0, true]);
    expect(stderr).toMatch(/warning\[catalog-without-zone-ids\][^]*warning\[unused-catalog\]/);
  });
});
