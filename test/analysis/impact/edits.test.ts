import { describe, expect, test } from 'vitest';
import type { Edit } from '../../../scripts/karpenter/edits.js';
import { deletionAdvice } from '../../../src/analysis/impact/deletion.js';
import type { NodePool } from '../../../src/karpenter/types.js';
import { CLASS, diffClass, diffOf, diffPool, nodeClass, POOL, pool } from './support.js';

test('a volume size is hashed in its canonical form, which keeps binary and decimal units apart', async () => {
  const size = (volumeSize: string) => ({ 'spec.blockDeviceMappings': [{ ebs: { volumeSize } }] });
  expect((await diffClass(size('1Ti'), size('1024Gi'))).changed).toBe(false);
  expect((await diffClass(size('1T'), size('1000G'))).changed).toBe(false);
  expect((await diffClass(size('1Ti'), size('1T'))).impact).toBe('all');
});

test.each([
  [2, 'some'],
  [0, 'all'],
])('replicas from 3 to %i remove %s nodes, at no pace', async (replicas, impact) => {
  const { pools } = await diffPool({ 'spec.replicas': 3 }, { 'spec.replicas': replicas });
  expect(pools).toMatchObject([{ impact, pace: null }]);
});

test('a pool that is a Helm hook is deleted by any upgrade', async () => {
  const hook = { 'metadata.annotations': { 'helm.sh/hook': 'post-upgrade' } };
  expect((await diffPool({}, hook)).impact).toBe('deleted');
  expect((await diffPool(hook, { ...hook, 'spec.weight': 1 })).impact).toBe('deleted');
  expect((await diffPool(hook, hook)).impact).toBe('none');
  expect((await diffClass({}, hook)).impact).toBe('unknown');
});

describe('edits that replace nothing', () => {
  test.each<Edit>([
    ['spec.disruption', undefined, { consolidateAfter: '1h', budgets: [{ nodes: '1' }] }],
    ['spec.limits', { cpu: 10 }, { cpu: 5 }],
    ['spec.weight', undefined, 10],
    ['spec.replicas', 2, 3],
    ['metadata.labels', undefined, { team: 'a' }],
    ['metadata.annotations', { note: 'a' }, { note: 'b' }],
  ])("a pool's %s", async (field, before, after) => {
    const result = await diffPool({ [field]: before }, { [field]: after }, '--detailed-exitcode');
    expect(result).toMatchObject({ impact: 'none', exitCode: 2, pools: [{ causes: [], pace: null }] });
    expect(result.pools[0].harmless[0]).toMatchObject({ field: expect.stringContaining(field), caution: false });
  });

  test.each<Edit>([
    ['spec.ipPrefixCount', undefined, 2],
    ['metadata.labels', undefined, { team: 'a' }],
  ])("a class's %s", async (field, before, after) => {
    expect(await diffClass({ [field]: before }, { [field]: after })).toMatchObject({ impact: 'none', changed: true });
  });

  test.each<Edit>([
    ['spec.disruption', { consolidateAfter: '0s', consolidationPolicy: 'WhenEmpty' }, { consolidateAfter: '0s' }],
    ['spec.disruption', { consolidateAfter: 'Never' }, { consolidateAfter: '1m' }],
  ])('%s from %j to %j can still remove nodes', async (field, before, after) => {
    const { pools } = await diffPool({ [field]: before }, { [field]: after });
    expect(pools).toMatchObject([{ impact: 'none', harmless: [{ caution: true }] }]);
  });

  test.each<Edit>([
    ['spec.limits', { cpu: 1000, memory: '1Ti' }, { cpu: '1k', memory: '1024Gi' }],
    ['spec.disruption', undefined, { consolidateAfter: '0m', budgets: [{ nodes: '10%' }] }],
    ['metadata.annotations', { 'karpenter.sh/nodepool-hash': '1', 'meta.helm.sh/release-name': 'x' }, undefined],
  ])('%s from %j to %j is no change at all', async (field, before, after) => {
    expect((await diffPool({ [field]: before }, { [field]: after })).changed).toBe(false);
  });
});

describe('classes', () => {
  const onOther = { 'spec.template.spec.nodeClassRef.name': 'other' };
  const other = nodeClass({ 'metadata.name': 'other' });

  test('an edit reaches every pool that uses the class, and no other', async () => {
    const pools = [POOL, pool({ 'metadata.name': 'api' }), pool({ 'metadata.name': 'apart', ...onOther }), other];
    const { impacts } = await diffOf([...pools, CLASS], [...pools, nodeClass({ 'spec.userData': 'x' })]);
    expect(impacts).toEqual({ web: 'all', api: 'all', apart: 'none' });
  });

  test('another instance profile, or a role in its place, replaces all nodes', async () => {
    const profile = (name: string) => ({ 'spec.role': undefined, 'spec.instanceProfile': name });
    expect((await diffClass(profile('a'), profile('b'))).impact).toBe('all');
    expect(await diffClass(profile('a'), {})).toMatchObject({ impact: 'all', refusals: [] });
  });

  test('a renamed class replaces all nodes, though it is otherwise the same', async () => {
    const { pools, others } = await diffOf([POOL, CLASS], [pool(onOther), other]);
    expect(pools).toMatchObject([{ impact: 'all', causes: [{ old: 'main', new: 'other' }] }]);
    expect(others).toMatchObject([{ object: 'EC2NodeClass/main' }, { object: 'EC2NodeClass/other' }]);
  });

  test('a class that only one side has leaves the answer open', async () => {
    expect((await diffOf([POOL, CLASS], [POOL])).impact).toBe('unknown');
    expect((await diffOf([POOL], [POOL, CLASS])).impact).toBe('unknown');
    expect((await diffOf([POOL], [POOL])).impact).toBe('none');
  });

  test('an edit of an unused class is a change that touches no node', async () => {
    const result = await diffOf(
      [POOL, CLASS, other],
      [POOL, CLASS, { ...other, spec: { ...other.spec, userData: 'x' } }],
    );
    expect(result).toMatchObject({ impact: 'none', changed: true, others: [{ object: 'EC2NodeClass/other' }] });
  });
});

