// What the recordings of test/controller/roll.test.ts cannot show: time, unknowns, and the reports.

import { join } from 'node:path';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { readSnapshot, snapshotText } from '../../../src/sources/snapshot.js';
import type { Json } from '../../e2e/rig/kube-client.js';
import { karpctl, project } from '../../support/cli.js';
import { liveBudget, liveNode, livePod, snapshotOf } from '../../support/cluster.js';
import { drifted, fleet, fullNodes, rehearsal, rehearsedPool, ROLLED, yaml } from './support.js';

const NOON = new Date('2026-01-05T12:00:00Z');
/** The minute that `liveNode` took to launch, and the allowance for a drain. */
const WAVE = 150;
const kept = (value: string) => ({ metadata: { annotations: { 'karpenter.sh/do-not-disrupt': value } } });

const atNoon = () => vi.useFakeTimers({ now: NOON, toFake: ['Date'] });
afterEach(() => vi.useRealTimers());

const roll = (fields: object, cluster: Json[]) =>
  rehearsedPool(fleet(fields), fleet({ ...fields, ...ROLLED }), cluster);

describe('a narrowed pool with pods that fit no type, under a budget that allows no eviction', () => {
  const big = { requests: { memory: '6Gi' } };
  const cluster = [
    ...fullNodes(2, {}, { requests: { cpu: '1500m', memory: '2Gi' } }),
    ...['a', 'b'].flatMap((name) => [liveNode(name, 'web'), livePod(`big-${name}`, name, big)]),
    liveBudget('big', { maxUnavailable: 0 }, 0),
  ];
  const [before, after] = [fleet({}, ['m5.large', 'c5.large']), fleet({}, ['c5.large'])];

  it('names both, and prices what then runs', async () => {
    const pool = await rehearsedPool(before, after, cluster);
    const reason = expect.stringContaining('no instance type has room for memory 6Gi');
    expect(pool.pods).toMatchObject({
      moved: 2,
      stranded: [
        { pod: 'shop/big-a', reason },
        { pod: 'shop/big-b', reason },
      ],
    });
    expect(pool.blockers[0]).toMatchObject({ object: 'PodDisruptionBudget/shop/big', nodes: ['a', 'b'] });
    // EC2 charges $0.096 an hour for an m5.large in us-east-1, and $0.085 for a c5.large.
    expect(pool.monthlyCost).toEqual({ before: 280.32, after: 264.26 });
  });

  it('warns first, at the line, and fails only under --strict', async () => {
    const { stdout, stderr, exitCode } = await rehearsal(before, after, cluster);
    expect(stdout.split('\n').slice(0, 7)).toEqual([
      'web: 4 of 4 nodes replaced, 1 at a time, but 2 cannot go',
      '  stranded: shop/big-a and shop/big-b would fit nowhere else, so 2 nodes cannot go. Pool web: no instance type has room for memory 6Gi.',
      '  blocked: 2 nodes cannot go. The PodDisruptionBudget shop/big allows no eviction: maxUnavailable is 0.',
      '  pods: 2 move',
      '  new nodes: 2 c5.large',
      '  time: 2 waves, about 5 minutes, for 2 nodes; the roll never ends',
      '  cost: $280.32 a month now, $264.26 afterwards',
    ]);
    expect(stderr).toMatch(/^warning\[pod-stranded\].*\n +--> new\.yaml:\d+[^]*warning\[roll-blocked\]/);
    expect(exitCode).toBe(0);
    expect((await rehearsal(before, after, cluster, '--strict')).exitCode).toBe(1);
    expect(
      (await rehearsal(before, after, cluster, '--strict', '--ignore', 'pod-stranded,roll-blocked')).exitCode,
    ).toBe(0);
  });

  it('opens the Markdown report with the warnings, and lists each pod under --verbose', async () => {
    const { stdout } = await rehearsal(before, after, cluster, '--format', 'markdown', '--verbose');
    expect(stdout).toMatch(/^### .*\n\n> \[!WARNING\]\n> - `web`: shop\/big-a and/);
    expect(stdout).toContain('- **moves:** shop/web-1, from n1 to web-new-1');
  });
});

describe('time', () => {
  it('takes a percentage rounded up', async () => {
    expect((await roll({ 'disruption.budgets': [{ nodes: '25%' }] }, fullNodes(5))).roll).toMatchObject({
      waves: 3,
      seconds: 3 * WAVE,
    });
  });

  it("waits for a budget's window, also in the middle of a roll", async () => {
    atNoon();
    const closed = { nodes: '0', schedule: '2 12 * * *', duration: '8h' };
    const { roll: time } = await roll({ 'disruption.budgets': [{ nodes: '1' }, closed] }, fullNodes(2));
    expect(time).toMatchObject({ waves: 2, seconds: 8 * 3600 + 120 + WAVE });
  });

  it('goes no faster than the limits have room for', async () => {
    const { roll: time } = await roll({ 'disruption.budgets': [{ nodes: '100%' }], limits: { cpu: 12 } }, fullNodes(4));
    expect(time.waves).toBe(2);
  });

  it('waits out a timed do-not-disrupt, and a terminationGracePeriod', async () => {
    atNoon();
    expect(await roll({}, fullNodes(1, {}, kept('108h')))).toMatchObject({
      blockers: [],
      roll: { seconds: 120 + WAVE },
    });
    const graced = fullNodes(1, { spec: { terminationGracePeriod: '1h' } }, kept('true'));
    expect((await roll({}, graced)).roll.seconds).toBe(60 + 3600);
  });

  it('is unknown where no NodeClaim tells of a launch', async () => {
    const cluster = fullNodes(1).filter(({ kind }) => kind !== 'NodeClaim');
    expect((await roll({}, cluster)).roll).toMatchObject({ going: ['n1'], waves: 1, seconds: null });
  });
});

describe('blockers', () => {
  const reasons = async (cluster: Json[]) => (await roll({}, cluster)).blockers.map(({ reason }: Json) => reason);
  const unready = (object: Json) => ({
    ...object,
    status: { ...object.status, conditions: [{ type: 'Ready', status: 'False' }] },
  });

  it('counts a node that is not ready against the budget', async () => {
    const [claim, node] = liveNode('down', 'web');
    expect(await reasons([...fullNodes(1), claim, unready(node)])).toEqual([
      expect.stringContaining('used up by down'),
    ]);
  });

  it('tells a PodDisruptionBudget with an unready pod from one that a pod on its way out has used', async () => {
    const budget = liveBudget('web', { maxUnavailable: 1 }, 0);
    const other = livePod('web-x', 'n1', { requests: {} });
    expect(await reasons([...fullNodes(1), unready(other), budget])).toEqual([
      expect.stringContaining('1 of its pods is not ready'),
    ]);
    const leaving = { ...other, metadata: { ...other.metadata, deletionTimestamp: NOON.toISOString() } };
    expect(await reasons([...fullNodes(1), leaving, budget])).toEqual([]);
  });

  it('lets an unready pod go under AlwaysAllow, and never evicts one that tolerates the disruption taint', async () => {
    const always = liveBudget('web', { maxUnavailable: 0, unhealthyPodEvictionPolicy: 'AlwaysAllow' }, 0);
    expect(await reasons([liveNode('n1', 'web'), unready(livePod('web-1', 'n1')), always])).toEqual([]);
    expect(await reasons([...fullNodes(1, {}, { tolerations: [{ operator: 'Exists' }] }), always])).toEqual([]);
  });

  it('warns of none in a pool that the change leaves alone', async () => {
    const cluster = [...fullNodes(1, drifted('AMIDrift')), liveBudget('web', { maxUnavailable: 0 }, 0)];
    expect((await rehearsal(fleet(), fleet(), cluster)).stderr).toBe('');
  });
});

describe('what is not known', () => {
  const [before, after] = [fleet(), fleet(ROLLED)];

  it('says which kinds plain lists lack', async () => {
    const { roll: found } = await rehearsedPool(before, after, yaml(fullNodes(1)));
    expect(found.unknown).toEqual([
      expect.stringContaining('PodDisruptionBudgets were not read'),
      expect.stringContaining('DaemonSets'),
    ]);
  });

  it('gives no pods and no cost afterwards without the pods', async () => {
    const pool = await rehearsedPool(before, after, yaml(liveNode('n1', 'web')));
    expect(pool).toMatchObject({ pods: null, monthlyCost: { before: 70.08, after: null } });
  });

  it('gives no cost for Spot without its prices', async () => {
    const pool = await rehearsedPool(before, after, fullNodes(1, { labels: { 'karpenter.sh/capacity-type': 'spot' } }));
    expect([pool.monthlyCost.before, pool.roll.monthlyCostAtMost.before]).toEqual([null, 70.08]);
  });

  it('takes nodes to go where a selector may drift them, and says so', async () => {
    const [nodeClass, pool] = fleet();
    const edited = { ...nodeClass, spec: { ...nodeClass.spec, subnetSelectorTerms: [{ tags: { tier: 'other' } }] } };
    const { stderr } = await rehearsal(
      before,
      [edited, pool],
      [...fullNodes(1), liveBudget('web', { minAvailable: 1 }, 0)],
    );
    expect(stderr).toContain('If nodes of the pool "web" go, 1 node cannot go.');
  });
});

it('does not take a snapshot in a folder for its manifests or its workloads', async () => {
  const budget = liveBudget('web', { maxUnavailable: 0 }, 0);
  const saved = snapshotText(
    readSnapshot([join(project({ 'all.json': snapshotOf([fleet(), fullNodes(2), budget]) }), 'all.json')]).inventory,
  );
  const folder = project({
    'old/pools.yaml': yaml(fleet()),
    'new/pools.yaml': yaml(fleet(ROLLED)),
    'new/pod.yaml': yaml([livePod('job-1')]),
    'new/prod.json': saved,
  });
  expect(await karpctl(folder, ['validate', 'new', '--strict'])).toMatchObject({ exitCode: 0 });
  const diffed = await karpctl(folder, ['diff', 'old', 'new', '--snapshot', 'new/prod.json', '--format', 'json']);
  expect(JSON.parse(diffed.stdout)).toMatchObject({ unread: [], pools: [{ roll: { stuck: ['n1', 'n2'] } }] });
  const simulated = await karpctl(folder, ['simulate', 'new', '--config', 'new/pools.yaml', '--format', 'json']);
  expect(JSON.parse(simulated.stdout).workloads).toHaveLength(1);
  expect(simulated.stderr).not.toContain('prod.json');
});

describe('a config with environments', () => {
  const config = (release: number) =>
    `name: base\nregion: us-east-1\nresources: [${release}.yaml]\nenvironments: {dev: {name: dev}, prod: {name: prod}}\n`;
  const run = (name: string | undefined, ...flags: string[]) => {
    const saved = JSON.parse(snapshotOf([...fleet(), ...fullNodes(1)]));
    if (name) saved.snapshot.cluster = { name, region: 'us-east-1', version: '1.34', arn: '' };
    const files = {
      'old.yaml': config(1),
      'new.yaml': config(2),
      '1.yaml': yaml(fleet()),
      '2.yaml': yaml(fleet(ROLLED)),
    };
    return karpctl(project({ ...files, 's.json': JSON.stringify(saved) }), [
      'diff',
      'old.yaml',
      'new.yaml',
      '--snapshot',
      's.json',
      ...flags,
    ]);
  };

  it("rehearses the one that names the snapshot's cluster", async () => {
    const { pools } = JSON.parse((await run('prod', '--format', 'json')).stdout);
    expect(pools.filter(({ pods, name }: Json) => pods && name === 'web')).toMatchObject([
      { environment: 'prod', pods: { moved: 1 } },
    ]);
  });

  it('refuses to guess, and refuses another cluster', async () => {
    expect((await run(undefined)).stderr).toContain('Choose one with --env');
    expect((await run('prod', '--env', 'dev')).stderr).toContain(
      'The snapshot is of the cluster "prod", and the config is for "dev".',
    );
  });
});
