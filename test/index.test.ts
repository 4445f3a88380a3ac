import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import * as library from '../src/index.js';
import { karpctl, project, ROOT, writeFiles } from './support/cli.js';

const config = (values: string) => `name: demo\nkarpenter:\n  karpenter_resources:\n    values:\n      - ${values}\n`;
const expiring = (after: string) => config(`nodePools: { default: { expireAfter: ${after} } }`);

const WEB = `
apiVersion: apps/v1
kind: Deployment
metadata: { name: web }
spec:
  replicas: 3
  selector: { matchLabels: { app: web } }
  template:
    metadata: { labels: { app: web } }
    spec:
      containers: [{ name: web, image: web, resources: { requests: { cpu: CPU } } }]
`;
const POOLS = readFileSync(join(ROOT, 'examples', 'nomad', 'pools.yaml'), 'utf8');

/** Makes a folder with these files the working folder of the test. */
function within(files: Record<string, string>, inside = '.') {
  const folder = project(files);
  const before = process.cwd();
  process.chdir(join(folder, inside));
  onTestFinished(() => process.chdir(before));
  return folder;
}

const FILES = {
  'karpctl.yaml': expiring('24h'),
  'old.yaml': expiring('48h'),
  'web.yaml': WEB.replace('CPU', '1'),
  'huge.yaml': WEB.replace('CPU', '9000'),
  'pools.yaml': POOLS,
};

describe('a result has the JSON of its command, and fails where that does', () => {
  it.each([
    ['diff old.yaml karpctl.yaml', () => library.diff({ old: 'old.yaml', new: 'karpctl.yaml' })],
    ['simulate web.yaml', () => library.simulate({ workloads: ['web.yaml'] })],
    ['simulate huge.yaml', () => library.simulate({ workloads: ['huge.yaml'] })],
    ['instances --pool default', () => library.instances({ pool: 'default' })],
    ['instances pools.yaml', () => library.instances({ config: 'pools.yaml' })],
    ['explain nodePools.default.expireAfter', () => library.explain({ path: 'nodePools.default.expireAfter' })],
  ])('%s', async (line, call) => {
    const { stdout, exitCode } = await karpctl(within(FILES), [...line.split(' '), '--format', 'json']);
    const { diagnostics, failed, ...result } = { failed: false, ...(await call()) };
    expect(result).toEqual(JSON.parse(stdout));
    expect(failed).toBe(exitCode === 1);
    expect(diagnostics.filter(({ severity }) => severity === 'error')).toEqual([]);
  });
});

describe('validate', () => {
  const files = {
    ...FILES,
    'karpctl.yaml': `${expiring('24h')}environments:\n  dev: {}\n  prod: { region: 7 }\n`,
    'bad-pools.yaml': `${POOLS}\n- provider: { name: karpenter }\n`,
  };

  it.each([
    ['old.yaml web.yaml bad-pools.yaml', { paths: ['old.yaml', 'web.yaml', 'bad-pools.yaml'] }],
    ['old.yaml missing.yaml', { config: 'old.yaml', paths: ['missing.yaml'] }],
    ['--all-envs', { allEnvs: true }],
    ['web.yaml --set a=1', { paths: ['web.yaml'], set: ['a=1'] }],
  ])('finds what the command does for %s', async (line, options) => {
    const { stdout, exitCode } = await karpctl(within(files), ['validate', ...line.split(' '), '--format', 'json']);
    expect(exitCode).toBe(1);
    expect(await library.validate(options)).toEqual(JSON.parse(stdout).diagnostics);
  });
});

it('imports manifests, and refuses to replace the config', async () => {
  const folder = within(FILES);
  writeFiles(folder, { 'live.yaml': (await karpctl(folder, ['render', '--stdout'])).stdout });
  const options = { sources: ['live.yaml'], name: 'demo', output: 'imported' };
  const file = join('imported', 'karpctl.yaml');
  expect(await library.importConfig(options)).toMatchObject({ file, cluster: 'demo', pools: ['default'] });
  expect(await library.diff({ old: 'live.yaml', new: file })).toMatchObject({ changed: false });
  await expect(library.importConfig(options)).rejects.toThrow(`${file} already exists.`);
});

it('throws its own error, with plain diagnostics', async () => {
  within({ 'karpctl.yaml': 'name: demo\nregoin: x\n' });
  const error = await library.simulate().catch((thrown) => thrown);
  expect(error).toBeInstanceOf(library.CompileError);
  expect(error.diagnostics).toMatchObject([{ code: 'unknown-config-key', file: 'karpctl.yaml', line: 2 }]);
});

it('gives the host what it reports, and no sensitive value to anyone', async () => {
  const secret = (value: string) =>
    `${expiring('24h')}    set_sensitive: [{ name: ec2NodeClasses.default.tags.token, value: ${value} }]\n`;
  within({ 'old.yaml': secret('first-s3cret'), 'karpctl.yaml': secret('second-s3cret'), 'none.yaml': '' });
  const report = vi.fn();
  const results = [
    await library.diff({ old: 'none.yaml', new: 'karpctl.yaml' }, { report }),
    await library.diff({ old: 'old.yaml', new: 'karpctl.yaml' }),
    await library.explain({ path: 'ec2NodeClasses.default.tags.token' }),
  ];
  expect(results[0].diagnostics).toMatchObject([{ code: 'no-karpenter-objects' }]);
  expect(report.mock.calls.flat()).toEqual(results[0].diagnostics);
  expect(JSON.stringify(results)).toContain('(sensitive value)');
  expect(JSON.stringify(results)).not.toContain('s3cret');
});

describe('a Git revision', () => {
  function committed(old: string) {
    const folder = within({ 'my infra/karpctl.yaml': old }, 'my infra');
    const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.com'];
    for (const args of [['init'], ['add', '.'], ['commit', '--message', 'test', '--no-gpg-sign']])
      execFileSync('git', [...identity, ...args], { cwd: folder, stdio: 'ignore' });
    writeFiles(folder, { 'my infra/karpctl.yaml': 'name: demo\n' });
  }

  it("is read without leaving the process's working folder", async () => {
    committed(config('ec2NodeClasses: { default: { tags: { team: web } } }'));
    const chdir = vi.spyOn(process, 'chdir');
    const { pools } = await library.diff({ against: 'HEAD' });
    expect(chdir).not.toHaveBeenCalled();
    chdir.mockRestore();
    expect(pools).toMatchObject([{ impact: 'all', causes: [{ file: 'HEAD:my infra/karpctl.yaml', line: 5 }] }]);
  });

  it.each(['gone.yaml', '../shared/gone.yaml'])('names %s as the user would', async (path) => {
    committed(config(path));
    const { diagnostics } = await library.diff({ against: 'HEAD' }).catch((thrown) => thrown);
    expect(diagnostics).toMatchObject([{ message: `The file ${path} does not exist.` }]);
  });
});
