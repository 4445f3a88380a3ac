import { DescribeInstancesCommand, type EC2Client } from '@aws-sdk/client-ec2';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ec2Client } from '../../src/clients/aws/clients.js';
import { shippedCatalog } from '../../src/catalog/store.js';
import { launch } from '../../src/nomad/ec2/launch.js';
import { nextBatch, preferredTypes, type LaunchPlan } from '../../src/nomad/ec2/offers.js';
import { tagList } from '../../src/nomad/ec2/templates.js';
import { isOwnedBy, ownerTags } from '../../src/nomad/tags.js';

const typesOf = (...names: string[]) => names.map((name) => shippedCatalog().find(name)!);
const SUBNETS = [
  { id: 'a1', zone: 'a', vpc: 'v' },
  { id: 'a2', zone: 'a', vpc: 'v' },
  { id: 'b1', zone: 'b', vpc: 'v' },
];

function planOf(types = typesOf('m5.large', 'm5a.large')): LaunchPlan {
  return {
    owner: { cluster: 'c', pool: 'p' },
    tags: {},
    templates: [{ name: 't', version: '1', arch: 'amd64', image: {} }],
    offers: types.flatMap((type) => SUBNETS.map((subnet) => ({ capacityType: 'on-demand' as const, type, subnet }))),
  };
}

/** An EC2 that has so many instances for each `type subnet`, and gives an error for each offer that runs out. */
function ec2With(stock: Record<string, number>, ErrorCode = 'InsufficientInstanceCapacity') {
  const launched: string[] = [];
  const tokens: string[] = [];
  const send = async ({ input }) => {
    tokens.push(input.ClientToken);
    const [InstanceIds, Errors] = [[] as string[], [] as object[]];
    const isShort = () => InstanceIds.length < input.TargetCapacitySpecification.TotalTargetCapacity;
    for (const Overrides of input.LaunchTemplateConfigs[0].Overrides) {
      const key = `${Overrides.InstanceType} ${Overrides.SubnetId}`;
      for (; isShort() && stock[key] > 0; stock[key]--) InstanceIds.push(`${key} ${stock[key]}`);
      if (isShort()) Errors.push({ ErrorCode, ErrorMessage: 'None left', LaunchTemplateAndOverrides: { Overrides } });
    }
    launched.push(...InstanceIds);
    return { Instances: [{ InstanceIds }], Errors, $metadata: { attempts: 1 } };
  };
  return { ec2: { send } as unknown as EC2Client, launched, tokens };
}

const quiet = { progress: () => undefined };

test('launches what is asked for or all that there is, and reports every instance', async () => {
  const keys = planOf().offers.map(({ type, subnet }) => `${type.name} ${subnet.id}`);
  const stocks = fc.record(Object.fromEntries(keys.map((key) => [key, fc.nat(3)])));
  await fc.assert(
    fc.asyncProperty(stocks, fc.integer({ min: 1, max: 12 }), async (stock, wanted) => {
      const available = Object.values(stock).reduce((sum, each) => sum + each);
      const { ec2, launched, tokens } = ec2With({ ...stock });
      const { ids, reason } = await launch(ec2, planOf(), wanted, quiet);
      expect(ids).toEqual(launched);
      expect(ids).toHaveLength(Math.min(wanted, available));
      expect(reason).toBe(available < wanted ? 'InsufficientInstanceCapacity: None left.' : undefined);
      expect(new Set(tokens).size).toBe(tokens.length);
    }),
    { seed: 9, numRuns: 100 },
  );
});

test('goes on to larger types where the first 60 have no capacity', async () => {
  const types = preferredTypes(shippedCatalog().types.filter(({ arch }) => arch === 'amd64'));
  const plan = planOf(types);
  const batch = nextBatch(plan.offers);
  expect(new Set(batch.map(({ type }) => type)).size).toBe(60);
  expect(new Set(batch.map(({ subnet }) => subnet.id))).toEqual(new Set(['a1', 'b1']));
  const { ec2 } = ec2With({ [`${types[60].name} b1`]: 1 });
  expect((await launch(ec2, plan, 1, quiet)).ids).toHaveLength(1);
});

test('sends nothing once it is cancelled', async () => {
  const { ec2, tokens } = ec2With({ 'm5.large a1': 1, 'm5.large a2': 1 });
  const result = await launch(ec2, planOf(), 2, { ...quiet, isCancelled: () => tokens.length > 0 });
  expect(result).toEqual({ ids: ['m5.large a1 1'], reason: expect.stringContaining('cancelled') });
});

const noCapacity = { ErrorCode: 'InsufficientInstanceCapacity', ErrorMessage: 'None left' };
test.each([
  ['an empty fleet', async ($metadata) => ({ Errors: [noCapacity], $metadata })],
  ['an error', ($metadata) => Promise.reject(Object.assign(new Error(), { name: noCapacity.ErrorCode, $metadata }))],
])('a lost answer whose repeat gets %s still counts', async (_, repeat) => {
  const { ec2: honest, launched, tokens } = ec2With({ 'm5.large a1': 1, 'm5.large a2': 5 });
  const send = async (command) => {
    if (command instanceof DescribeInstancesCommand) {
      const tags = { ...ownerTags(planOf().owner), 'karpctl/launch': tokens[0] };
      return { Reservations: [{ Instances: launched.map((InstanceId) => ({ InstanceId, Tags: tagList(tags) })) }] };
    }
    const answer = await honest.send(command);
    return tokens.length === 1 ? repeat({ attempts: 2 }) : answer;
  };
  const result = await launch(Object.assign(await ec2Client(), { send }), planOf(), 3, quiet);
  expect(launched).toHaveLength(3);
  expect(result).toEqual({ ids: launched });
});

test('offers accelerators and bare metal only where nothing plain fits', () => {
  const names = (...given: string[]) => preferredTypes(typesOf(...given)).map(({ name }) => name);
  expect(names('m5.metal', 'g5.xlarge', 'm5.4xlarge', 'm5.large', 'm7i.large')).toEqual([
    'm7i.large',
    'm5.large',
    'm5.4xlarge',
  ]);
  expect(names('m5.metal', 'g5.xlarge')).toEqual(['g5.xlarge', 'm5.metal']);
});

test('a slash in a name does not join two pools', () => {
  const tags = new Map(Object.entries(ownerTags({ cluster: 'a', pool: 'b/c' })));
  expect(isOwnedBy(tags, { cluster: 'a', pool: 'b/c' })).toBe(true);
  expect(isOwnedBy(tags, { cluster: 'a/b', pool: 'c' })).toBe(false);
});
