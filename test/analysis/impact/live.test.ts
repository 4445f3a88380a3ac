import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { shippedCatalog } from '../../../src/catalog/store.js';
import { headline } from '../../../src/cli/views/impact-words.js';
import { compareFleets, unknownImpact } from '../../../src/analysis/impact/compare.js';
import type { ImpactOptions, NodeClaim, ResolvedSelectors, Side } from '../../../src/analysis/impact/types.js';
import { LABEL } from '../../../src/karpenter/labels.js';
import { CLASS, edited, nodeClass, POOL, requiring } from './support.js';

const located = <T>(value: T) => ({ value, locate: () => ({}) });
const side = (pool = POOL, own = CLASS, resolved: ResolvedSelectors = {}): Side => ({
  nodePools: [located(pool)],
  nodeClasses: [located(own)],
  resolved: new Map([['main', resolved]]),
});
const compare = (before: Side, after: Side, options?: ImpactOptions) => compareFleets(before, after, options).pools[0]!;

let made = 0;
const claims = (amount: number, labels: Record<string, string> = {}, imageID?: string): NodeClaim[] =>
  Array.from({ length: amount }, () => ({
    metadata: { name: `web-${made++}`, labels: { [LABEL.nodePool]: 'web', [LABEL.instanceType]: 'x', ...labels } },
    status: { imageID },
  }));

describe('with NodeClaims', () => {
  const nodeClaims = [...claims(12, { [LABEL.category]: 'r' }), ...claims(28, { [LABEL.category]: 'c' })];
  const before = side(requiring('category In c m r'));

  test('counts the nodes, the pace and the next window', () => {
    const budgets = [{ nodes: '10%' }, { nodes: '0', schedule: '0 17 * * fri', duration: '64h' }];
    const after = side(
      edited(requiring('category In c m'), { 'spec.disruption': { consolidateAfter: '0s', budgets } }),
    );
    const at = (time: string) => headline(compare(before, after, { nodeClaims, now: new Date(time) }));
    expect(at('2024-01-06T12:00:00Z')).toBe('12 of 40 nodes replaced, 4 at a time, next window Mon 09:00 UTC');
    expect(at('2024-01-08T09:00:00Z')).toBe('12 of 40 nodes replaced, 4 at a time');
  });

  test('a narrowing is judged by the nodes that run', () => {
    expect(compare(before, side(requiring('category In c r')), { nodeClaims })).toMatchObject({
      impact: 'none',
      causes: [],
    });
    expect(compare(before, side(requiring('category In m')), { nodeClaims }).impact).toBe('all');
  });

  test('a node of a type that the table lacks overrules the table', () => {
    const odd = claims(1, { [LABEL.generation]: '30' });
    const [was, is] = [side(requiring()), side(requiring('generation NotIn 30'))];
    expect(compare(was, is, { catalog: shippedCatalog() }).impact).toBe('none');
    expect(compare(was, is, { catalog: shippedCatalog(), nodeClaims: odd }).impact).toBe('all');
  });

  test('a claim that has not launched is uncertain, and one that is going does not count', () => {
    const labels = { [LABEL.nodePool]: 'web' };
    const unlaunched = [
      { metadata: { name: 'a', labels } },
      { metadata: { name: 'b', labels, deletionTimestamp: 'now' } },
    ];
    const pool = compare(before, side(requiring('category In c')), { nodeClaims: unlaunched });
    expect(pool).toMatchObject({ impact: 'some', nodes: { total: 1, affected: 0, uncertain: 1 } });
  });

  test('a deleted pool takes all its nodes', () => {
    const pool = compare(before, { nodePools: [], nodeClasses: [] }, { nodeClaims });
    expect(pool).toMatchObject({ impact: 'deleted', nodes: { total: 40, affected: 40 } });
  });

  test('the offline answer is never `none` where a node would drift', () => {
    const values = fc.subarray(['a', 'b', 'c'], { minLength: 1 }).map((each) => each.join(' '));
    const rule = fc.oneof(
      values.map((each) => `In ${each}`),
      values.map((each) => `NotIn ${each}`),
      fc.constant('Exists'),
    );
    const passes = (text: string, zone: string) =>
      text === 'Exists' || text.split(' ').includes(zone) === text.startsWith('In');
    const property = fc.property(rule, rule, (was, is) => {
      const running = ['a', 'b', 'c', 'd'].filter((zone) => passes(was, zone));
      const drifting = running.filter((zone) => !passes(is, zone)).length;
      const { impact } = compare(side(requiring(`zone ${was}`)), side(requiring(`zone ${is}`)));
      expect(impact).toBe(drifting === 0 ? 'none' : drifting === running.length ? 'all' : 'some');
    });
    fc.assert(property, { seed: 1, numRuns: 200 });
  });
});

