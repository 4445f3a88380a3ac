import { execFileSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { gateErrors } from '../../../src/actions/diff/gate.js';
import { diff } from '../../../src/index.js';
import { karpctl, project, writeFiles } from '../../support/cli.js';
import { CLASS, diffIn, manifests, POOL } from './support.js';

const LEDGER = `    karpenter:
      karpenter_resources:
        values:
          - nodePools:
              ledger:
                nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
                requirements: [{key: karpenter.sh/capacity-type, operator: In, values: [on-demand]}]
`;
const ORCHARD = 'name: orchard-dev\nenvironments:\n  prod:\n    name: orchard-prod\n';
const declaring = (environments: string, rest = '') => `name: orchard\nenvironments: {${environments}}\n${rest}`;
const pair = (before: string, after: string) => project({ 'old.yaml': before, 'new.yaml': after });
const run = (folder: string, ...flags: string[]) => karpctl(folder, ['diff', 'old.yaml', 'new.yaml', ...flags]);

async function rows(before: string, after: string, ...flags: string[]) {
  const { pools } = await diffIn(pair(before, after), 'old.yaml', 'new.yaml', ...flags);
  return pools.map(({ environment, name, impact }: Record<string, string>) => `${environment} ${name} ${impact}`);
}

test.each([[[]], [['--all-envs']]])('the base config and every environment are compared, with %j', async (flags) => {
  expect(await rows(ORCHARD + LEDGER, ORCHARD, ...flags)).toEqual([
    'null default none',
    'prod default none',
    'prod ledger deleted',
  ]);
});

test('a pool that an environment loses since a commit is deleted', async () => {
  const folder = project({ 'infra/karpctl.yaml': ORCHARD + LEDGER });
  const git = (...args: string[]) =>
    execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args], { cwd: folder });
  git('init', '-q');
  git('add', '.');
  git('commit', '-qm', 'Add', '--no-gpg-sign');
  writeFiles(folder, { 'infra/karpctl.yaml': ORCHARD });
  const { pools } = await diffIn(folder, '--against', 'HEAD', 'infra');
  expect(pools.at(-1)).toMatchObject({ impact: 'deleted', causes: [{ file: 'HEAD:infra/karpctl.yaml', line: 9 }] });
});

test('an environment that is added has new pools, and one that is removed loses them', async () => {
  const few = declaring('dev: {}');
  const more = declaring('dev: {}, edge: {name: orchard-edge}');
  expect(await rows(few, more, '--env', 'edge')).toEqual(['edge default created']);
  expect(await rows(more, few, '--env', 'edge')).toEqual(['edge default deleted']);
  expect(await rows(more, few)).toEqual(['null default none', 'dev default none', 'edge default deleted']);
  expect(await rows('name: orchard', few)).toEqual(['null default none', 'dev default created']);
});

test('--env can be repeated, and a name that neither side has is refused', async () => {
  const config = declaring('dev: {}, edge: {}, prod: {}');
  expect(await rows(config, config, '--env', 'prod', '--env', 'dev', '--env', 'prod')).toEqual([
    'prod default none',
    'dev default none',
  ]);
  const { exitCode, stderr } = await run(pair(config, config), '--env', 'dev', '--env', 'prd');
  expect([exitCode, stderr]).toEqual([1, expect.stringContaining('Did you mean "prod"?')]);
  expect((await run(pair(manifests([POOL, CLASS]), config), '--env', 'prd')).exitCode).toBe(1);
  expect((await run(pair(config, manifests([POOL, CLASS])), '--env', 'prd')).exitCode).toBe(1);
});

test('a base config that is no cluster by itself is left out', async () => {
  const nameless = 'environments: {dev: {name: a}}';
  expect(await rows(nameless, nameless)).toEqual(['dev default none']);

  const config = declaring('dev: {vars: {cpu: 4}}', 'karpenter: {karpenter_resources: {values: [pools.hbs]}}');
  const folder = pair(config, config);
  writeFiles(folder, { 'pools.hbs': 'nodePools: {default: {limits: {cpu: {{cpu}} } } }' });
  expect(await diffIn(folder, 'old.yaml', 'new.yaml')).toMatchObject({
    pools: [{ environment: 'dev' }],
    stderr: expect.stringContaining('only the environments were compared'),
  });
  writeFiles(folder, { 'old.yaml': `${config}\nvars: {cpu: 2}` });
  expect(await run(folder)).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('In the base config: ') });
});

test('an environment that does not compile is named', async () => {
  const broken = 'prod: {karpenter: {karpenter_resources: {values: [{nodePools: {default: {expiresAfter: 1h}}}]}}}';
  const result = await run(pair(declaring('prod: {}'), declaring(broken)));
  expect(result).toMatchObject({ exitCode: 1, stdout: '', stderr: expect.stringContaining('In prod: ') });
});

