import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { beforeEach, describe, expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { findProgram } from '../../src/base/program.js';
import { CLASS, diffOf, edited, POOL, type Edits } from '../analysis/impact/support.js';
import { describeWith, sandbox, startCluster, type Sandbox } from './rig/index.js';

describe('diff --against', () => {
  const values = (maxPods: number) => `ec2NodeClasses: {default: {kubelet: {maxPods: ${maxPods}}}}\n`;
  const CONFIG = 'name: demo\nkarpenter: {karpenter_resources: {values: [../common/values.yaml]}}\n';
  let box: Sandbox;
  const git = (...args: string[]) =>
    box.run('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args]);
  const causes = async (args: string[], cwd = '.') => {
    const { stdout, stderr } = await box.karpctl(['diff', '--against', 'HEAD', '--format', 'json', ...args], { cwd });
    expect(stderr).toBe('');
    return JSON.parse(stdout).pools[0].causes;
  };

  beforeEach(async () => {
    box = sandbox({ 'my cluster/karpctl.yaml': CONFIG, 'common/values.yaml': values(50), 'user-data': 'a = 1' });
    await git('init');
    await git('add', '.');
    await git('commit', '-m', 'Start');
  });

  test('takes every file from the revision, from any folder, and leaves the repository as it was', async () => {
    box.write({ 'common/values.yaml': values(60), 'user-data': 'a = 2' });
    const state = () => [readFileSync(box.path('.git/index')), readdirSync(box.folder), readdirSync(box.env.TMPDIR!)];
    const before = state();
    expect(await causes([], 'my cluster')).toMatchObject([{ old: 50, new: 60, file: '../common/values.yaml' }]);
    for (const cwd of ['.', box.env.HOME]) {
      const setFile = `ec2NodeClasses.default.userData=${box.path('user-data')}`;
      expect(await causes([box.path('my cluster'), '--set-file', setFile], cwd)).toMatchObject([
        { old: 50, new: 60 },
        { old: 'a = 1', new: 'a = 2' },
      ]);
    }
    expect(state()).toEqual(before);
  });

  test("fails the released manual's workflow where only an environment loses a pool", async ({ skip }) => {
    const jq = findProgram('jq') ?? skip('jq is not on PATH');
    const config = (pool: string) =>
      `name: dev\nenvironments: {prod: {name: prod, karpenter: {karpenter_resources: {values: [{nodePools: {default: ${pool}}}]}}}}`;
    const passes = async (pool: string) => {
      box.write({ 'infra/karpctl.yaml': config(pool) });
      const { stdout } = await box.karpctl(['diff', '--against', 'HEAD^1', 'infra', '--format', 'json']);
      return spawnSync(jq, ['-e', 'all(.pools[]; .impact != "deleted")'], { input: stdout, encoding: 'utf8' });
    };
    box.write({ 'infra/karpctl.yaml': config('{}') });
    await git('add', '.');
    await git('commit', '-m', 'Base');
    await git('commit', '--allow-empty', '-m', 'Merge');
    expect(await passes('{weight: 5}')).toMatchObject({ status: 0, stdout: 'true\n' });
    expect(await passes('{enabled: false}')).toMatchObject({ status: 1, stdout: 'false\n' });
  });

  test('names a removed line as Git does', async () => {
    box.write({ 'common/values.yaml': '{}' });
    expect(await causes(['my cluster'])).toMatchObject([{ side: 'old', file: 'HEAD:common/values.yaml', line: 1 }]);
  });

  test('says why there is no old side', async () => {
    box.write({ 'moved/karpctl.yaml': CONFIG });
    const error = async (...args: string[]) => (await box.karpctl(['diff', ...args])).stderr;
    expect(await error('--against', 'HEAD', 'moved')).toContain('has no config at moved');
    expect(await error('--against', 'gone', 'my cluster')).toContain('has no commit "gone"');
    const apart = await sandbox({ 'karpctl.yaml': 'name: demo' }).karpctl(['diff', '--against', 'HEAD']);
    expect(apart).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('not in a Git work tree') });
  });
});

describeWith(['cluster', 'crds'], 'diff and the API server', () => {
  const EDITS: [typeof POOL | typeof CLASS, Edits, Edits, since?: number][] = [
    [POOL, {}, { 'spec.template.spec.nodeClassRef.group': 'example.com' }],
    [POOL, {}, { 'spec.template.spec.nodeClassRef.kind': 'Other' }],
    [POOL, {}, { 'spec.template.spec.nodeClassRef.name': 'other' }],
    [POOL, {}, { 'spec.replicas': 1 }, 8],
    [POOL, { 'spec.replicas': 1 }, {}, 8],
    [POOL, { 'spec.replicas': 1 }, { 'spec.replicas': 2 }, 8],
    [CLASS, {}, { 'spec.role': 'other' }],
    [CLASS, {}, { 'spec.role': undefined, 'spec.instanceProfile': 'a' }],
    [CLASS, { 'spec.role': undefined, 'spec.instanceProfile': 'a' }, {}],
    [
      CLASS,
      { 'spec.role': undefined, 'spec.instanceProfile': 'a' },
      { 'spec.role': undefined, 'spec.instanceProfile': 'b' },
    ],
  ];

  test.each(['1.6.8', '1.7.6', '1.14.1'])('refuse the same edits under the CRDs of %s', async (crds) => {
    const cluster = await startCluster({ crds });
    const verdicts = new Set();
    for (const [index, [object, was, is, since = 0]] of EDITS.entries()) {
      if (Number(crds.split('.')[1]) < since) continue;
      const [before, after] = [was, is].map((edits) => edited(object, { ...edits, 'metadata.name': `case-${index}` }));
      const { metadata } = await cluster.apply(before!);
      const path = `${await cluster.collectionOf(object)}/${metadata.name}`;
      const { status } = await cluster.request('PUT', path, { ...after, metadata });
      const { refusals } = await diffOf([before!], [after!], '--karpenter-version', crds);
      expect(status, JSON.stringify(is)).toBe(refusals.length > 0 ? 422 : 200);
      verdicts.add(status);
    }
    expect(verdicts.size).toBe(2);
    if (crds !== '1.14.1') return;

    // What the server stores, with its defaults and bookkeeping, is no change from what was sent.
    const box = sandbox({ 'karpctl.yaml': 'name: demo' }, cluster);
    const retired = ['--set', 'nodePools.default.retire=true'];
    for (const each of parseAllDocuments((await box.karpctl(['render', '--stdout', ...retired])).stdout)) {
      await cluster.apply(each.toJS());
    }
    const { stdout: input } = await box.run('kubectl', [
      'get',
      'nodepool/default',
      'ec2nodeclass/default',
      '-o',
      'yaml',
    ]);
    const result = await box.karpctl(['diff', '-', '.', '--detailed-exitcode', ...retired], { input });
    expect(result).toMatchObject({ exitCode: 0, stdout: 'No changes to 1 pool.\n' });
  });
});
