import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { CLASS, diffIn, nodeClass, pool, POOL } from '../analysis/impact/support.js';
import { karpctl, project } from '../support/cli.js';
import { caseFolder, helmRelease, PULUMI, twoSides, yaml } from './support.js';

const POOLS = { 'pools.yaml': yaml(POOL, CLASS) };
const NEW_ROLE = nodeClass({ 'spec.role': 'other' });
const NEW_PULUMI = PULUMI.replace('AL2023', 'Bottlerocket');

const changed = (...args: Parameters<typeof twoSides>) => diffIn(project(twoSides(...args)), 'old', 'new');
const bySource = ({ pools }: { pools: Record<string, string>[] }) =>
  pools.map(({ name, source, impact }) => `${name} in ${source}: ${impact}`).sort();

// test/e2e/sources.test.ts has Git, Helm and Kustomize.
beforeEach(() => void vi.stubEnv('PATH', ''));
afterEach(() => void vi.unstubAllEnvs());

describe('a file that was not read', () => {
  it.each([
    ['changed', { 'index.ts': PULUMI }, { 'index.ts': NEW_PULUMI }],
    ['added', {}, { 'index.ts': PULUMI }],
    ['removed', { 'index.ts': PULUMI }, { 'index.ts': null }],
  ])('makes the impact unknown if it is %s', async (_, files, changes) => {
    expect(await changed({ ...POOLS, ...files }, changes)).toMatchObject({
      impact: 'unknown',
      changed: true,
      unread: [{ file: 'new/index.ts', reason: expect.stringContaining('Pulumi') }],
    });
  });

  it('does not count if it stays the same, or has nothing to do with Karpenter', async () => {
    const result = await changed(
      { ...POOLS, 'index.ts': PULUMI, 'a.json': '{' },
      { 'a.json': '[', 'index.ts': PULUMI.replaceAll('\n', '\r\n') },
    );
    expect(result).toMatchObject({ impact: 'none', changed: false, unread: [] });
    expect((await diffIn(caseFolder('unrelated-file'), '.', '.')).impacts).toEqual({ otter: 'none' });
  });

  it('is named in text and in Markdown, even where no pool was seen', async () => {
    const folder = project(twoSides({ 'index.ts': PULUMI }, { 'index.ts': NEW_PULUMI }));
    for (const format of ['text', 'markdown']) {
      const { stdout, exitCode } = await karpctl(folder, [
        'diff',
        'old',
        'new',
        '--format',
        format,
        '--detailed-exitcode',
      ]);
      expect(stdout).toMatch(/Changed, and not read\s+(- `)?new\/index.ts/);
      expect(exitCode).toBe(2);
    }
  });

  it('may be a patch, where Kustomize is missing', async () => {
    expect(await diffIn(caseFolder('kustomize-patch'), 'old', 'new')).toMatchObject({
      impacts: { otter: 'unknown' },
      unread: [{ file: 'new/stage/kustomization.yaml' }],
    });
  });

  it.each([
    ['class-in-terraform', ['old', 'new'], { otter: 'all' }],
    ['module-arguments', ['.', 'after'], { default: 'deleted' }],
    ['auto-mode-class', ['old', 'new'], { pear: 'unknown' }],
  ])('is no blind spot in %s', async (name, sides, impacts) => {
    expect((await diffIn(caseFolder(name), ...sides)).impacts).toEqual(impacts);
  });

  it('may be values whose release is elsewhere', async () => {
    const result = await changed({ ...POOLS, 'karpenter/values.yaml': 'a: 1' }, { 'karpenter/values.yaml': 'a: 2' });
    expect(result).toMatchObject({ impact: 'unknown', unread: [{ file: 'new/karpenter/values.yaml' }] });
  });

  it('may fill a placeholder', async () => {
    const flux = (role: string, interval: string) =>
      `kind: Kustomization\ninterval: ${interval}\nsubstitute:\n  ROLE: ${role}\n`;
    const files = { 'a.yaml': yaml(POOL, nodeClass({ 'spec.role': '${ROLE}' })), 'flux.yaml': flux('a', '1m') };
    expect(await changed(files, { 'flux.yaml': flux('b', '1m') })).toMatchObject({
      impact: 'unknown',
      unread: [{ file: 'new/flux.yaml' }],
    });
    expect(await changed(files, { 'flux.yaml': flux('a', '5m') })).toMatchObject({ impact: 'none', unread: [] });
  });

  it.each([
    ['pools.yaml', yaml(CLASS), yaml(NEW_ROLE)],
    ['index.ts', PULUMI, NEW_PULUMI],
  ])('may be %s beside a config that does not name it', async (name, was, is) => {
    const folder = project(twoSides({ 'karpctl.yaml': 'name: demo\n', [name]: was }, { [name]: is }));
    for (const sides of [
      ['old', 'new'],
      ['old/karpctl.yaml', 'new/karpctl.yaml'],
    ]) {
      expect(await diffIn(folder, ...sides)).toMatchObject({
        impacts: { default: 'unknown' },
        unread: [{ file: `new/${name}` }],
      });
    }
  });

  it('is not one that the config names, or that a config below does', async () => {
    const config = 'name: demo\nresources: [pools]\n';
    const files = {
      'karpctl.yaml': config,
      'pools/a.yaml': yaml(POOL, CLASS),
      'b/karpctl.yaml': config,
      'b/pools/a.yaml': yaml(CLASS),
    };
    const result = await changed(files, {
      'pools/a.yaml': yaml(pool({ 'spec.weight': 2 }), CLASS),
      'b/pools/a.yaml': yaml(NEW_ROLE),
    });
    expect(result).toMatchObject({ impact: 'none', unread: [] });
  });

  it('may hold the class that neither side does', async () => {
    const files = {
      'pool.yaml': yaml(POOL),
      'class.yaml': yaml(CLASS),
      'other.yaml': yaml(nodeClass({ 'metadata.name': 'b' })),
    };
    const run = (changes: Record<string, string>) =>
      diffIn(project(twoSides(files, changes)), 'old/pool.yaml', 'new/pool.yaml');
    expect(await run({ 'class.yaml': yaml(NEW_ROLE) })).toMatchObject({
      impact: 'unknown',
      unread: [{ file: 'new/class.yaml' }],
    });
    expect(await run({ 'other.yaml': '' })).toMatchObject({ impact: 'none', unread: [] });
  });
});

describe('clusters', () => {
  const two = { 'dev/a.yaml': yaml(POOL, CLASS), 'prod/a.yaml': yaml(POOL, CLASS) };

  it('are paired by their source', async () => {
    const result = await changed(two, { 'prod/a.yaml': yaml(POOL, NEW_ROLE), 'edge/a.yaml': yaml(POOL, CLASS) });
    expect(bySource(result)).toEqual([
      'web in dev/a.yaml: none',
      'web in edge/a.yaml: created',
      'web in prod/a.yaml: all',
    ]);
    expect(bySource(await changed(two, { 'prod/a.yaml': null }))).toEqual([
      'web in dev/a.yaml: none',
      'web in prod/a.yaml: deleted',
    ]);
  });

  it('share a class that stands alone', async () => {
    const files = { 'dev/a.yaml': yaml(POOL), 'prod/a.yaml': yaml(POOL), 'common/class.yaml': yaml(CLASS) };
    expect(bySource(await changed(files, { 'common/class.yaml': yaml(NEW_ROLE) }))).toEqual([
      'web in dev/a.yaml: all',
      'web in prod/a.yaml: all',
    ]);
  });

  it('doubt a pool whose class may be any of several', async () => {
    const files = { 'base/a.yaml': yaml(POOL), 'dev/class.yaml': yaml(CLASS), 'prod/class.yaml': yaml(CLASS) };
    expect((await changed(files, { 'prod/class.yaml': yaml(NEW_ROLE) })).impact).toBe('unknown');
  });

  it('keep a pool whose file moves', async () => {
    const result = await changed(POOLS, { 'pools.yaml': null, 'a/pool.yaml': yaml(POOL), 'b/class.yaml': yaml(CLASS) });
    expect(bySource(result)).toEqual(['web in null: none']);
  });

  it('lose a pool that a kustomization no longer lists', async () => {
    const files = {
      'kustomization.yaml': 'resources: [k]',
      'k/kustomization.yaml': 'resources: [a.yaml, b.yaml]',
      'k/a.yaml': yaml(POOL),
      'k/b.yaml': yaml(CLASS),
    };
    const deleted = expect.stringMatching(/deleted$/);
    expect(bySource(await changed(files, { 'k/kustomization.yaml': 'resources: [b.yaml]' }))).toContainEqual(deleted);
    expect(bySource(await changed(files, { 'kustomization.yaml': 'resources: []' }))).toContainEqual(deleted);
    expect((await changed(files, { 'top/kustomization.yaml': 'resources: [..]' })).impacts).toEqual({ web: 'none' });
  });

  it('may be configs below the root', async () => {
    const config = (role: string) =>
      `name: demo\nkarpenter: {karpenter_resources: {values: ["global: {role: ${role}}"]}}\n`;
    const files = { 'a/karpctl.yaml': config('x'), 'b/karpctl.yaml': config('x') };
    const result = await changed(files, { 'b/karpctl.yaml': config('z'), 'c/karpctl.yaml': config('x') });
    expect(bySource(result)).toEqual(['default in a: none', 'default in b: all', 'default in c: created']);
    expect((await changed(files, { 'b/karpctl.yaml': null })).unread).toMatchObject([{ file: 'new/b' }]);
  });

  it.each([
    ['1.11.3', '1.99.0', 'unknown'],
    ['1.12.0', '1.13.1', 'none'],
    ['1.11.3', '>=1.11.3', 'unknown'],
    ['0.37.0', '1.0.0', 'unknown'],
  ])('follow their controller from %s to %s', async (was, is, impact) => {
    const result = await changed({ ...POOLS, 'c.yaml': yaml(helmRelease(was)) }, { 'c.yaml': yaml(helmRelease(is)) });
    expect(result.impact).toBe(impact);
  });

  it('doubt the removal of their controller, and an upgrade whose pools are not known', async () => {
    const controller = { 'c.yaml': yaml(helmRelease('1.11.3')) };
    expect((await changed({ ...POOLS, ...controller }, { 'c.yaml': null })).impact).toBe('unknown');
    expect((await changed(controller, { 'c.yaml': yaml(helmRelease('1.99.0')) })).unread).toMatchObject([
      { file: 'new/c.yaml' },
    ]);
  });
});

describe('what is not valid', () => {
  const broken = pool({ 'metadata.name': 'broken', 'spec.weight': 'heavy' });

  it('on the old side gives a report', async () => {
    const { exitCode, pools } = await diffIn(caseFolder('invalid-old-side'), 'old.yaml', 'new.yaml');
    expect(exitCode).toBe(0);
    expect(pools).toMatchObject([{ impact: 'unknown', causes: [{ line: 9, side: 'old' }] }]);
    expect(pools[0].causes[0].reason).toContain('a taint has no operator');
  });

  it.each([
    ['pools.yaml', `${yaml(POOL, CLASS)}\tx`, yaml(POOL, CLASS)],
    ['pools.yaml', yaml(POOL, nodeClass({ 'spec.rol': 'x' })), yaml(POOL, CLASS)],
    ['pools.yaml', yaml(POOL, POOL, CLASS), yaml(POOL, CLASS)],
    ['karpctl.yaml', 'name: demo\nregoin: x\n', 'name: demo\n'],
  ])('in an old %s leaves its pools unknown', async (name, was, is) => {
    expect(Object.values((await changed({ [name]: was }, { [name]: is })).impacts)).toEqual(['unknown']);
  });

  it('and is removed is still a deleted pool', async () => {
    expect((await changed({ ...POOLS, 'b.yaml': yaml(broken) }, { 'b.yaml': null })).impacts).toEqual({
      broken: 'deleted',
      web: 'none',
    });
  });

  it('and did not change stops nothing, and still follows its class', async () => {
    const files = {
      ...POOLS,
      'b.yaml': yaml(broken),
      'c.yaml': `${yaml(POOL)}\tx`,
      'd/twice.yaml': yaml(pool({ 'metadata.name': 'd' }), pool({ 'metadata.name': 'd' })),
    };
    const result = await changed(files, { 'pools.yaml': yaml(POOL, NEW_ROLE) });
    expect(result).toMatchObject({
      exitCode: 0,
      impacts: { broken: 'all', web: 'all' },
      stderr: expect.stringContaining('warning'),
    });
  });
});

it('v1beta1 is compared as v1', async () => {
  const beta = (taints: object[]) =>
    yaml({ ...pool({ 'spec.template.spec.taints': taints as never }), apiVersion: 'karpenter.sh/v1beta1' });
  expect((await changed({ 'a.yaml': beta([]) }, { 'a.yaml': beta([{ key: 'a', effect: 'NoSchedule' }]) })).impact).toBe(
    'all',
  );
});

it('--var fills both sides', async () => {
  expect((await diffIn(caseFolder('placeholder-diff'), 'old.yaml', 'new.yaml', '--var', 'site=pond')).impacts).toEqual({
    otter: 'none',
  });
});
