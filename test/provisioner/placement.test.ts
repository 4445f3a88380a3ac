import { afterEach, describe, expect, test, vi } from 'vitest';
import { PlacementReconciler } from '../../src/provisioner/placement/reconciler.js';
import { fakeContext, nodeClass, refusal } from './support.js';

afterEach(() => void vi.useRealTimers());

function asking(name, group, metadata = {}) {
  const annotations = {
    'karpctl/placement-group': JSON.stringify({ name: group, nodeClass: name, strategy: 'cluster' }),
  };
  return nodeClass(name, { placementGroupSelector: { name: group } }, { annotations, ...metadata });
}

function liveGroup(GroupName, tags = { 'karpctl/cluster': 'demo', 'karpctl/node-class': 'hpc' }) {
  const Tags = Object.entries(tags).map(([Key, Value]) => ({ Key, Value }));
  return { GroupName, GroupId: `pg-${GroupName}`, State: 'available', Strategy: 'cluster', Tags };
}

function setUp(classes, groups, options = {}) {
  const fake = fakeContext(options);
  const aws = { groups, instances: [], calls: [], errors: {} };
  async function send({ constructor, input }) {
    const call = [constructor.name.replace(/Command$/, ''), input.GroupName].filter(Boolean).join(' ');
    aws.calls.push(call);
    if (aws.errors[call]) throw Object.assign(new Error('Refused.'), { name: aws.errors[call] });
    if (call.startsWith('Create'))
      aws.groups.push({ ...liveGroup(input.GroupName), Tags: input.TagSpecifications[0].Tags });
    if (call.startsWith('Delete')) aws.groups = aws.groups.filter(({ GroupName }) => GroupName !== input.GroupName);
    if (call !== 'DescribeInstances') return { PlacementGroups: aws.groups };
    const states = input.Filters.find(({ Name }) => Name === 'instance-state-name').Values;
    const index = Number(input.NextToken ?? 0);
    const Instances = aws.instances.slice(index, index + 1).filter(({ state }) => states.includes(state));
    return { Reservations: [{ Instances }], NextToken: index + 1 < aws.instances.length ? `${index + 1}` : undefined };
  }
  fake.state.watched = classes;
  const reconciler = new PlacementReconciler(fake.context, { send, config: { region: async () => 'eu-west-1' } });
  return { ...fake, aws, reconciler, names: () => aws.groups.map(({ GroupName }) => GroupName) };
}

describe('creating', () => {
  test('classes that share a group get one, and the next pass only reads', async () => {
    const { reconciler, aws } = setUp([asking('hpc', 'g'), asking('hpc-c5n', 'g')], [], {
      tags: { team: 'a', 'karpctl/cluster': 'x' },
    });
    await reconciler.reconcile();
    expect(await reconciler.reconcile()).toBe(Infinity);
    expect(aws.calls).toEqual(['DescribePlacementGroups', 'CreatePlacementGroup g', 'DescribePlacementGroups']);
    expect(Object.fromEntries(aws.groups[0].Tags.map(({ Key, Value }) => [Key, Value]))).toEqual({
      team: 'a',
      'karpctl/cluster': 'demo',
      'karpctl/node-class': 'hpc',
    });
  });

  test('losing the race to another copy is no failure', async () => {
    const { reconciler, aws, events } = setUp([asking('hpc', 'g')], []);
    aws.errors['CreatePlacementGroup g'] = 'InvalidPlacementGroup.Duplicate';
    expect(await reconciler.reconcile()).toBeLessThan(10_000);
    expect(events).toEqual([]);
  });

  test('a foreign group with the wanted name is reported and left alone', async () => {
    const { reconciler, aws, reasons } = setUp([asking('hpc', 'g')], [liveGroup('g', {})]);
    await reconciler.reconcile();
    expect(aws.calls).toEqual(['DescribePlacementGroups']);
    expect(reasons()).toEqual(['PlacementGroupConflict']);
  });

  test.each([
    [{ cluster: 'staging', region: 'eu-west-1' }, []],
    [{ cluster: 'demo', region: 'us-east-1' }, []],
    [{ cluster: 'demo', region: '' }, ['g']],
    [undefined, ['g']],
  ])('where the chart is installed for %j, it creates %j', async (installedFor, created) => {
    const { reconciler, state, names } = setUp([asking('hpc', 'g')], []);
    state.installedFor = installedFor;
    await reconciler.reconcile().catch((error) => expect(error.message).toContain('not demo in eu-west-1'));
    expect(names()).toEqual(created);
  });

  test("one group's failure fails the pass, after the others are done", async () => {
    const { reconciler, aws, names, events } = setUp([asking('a', 'ga'), asking('b', 'gb')], [liveGroup('old')]);
    aws.errors['CreatePlacementGroup ga'] = 'PlacementGroupLimitExceeded';
    await expect(reconciler.reconcile()).rejects.toThrow('1 placement group');
    expect(names()).toEqual(['gb']);
    expect(events[0]).toMatchObject({ name: 'a', message: expect.stringContaining('PlacementGroupLimitExceeded') });
  });
});