describe('a pool that is gone', () => {
  const adviceFor = async (edits = {}) => (await diffOf([pool(edits), CLASS], [CLASS])).pools[0].advice;
  const adviceInConfig = (edits = {}, kept = '') =>
    deletionAdvice(pool(edits) as unknown as NodePool, (name) => name === kept);

  test('is deleted, and the safe way is to retire it', async () => {
    expect((await diffOf([POOL, CLASS], [CLASS])).pools).toMatchObject([{ impact: 'deleted', pace: null }]);
    // A manifest has no key `retire`.
    expect(await adviceFor()).toContain('`limits.cpu: 0` and a new annotation');
    expect(adviceInConfig()).toContain('`retire: true` under `nodePools.web`');
  });

  test('is deleted when renamed', async () => {
    const { impacts, pools } = await diffOf([POOL, CLASS], [pool({ 'metadata.name': 'www' }), CLASS]);
    expect(impacts).toEqual({ web: 'deleted', www: 'created' });
    expect(pools[0].causes[0].reason).toContain('renamed to "www"');
  });

  test('has another safe way where it is a variant, static or retired', async () => {
    const ofBase = { 'spec.template.metadata.labels': { 'karpctl/origin-pool': 'base' } };
    expect(adviceInConfig(ofBase, 'base')).toContain('instanceTypeSettings');
    expect(adviceInConfig(ofBase)).toContain('`retire: true` under `nodePools.base`');
    expect(await adviceFor({ 'spec.replicas': 2 })).toContain('lower its replicas');
    expect(await adviceFor({ 'spec.template.metadata.annotations': { 'karpctl/retired': 'true' } })).toContain(
      'retired already',
    );
  });
});

describe('edits that the API server refuses', () => {
  const refused = (field: string) => ({
    exitCode: 1,
    refusals: [{ field }],
    stderr: expect.stringContaining('refused-edit'),
  });

  test.each<Edit>([
    ['spec.template.spec.nodeClassRef.group', 'karpenter.k8s.aws', 'eks.amazonaws.com'],
    ['spec.template.spec.nodeClassRef.kind', 'EC2NodeClass', 'NodeClass'],
    ['spec.replicas', undefined, 1],
    ['spec.replicas', 1, undefined],
  ])('%s from %j to %j', async (field, before, after) => {
    const result = await diffPool({ [field]: before }, { [field]: after });
    expect(result).toMatchObject(refused(field));
    expect(result.impact).not.toBe('none');
  });

  test.each([{ 'spec.role': 'other' }, { 'spec.role': undefined, 'spec.instanceProfile': 'p' }])(
    '%j before 1.7',
    async (edits) => {
      expect(await diffClass({}, edits, '--karpenter-version', '1.6')).toMatchObject(refused('spec.role'));
      expect(await diffClass({}, edits, '--karpenter-version', '1.7')).toMatchObject({ exitCode: 0, impact: 'all' });
    },
  );
});

describe('the pace', () => {
  const night = { schedule: '0 22 * * *', duration: '8h' };
  test.each([
    [undefined, 'at most 10% of the nodes at a time'],
    [[], 'no limit, since no budget covers drift'],
    [[{ nodes: '0', reasons: ['Empty'] }], 'no limit, since no budget covers drift'],
    [[{ nodes: '20%' }, { nodes: '5' }], 'at most 20% of the nodes and at most 5 nodes at a time'],
    [[{ nodes: '1', ...night }], '1 node at a time for 8h from "0 22 * * *" (UTC); otherwise no limit'],
    [[{ nodes: '0%' }], expect.stringMatching(/^never/)],
    [
      [{ nodes: '5' }, { nodes: '5', reasons: ['Empty'], schedule: '0 0 * * sat-sun', duration: '1h' }],
      expect.stringMatching(/^never/),
    ],
  ])('of the new budgets %j', async (budgets, summary) => {
    const disruption = { consolidateAfter: '0s', ...(budgets && { budgets }) };
    const { pools } = await diffPool({}, { 'spec.template.spec.expireAfter': '1h', 'spec.disruption': disruption });
    expect(pools[0].pace.summary).toEqual(summary);
  });
});

describe('a placeholder in a rendered file', () => {
  const HIDDEN = '(sensitive value)';
  test.each([
    [diffClass, 'spec.userData', HIDDEN, 'a', 'unknown'],
    [diffClass, 'spec.kubelet.maxPods', HIDDEN, 50, 'unknown'],
    [diffClass, 'spec.subnetSelectorTerms', [{ id: HIDDEN }], [{ id: 'subnet-a' }], 'unknown'],
    [diffPool, 'spec.template.metadata.labels.team', HIDDEN, 'a', 'unknown'],
    [diffPool, 'spec.limits.cpu', HIDDEN, 10, 'none'],
  ])('case %#', async (diff, field, hidden, plain, impact) => {
    for (const [was, is] of [
      [hidden, hidden],
      [hidden, plain],
      [plain, hidden],
    ]) {
      expect((await diff({ [field]: was }, { [field]: is })).impact, field).toBe(impact);
    }
  });

  test('is a certain change from no value', async () => {
    expect((await diffClass({}, { 'spec.userData': HIDDEN })).impact).toBe('all');
  });
});