test('manifests are one cluster, and a note names the environments that were left out', async () => {
  const { pools, stderr } = await diffIn(pair(manifests([POOL, CLASS]), ORCHARD), 'old.yaml', 'new.yaml');
  expect(pools).toMatchObject([{ environment: null }, { environment: null }]);
  expect(stderr).toContain('not with prod');
});

test('a finding that environments share is said once', async () => {
  const config = (userData: string, level: string) =>
    declaring(
      'dev: {}, prod: {karpenter: {karpenter_resources: {values: [{ec2NodeClasses: {default: {userData: "c = 1"}}}]}}}',
      `karpenter:\n  values: [{logLevel: ${level}}]\n  karpenter_resources: {values: [{ec2NodeClasses: {default: {userData: "${userData}"}}}]}`,
    );
  const folder = pair(config('a = 1', 'info'), config('a = 2', 'debug'));
  const { stdout } = await run(folder);
  expect(stdout.match(/spec\.userData/g)).toHaveLength(1);
  expect(stdout).toContain('default in the base config and dev: all nodes replaced\n');
  expect(stdout).toContain('3 pools in the base config, dev and prod: 2 with all nodes replaced and 1 with no node');
  expect((await run(folder, '--format', 'markdown')).stdout).toContain(
    '| `default` in the base config and dev | **all**',
  );
  expect((await diffIn(folder, 'old.yaml', 'new.yaml')).others).toMatchObject([
    { environments: [null, 'dev', 'prod'] },
  ]);
});

test('validate checks each --env that is given', async () => {
  const broken = 'broken: {karpenter: {karpenter_resources: {values: [{nodePools: {default: {expiresAfter: 1h}}}]}}}';
  const folder = project({ 'karpctl.yaml': declaring(`${broken}, fine: {}, other: {}`, 'ignore: [unpinned-ami]') });
  const validate = (...names: string[]) => karpctl(folder, ['validate', ...names.flatMap((name) => ['--env', name])]);
  for (const { exitCode, stdout } of [await validate('broken', 'fine'), await validate('fine', 'broken')]) {
    expect([exitCode, stdout]).toEqual([1, expect.stringMatching(/In broken: .*expiresAfter[^]*fine: checked/)]);
  }
  expect((await validate('fine', 'other')).exitCode).toBe(0);
  expect((await validate('fien', 'other')).exitCode).toBe(1);
});

test('the configs below a folder keep their environments', async () => {
  const folder = project({ 'old/eu/karpctl.yaml': ORCHARD + LEDGER, 'new/eu/karpctl.yaml': 'name: orchard-dev' });
  const { stdout } = await karpctl(folder, ['diff', 'old', 'new', '--env', 'prod']);
  expect(stdout).toContain('ledger in prod in eu: pool deleted');
});

test.each(['image build', 'image push'])('%s refuses a second --env', async (command) => {
  const { exitCode, stderr } = await karpctl(project(), [...command.split(' '), '--env', 'dev', '--env', 'prod']);
  expect([exitCode, stderr]).toEqual([1, expect.stringContaining('takes one environment, and "dev" is given')]);
});

describe('--fail-on', () => {
  test.each([
    [['--fail-on', 'deleted'], 1],
    [['--fail-on', 'all, deleted'], 1],
    [['--fail-on', 'deleted', '--fail-on', 'all', '--detailed-exitcode'], 1],
    [['--fail-on', 'all,some,unknown'], 0],
    [['--fail-on', 'all', '--detailed-exitcode'], 2],
  ])('%j exits with %i, after the report', async (flags, exitCode) => {
    const result = await run(pair(ORCHARD + LEDGER, ORCHARD), ...flags);
    expect(result).toMatchObject({ exitCode, stdout: expect.stringContaining('ledger in prod: pool deleted') });
    expect(result.stderr.includes('The pool "ledger" in prod has the impact "deleted"')).toBe(exitCode === 1);
  });

  test.each(['delete', '', 'deleted,'])('refuses %j', async (text) => {
    expect(await run(pair(ORCHARD, ORCHARD), '--fail-on', text)).toMatchObject({ exitCode: 1, stdout: '' });
  });

  test('takes a changed file that was not read for unknown, even where no pool is known', () => {
    const impact = { pools: [], refusals: [], others: [], changed: true, unread: [{ file: 'pools.cue', reason: '' }] };
    expect(gateErrors(impact, ['unknown'])).toMatchObject([{ message: expect.stringContaining('pools.cue') }]);
    expect(gateErrors(impact, ['deleted'])).toEqual([]);
  });

  test('is in the library', async () => {
    const folder = pair(ORCHARD + LEDGER, ORCHARD);
    const sides = { old: `${folder}/old.yaml`, new: `${folder}/new.yaml` };
    expect((await diff(sides)).failed).toBe(false);
    expect(await diff({ ...sides, envs: ['prod'], failOn: ['deleted'] })).toMatchObject({
      failed: true,
      diagnostics: [{ code: 'fail-on' }],
    });
  });
});