describe('deleting', () => {
  const going = { deletionTimestamp: '2026-01-01T00:00:00Z' };
  test.each([
    ['a class that is being deleted', asking('hpc', 'g', going)],
    ['an annotation alone', { ...asking('hpc', 'g'), spec: {} }],
    ['a selector by name', nodeClass('other', { placementGroupSelector: { name: 'g' } })],
    ['a selector by id', nodeClass('other', { placementGroupSelector: { id: 'pg-g' } })],
    ['its class with a broken annotation', nodeClass('hpc', {}, { annotations: { 'karpctl/placement-group': '{' } })],
  ])('%s keeps a group', async (_, holder) => {
    const spare = liveGroup('spare', { 'karpctl/cluster': 'demo', 'karpctl/node-class': 'gone' });
    const { reconciler, names } = setUp([holder], [liveGroup('g'), spare]);
    await reconciler.reconcile();
    expect(names()).toEqual(['g']);
  });

  test("only a group with both tags and this cluster's name is ours", async () => {
    const other = liveGroup('other', { 'karpctl/cluster': 'demo-2', 'karpctl/node-class': 'hpc' });
    const { reconciler, names } = setUp(
      [],
      [liveGroup('bare', {}), liveGroup('half', { 'karpctl/cluster': 'demo' }), other, liveGroup('g')],
    );
    await reconciler.reconcile();
    expect(names()).toEqual(['bare', 'half', 'other']);
  });

  test.each(['pending', 'running', 'stopping', 'stopped', 'shutting-down'])('a %s instance keeps it', async (state) => {
    const { reconciler, aws, names, reasons } = setUp([], [liveGroup('g'), liveGroup('h')]);
    aws.instances = [
      { state: 'terminated', Placement: { GroupName: 'h' } },
      { state, Placement: { GroupName: 'g' } },
    ];
    await reconciler.reconcile();
    expect(names()).toEqual(['g']);
    expect(reasons()).toEqual(['PlacementGroupRetained', 'PlacementGroupDeleted']);
  });

  test.each(['InvalidPlacementGroup.InUse', 'InvalidPlacementGroup.Unknown'])('%s is no failure', async (code) => {
    const { reconciler, aws, reasons } = setUp([], [liveGroup('g')]);
    aws.errors['DeletePlacementGroup g'] = code;
    await reconciler.reconcile();
    expect(reasons()).not.toContain('PlacementGroupDeleted');
  });

  test('the grace starts again when a class wants the group in between', async () => {
    vi.useFakeTimers();
    const { reconciler, state, names } = setUp([], [liveGroup('g')], { graceSeconds: 30 });
    const after = (ms, classes) => (vi.advanceTimersByTime(ms), (state.watched = classes), reconciler.reconcile());
    expect(await after(0, [])).toBe(30_000);
    await after(20_000, [asking('hpc', 'g')]);
    await after(1_000, []);
    expect(await after(29_000, [])).toBe(1_000);
    expect(names()).toEqual(['g']);
    await after(1_000, []);
    expect(names()).toEqual([]);
  });

  test('a class that the watch has not seen yet keeps its group', async () => {
    const { reconciler, state, names } = setUp([], [liveGroup('g')]);
    state.served = [nodeClass('a'), asking('hpc', 'g')];
    await reconciler.reconcile();
    expect(names()).toEqual(['g']);
  });

  test.each([
    [
      'a list that fails on its second page',
      ({ state }) => (state.fault = ({ path }) => path.includes('continue') && Promise.reject(refusal(410))),
    ],
    [
      'a cluster without the CRD',
      ({ state }) => (state.fault = ({ path }) => path.includes('ec2nodeclasses') && Promise.reject(refusal(404))),
    ],
    ['a failed list of instances', ({ aws }) => (aws.errors.DescribeInstances = 'RequestLimitExceeded')],
    ['a chart that was uninstalled', ({ state }) => (state.installedFor = undefined)],
    ["another cluster's API server", ({ state }) => (state.installedFor.cluster = 'staging')],
    ['the API server of a namesake in another region', ({ state }) => (state.installedFor.region = 'us-east-1')],
  ])('nothing goes after %s', async (_, breakIt) => {
    const world = setUp([nodeClass('a'), nodeClass('b')], [liveGroup('g')]);
    breakIt(world);
    await expect(world.reconciler.reconcile()).rejects.toThrow();
    expect(world.names()).toEqual(['g']);
  });
});

test('it is ready only while EC2 answers', async () => {
  const { reconciler, aws } = setUp([], []);
  expect(reconciler.problem).toBeDefined();
  await reconciler.reconcile();
  expect(reconciler.problem).toBeUndefined();
  aws.errors.DescribePlacementGroups = 'UnauthorizedOperation';
  await expect(reconciler.reconcile()).rejects.toThrow();
  expect(reconciler.problem).toContain('AWS denied ec2:DescribePlacementGroups');
});