describe('with resolved selectors', () => {
  const retagged = (field: string) => nodeClass({ [`spec.${field}`]: [{ tags: { other: 'x' } }] });
  const impactOf = (field: string, was: ResolvedSelectors, is: ResolvedSelectors, options?: ImpactOptions) =>
    compare(side(POOL, CLASS, was), side(POOL, retagged(field), is), options);

  test.each([
    [['a', 'b'], ['b', 'a', 'c'], 'none', 'all'],
    [['a', 'b'], ['b', 'a'], 'none', 'none'],
    [['a', 'b'], ['a'], 'some', 'all'],
    [['a'], ['b'], 'all', 'all'],
    [['a'], [], 'unknown', 'unknown'],
    [[], ['a'], 'unknown', 'unknown'],
    [['a'], undefined, 'unknown', 'unknown'],
  ])('%j to %j is %s for subnets, and %s for security groups', (was, is, subnets, groups) => {
    expect(impactOf('subnetSelectorTerms', { subnets: was }, { subnets: is }).impact).toBe(subnets);
    expect(impactOf('securityGroupSelectorTerms', { securityGroups: was }, { securityGroups: is }).impact).toBe(groups);
  });

  test('counts the nodes in a subnet that goes', () => {
    const nodeClaims = claims(3);
    const subnetOfClaim = new Map(nodeClaims.map(({ metadata }, index) => [metadata.name, index === 0 ? 'b' : 'a']));
    const pool = impactOf('subnetSelectorTerms', {}, { subnets: ['a'] }, { nodeClaims, subnetOfClaim });
    expect(pool).toMatchObject({ impact: 'some', nodes: { affected: 1, uncertain: 0 } });
  });

  test('a node drifts unless it runs the first image that suits it', () => {
    const image = (id: string, arch: string) => ({
      id,
      requirements: [{ key: LABEL.arch, operator: 'In', values: [arch] }],
    });
    const amis = [image('new-arm', 'arm64'), image('old-arm', 'arm64'), image('x86', 'amd64')];
    const nodeClaims = [
      ...claims(2, { [LABEL.arch]: 'arm64' }, 'old-arm'),
      ...claims(3, { [LABEL.arch]: 'amd64' }, 'x86'),
    ];
    const latest = nodeClass({ 'spec.amiSelectorTerms': [{ alias: 'al2023@latest' }] });
    const pool = compare(side(), side(POOL, latest, { amis }), { nodeClaims });
    expect(pool).toMatchObject({ impact: 'some', nodes: { total: 5, affected: 2, uncertain: 0 } });
  });

  test('only the nodes on a reservation that goes drift', () => {
    const reserving = (...ids: string[]) =>
      side(POOL, nodeClass({ 'spec.capacityReservationSelectorTerms': ids.map((id) => ({ id })) }));
    const on = (id: string) => claims(1, { [LABEL.capacityType]: 'reserved', [LABEL.reservationId]: id });
    const nodeClaims = [...on('cr-a'), ...on('cr-b'), ...claims(1, { [LABEL.capacityType]: 'spot' })];
    expect(compare(reserving('cr-a', 'cr-b'), reserving('cr-a'), { nodeClaims }).nodes).toEqual({
      total: 3,
      affected: 1,
      uncertain: 0,
    });
  });
});

test("a live object's value is hidden where the config's is sensitive", () => {
  const secret = {
    value: nodeClass({ 'spec.userData': 'new secret' }),
    locate: () => ({ origin: { kind: 'built-in', name: 'x', sensitive: true } }),
  } as const;
  const pool = compare(side(POOL, nodeClass({ 'spec.userData': 'old secret' })), { ...side(), nodeClasses: [secret] });
  expect(pool.causes).toMatchObject([{ impact: 'all', old: '(sensitive value)', new: '(sensitive value)' }]);
});

test('an unreadable cluster makes every pool unknown', () => {
  expect(unknownImpact(side(), 'No cluster.').pools).toMatchObject([
    { impact: 'unknown', causes: [{ reason: 'No cluster.' }] },
  ]);
});
