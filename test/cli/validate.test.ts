import { join } from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import type { ValueMap } from '../../src/base/tree.js';
import { writeYaml } from '../../src/formats/helm-values/yaml/write.js';
import { nodeClass, overlay, pool } from '../karpenter/schema/objects.js';
import { karpctl, project } from '../support/cli.js';

const yaml = (...objects: ValueMap[]) => objects.map((object) => writeYaml(object)).join('---\n');
const DEPLOYMENT = { apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name: 'Not Checked' } };
const config = (pool: string) => `name: demo
karpenter:
  karpenter_resources:
    values:
      - nodePools:
          default: ${pool}
`;

async function validate(files: Record<string, string>, ...args: string[]) {
  const { exitCode, stdout, stderr } = await karpctl(project(files), ['validate', '--format', 'json', ...args]);
  expect(stderr).toBe('');
  return { exitCode, ...(JSON.parse(stdout) as { diagnostics: Record<string, unknown>[] }) };
}

afterEach(() => void vi.unstubAllEnvs());

describe('manifests', () => {
  test('in a folder are checked, and other kinds skipped', async () => {
    const folder = project({
      'prod/pools.yaml': yaml(DEPLOYMENT, pool(), overlay()),
      'prod/deep/classes.json': JSON.stringify({ apiVersion: 'v1', kind: 'List', items: [nodeClass()] }),
      'prod/kustomization.yaml': 'resources: [pools.yaml]\n',
    });
    expect(await karpctl(folder, ['validate', 'prod', '--schema-only'])).toEqual({
      exitCode: 0,
      stdout: 'Checked 1 NodePool, 1 EC2NodeClass and 1 NodeOverlay for Karpenter 1.14.1.\nPassed with no problems.\n',
      stderr: '',
    });
  });

  test('fail at the line of the mistake', async () => {
    const files = { 'a.yaml': `${yaml(pool())}  weight: 101\n` };
    const line = files['a.yaml'].split('\n').length - 1;
    expect(await validate(files, 'a.yaml', '--schema-only')).toMatchObject({
      exitCode: 1,
      diagnostics: [
        { severity: 'error', code: 'invalid-value', file: 'a.yaml', line, column: 11, path: 'spec.weight' },
      ],
    });
  });

  test('follow --karpenter-version, and a newer one than known is a warning', async () => {
    const run = (...args: string[]) =>
      validate(
        { 'a.yaml': yaml(pool({ 'spec.replicas': 1 })) },
        'a.yaml',
        '--schema-only',
        '--karpenter-version',
        ...args,
      );
    expect(await run('1.7')).toMatchObject({ exitCode: 1, diagnostics: [{ code: 'needs-newer-karpenter' }] });
    expect(await run('1.8')).toEqual({ exitCode: 0, diagnostics: [], checked: ['NodePool/web'], unread: [] });
    expect(await run('1.99')).toMatchObject({ exitCode: 0, diagnostics: [{ code: 'newer-karpenter-version' }] });
    expect(await run('1.99', '--strict')).toMatchObject({ exitCode: 1 });
  });

  test('that cannot be read or parsed are in the JSON, beside the other problems', async () => {
    const files = { 'broken.yaml': 'kind: [\n', 'wrong.yaml': yaml(pool({ 'spec.weight': 0 })) };
    const { exitCode, diagnostics } = await validate(
      files,
      'absent.yaml',
      'broken.yaml',
      'wrong.yaml',
      '--schema-only',
    );
    expect(exitCode).toBe(1);
    expect(diagnostics.map(({ file }) => file)).toEqual([null, 'broken.yaml', 'wrong.yaml']);
  });

  test('without a Karpenter object give a warning', async () => {
    const run = (...args: string[]) => validate({ 'a.yaml': yaml(DEPLOYMENT) }, 'a.yaml', ...args);
    expect(await run()).toMatchObject({ exitCode: 0, diagnostics: [{ code: 'no-karpenter-objects' }] });
    expect(await run('--strict')).toMatchObject({ exitCode: 1 });
    expect(await run('--strict', '--ignore', 'no-karpenter-objects')).toEqual({
      exitCode: 0,
      diagnostics: [],
      checked: [],
      unread: [],
    });
  });

  test('refuse the flags that only a config takes', async () => {
    const result = await validate({ 'a.yaml': yaml(pool()) }, 'a.yaml', '--set', 'a=b');
    expect(result).toMatchObject({ exitCode: 1, diagnostics: [{ code: 'usage' }] });
  });
});

describe('a config', () => {
  test('is repaired, except under --schema-only', async () => {
    const files = { 'karpctl.yaml': config('{disruption: {budgets: [{nodes: 2}]}}') };
    expect(await validate(files)).toMatchObject({ exitCode: 0 });
    expect(await validate(files, '--schema-only')).toMatchObject({
      exitCode: 1,
      diagnostics: [{ code: 'wrong-type', file: 'karpctl.yaml', line: 6 }],
    });
  });

  test('under --all-envs gives a shared problem once, and names the environment of any other', async () => {
    const environments = `environments:
  dev: {karpenter: {version: "1.14"}}
  prod: {karpenter: {version: "1.13"}}
`;
    const files = { 'karpctl.yaml': config('{weight: 0, disruption: {consolidationPolicy: Balanced}}') + environments };
    const { exitCode, diagnostics } = await validate(files, '--all-envs', '--schema-only');
    expect(exitCode).toBe(1);
    expect(diagnostics.map(({ message }) => message)).toEqual([
      expect.stringMatching(/^"weight" must be/),
      expect.stringMatching(/^In prod: .*"Balanced"/),
    ]);
  });

  test('that is broken does not hide the problems of the next', async () => {
    const files = { 'a/karpctl.yaml': 'name: [\n', 'b/karpctl.yaml': config('{weight: 0}') };
    const { diagnostics } = await validate(files, 'a', 'b', '--schema-only');
    expect(diagnostics.map(({ file }) => file)).toEqual([join('a', 'karpctl.yaml'), join('b', 'karpctl.yaml')]);
  });

  test('that is missing is in the JSON', async () => {
    expect(await validate({})).toMatchObject({ exitCode: 1, diagnostics: [{ severity: 'error' }] });
  });
});

test("annotations have paths from the checkout's root, whichever folder the step runs in", async () => {
  const checkout = project({ 'infra/karpctl.yaml': config('{weight: 0}') });
  vi.stubEnv('GITHUB_WORKSPACE', checkout);
  const run = (format: string) => karpctl(join(checkout, 'infra'), ['validate', '--schema-only', '--format', format]);
  expect(await run('github')).toMatchObject({
    exitCode: 1,
    stdout: expect.stringMatching(/^::error file=infra\/karpctl\.yaml,line=6,col=29,[^\n]*\n$/),
  });
  const [result] = JSON.parse((await run('sarif')).stdout).runs[0].results;
  expect(result.locations[0].physicalLocation.artifactLocation.uri).toBe('infra/karpctl.yaml');
});
