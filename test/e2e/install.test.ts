import { cpSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { execa } from 'execa';
import { beforeAll, describe, expect, it } from 'vitest';
import { writeFiles } from '../support/cli.js';
import { ROOT, sandbox, tempFolder } from './rig/index.js';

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

  // A copy of the work tree, so that packing does not rebuild the dist/ that other tests are running.
  beforeAll(async () => {
    repository = tempFolder();
    const { stdout } = await execa('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], {
      cwd: ROOT,
    });
    for (const file of stdout
      .split('\0')
      .filter((each) => each && statSync(join(ROOT, each), { throwIfNoEntry: false }))) {
      cpSync(join(ROOT, file), join(repository, file));
    }
    const git = (...args: string[]) =>
      execa('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args], { cwd: repository });
    await git('init');
    await git('add', '.');
    await git('commit', '--message', 'test', '--no-gpg-sign');
  });

  /** `npm ci` has filled npm's cache, so installing need not download. */
  const npm = (cwd: string, ...args: string[]) =>
    execa('npm', args, { cwd, env: { npm_config_prefer_offline: 'true', npm_config_audit: 'false' } });

  async function tarball() {
    symlinkSync(join(ROOT, 'node_modules'), join(repository, 'node_modules'));
    await npm(repository, 'pack');
    return join(repository, `karpctl-${JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8')).version}.tgz`);
  }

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

    const tsc = join(ROOT, 'node_modules', 'typescript', 'bin', 'tsc');
    await box.run(process.execPath, [tsc, '--strict', '--module', 'nodenext', '--target', 'es2022', 'program.ts']);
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
    await box.run(process.execPath, [
      tsc,
      '--strict',
      '--skipLibCheck',
      '--module',
      'nodenext',
      '--target',
      'es2022',
      'stack.ts',
    ]);
    expect((await box.run(process.execPath, ['stack.js'])).stdout).toBe('3\n');
  });

  it('installs globally from a git URL', async () => {
    const box = sandbox();
    await npm(box.folder, 'install', '--global', '--prefix', box.folder, `git+${pathToFileURL(repository).href}`);
    expect((await box.run(process.execPath, [box.path('bin', 'karpctl'), 'init'])).stdout).toContain('Wrote');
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
