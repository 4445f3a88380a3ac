import { cpSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { beforeAll, describe, expect, it } from 'vitest';
import { writeFiles } from '../support/cli.js';
import { POOLS_ONLY, startStack } from './deploy/stack.js';
import { describeWith, ROOT, sandbox } from './rig/index.js';
import { commitAll, copyOfWorkTree, npm } from './rig/package.js';

const PROGRAM = `
import { compile, CompileError, validate, type Diagnostic, type NodePool } from 'karpctl';

const { objects, files } = await compile({ set: ['nodePools.default.limits.cpu=7'] });
const pool = objects.find(({ kind }) => kind === 'NodePool') as NodePool;
const problems: Diagnostic[] = await validate({ set: ['nodePools.default.weight=500'] });
const failure: unknown = await compile({ config: 'missing.yaml' }).catch((error: unknown) => error);
// @ts-expect-error An option has its type.
const wrong: Parameters<typeof compile>[0] = { helm: 5 };
console.log(JSON.stringify([
  pool.spec.limits?.cpu,
  (await files()).some(({ path }) => path === 'terraform/main.tf'),
  problems.filter(({ severity }) => severity === 'error').map(({ code }) => code),
  failure instanceof CompileError,
]));
`;

const DEPLOYER = `
import { apply, CompileError, destroy, diff, importConfig, instances, plan, simulate, status, validate } from 'karpctl';
import type { Host, PlanReport } from 'karpctl';

const asked: PlanReport[] = [];
const progress: string[] = [];
const host: Host<PlanReport> = { progress: (line) => progress.push(line), confirm: (_, shown) => asked.push(shown) > 0 };
const impacts = ({ pools }: Pick<PlanReport, 'pools'>) => pools.map(({ name, impact }) => [name, impact]);
const lastCode = (error: unknown) => error instanceof CompileError && error.diagnostics.at(-1)?.code;

export const results = {
  hcl: await validate({ paths: ['hcl'], strict: true }),
  diff: impacts(await diff({ old: 'old.yaml', new: 'new.yaml' })),
  against: (await diff({ against: 'HEAD' })).changed,
  running: (await simulate({ workloads: ['web.json'] })).workloads.map(({ running }) => running),
  types: (await instances()).instances.length > 0,
  plan: impacts(await plan({ out: 'saved.plan' })),
  unasked: await apply({ config: 'saved.plan' }).catch(lastCode),
  apply: (await apply({ config: 'saved.plan' }, host)).changed,
  asked: asked.map(impacts),
  progress: progress.length > 0,
  live: (await status()).pools.map(({ name }) => name),
  imported: (await importConfig({ cluster: true, name: 'demo', output: 'imported' })).pools,
  destroyed: (await destroy({ autoApprove: true })).pools,
};
`;

/** Runs the program above, and saves its results with the state of the process before and after. */
const WATCHER = `
import { writeFileSync } from 'node:fs';

const state = () => [process.cwd(), { ...process.env }, process.listenerCount('SIGINT'), process.exitCode];
const before = state();
const { results } = await import('./deployer.js');
writeFileSync('results.json', JSON.stringify({ results, before, after: state() }));
`;

const POD = {
  apiVersion: 'v1',
  kind: 'Pod',
  metadata: { name: 'web' },
  spec: { containers: [{ name: 'web', image: 'web' }] },
};

const TSC = [
  join(ROOT, 'node_modules', 'typescript', 'bin', 'tsc'),
  '--strict',
  '--module',
  'nodenext',
  '--target',
  'es2022',
];
const STACK = `
import { Testing, TerraformStack } from 'cdktf';
import { Karpenter, localChart } from 'karpctl/cdktf';

const stack = new TerraformStack(Testing.app(), 'mine');
new Karpenter(stack, 'karpenter', { clusterName: 'demo', resources: localChart('karpctl.out/chart') });
console.log(Object.keys(JSON.parse(Testing.synth(stack)).resource.helm_release).length);
`;

function megabytes(folder: string) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return files.reduce((sum, { parentPath, name }) => sum + statSync(join(parentPath, name)).size, 0) / 1e6;
}

describe('the package', () => {
  let repository: string;

  beforeAll(async () => {
    repository = await copyOfWorkTree();
  });

  async function pack() {
    symlinkSync(join(ROOT, 'node_modules'), join(repository, 'node_modules'));
    await npm(repository, 'pack');
    return join(repository, `karpctl-${JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8')).version}.tgz`);
  }

  let packed: Promise<string> | undefined;
  const tarball = () => (packed ??= pack());

  it.each([
    ['a tarball', tarball],
    ['a git URL', async () => `git+${pathToFileURL(repository).href}`],
  ])('installs from %s, and works there', async (_, source) => {
    const box = sandbox({ 'package.json': '{"type": "module", "private": true}', 'program.ts': PROGRAM });
    await npm(box.folder, 'install', await source());
    expect(megabytes(box.path('node_modules'))).toBeLessThan(60);
    expect(readFileSync(box.path('node_modules/karpctl/dist/THIRD-PARTY-NOTICES.txt'), 'utf8')).toContain(
      'Mozilla Public License',
    );

    const karpctl = (...args: string[]) => npm(box.folder, 'exec', '--', 'karpctl', ...args);
    await karpctl('init');
    expect((await karpctl('render', '--strict')).stdout).toContain('1 pool and 1 class');
    cpSync(join(ROOT, 'examples', 'hcl'), box.path('hcl'), { recursive: true });
    await karpctl('validate', 'hcl', '--strict');

    await box.run(process.execPath, [...TSC, 'program.ts']);
    expect(JSON.parse((await box.run(process.execPath, ['program.js'])).stdout)).toEqual([
      7,
      true,
      ['invalid-value'],
      true,
    ]);

    // A CDKTF user has these already.
    for (const name of ['cdktf', 'constructs', '@cdktf']) {
      mkdirSync(dirname(box.path('node_modules', name)), { recursive: true });
      symlinkSync(join(ROOT, 'node_modules', name), box.path('node_modules', name));
    }
    writeFiles(box.folder, { 'stack.ts': STACK });
    await box.run(process.execPath, [...TSC, '--skipLibCheck', 'stack.ts']);
    expect((await box.run(process.execPath, ['stack.js'])).stdout).toBe('3\n');
  });

  describeWith(['terraform', 'cluster', 'crds', 'aws'], 'its library', () => {
    it('diffs, simulates, plans and applies for a typed program, and prints nothing', async () => {
      const { box } = await startStack({ terraform: POOLS_ONLY }, { crds: undefined });
      box.write({ '.gitignore': 'karpctl.out\n', 'package.json': '{"type": "module", "private": true}' });
      await commitAll(box.folder);
      box.write({ 'deployer.ts': DEPLOYER, 'watcher.js': WATCHER, 'web.json': JSON.stringify(POD) });
      const values = [{ nodePools: { default: { expireAfter: '24h' } } }];
      box.write({
        'old.yaml': 'name: demo',
        'new.yaml': JSON.stringify({ name: 'demo', karpenter: { karpenter_resources: { values } } }),
      });
      cpSync(join(ROOT, 'examples', 'hcl'), box.path('hcl'), { recursive: true });
      await npm(box.folder, 'install', await tarball());
      await box.run(process.execPath, [...TSC, 'deployer.ts']);

      expect(await box.run(process.execPath, ['watcher.js'])).toMatchObject({ stdout: '', stderr: '' });
      const { results, before, after } = JSON.parse(readFileSync(box.path('results.json'), 'utf8'));
      expect(after).toEqual(before);
      expect(results).toEqual({
        hcl: [expect.objectContaining({ code: 'no-access-entry', severity: 'note' })],
        diff: [['default', 'all']],
        against: false,
        running: [1],
        types: true,
        plan: [['default', 'created']],
        unasked: 'approval-needed',
        apply: true,
        asked: [[['default', 'created']]],
        progress: true,
        live: ['default'],
        imported: ['default'],
        destroyed: [{ name: 'default', nodes: 0 }],
      });
    });
  });
});

describe('the command', () => {
  it('takes a closed pipe for no error', async () => {
    const child = sandbox().karpctl(['instances', '--all', '--format', 'json']);
    child.stdout.once('data', () => child.stdout.destroy());
    expect(await child).toMatchObject({ exitCode: 0, stderr: '' });
  });

  it.each([
    ['karpctl ren', ['render']],
    ['karpctl image ', ['build', 'push']],
    ['karpctl render --std', ['--stdout']],
    ['karpctl validate . --format s', ['sarif']],
  ])('completes "%s" in bash', async (line, offers) => {
    const box = sandbox();
    const script = (await box.karpctl(['completion', 'bash'])).stdout;
    const call = 'COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _karpctl; echo "${COMPREPLY[@]}"';
    const { stdout } = await box.run('/bin/bash', ['-s', ...line.split(' ')], { input: `${script}\n${call}\n` });
    expect(stdout.trim().split(' ')).toEqual(offers);
  });
});
