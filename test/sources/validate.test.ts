import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { CLASS, nodeClass, pool, POOL } from '../analysis/impact/support.js';
import { karpctl, project } from '../support/cli.js';
import { application, caseFolder, helmRelease, PULUMI, validated, yaml } from './support.js';

const BOTH = ['NodePool/web', 'EC2NodeClass/main'];
const POOLS = { 'pools.yaml': yaml(POOL, CLASS) };

// test/e2e/sources.test.ts has Helm and Kustomize.
beforeEach(() => void vi.stubEnv('PATH', ''));
afterEach(() => void vi.unstubAllEnvs());

describe('a repository', () => {
  it.each(['terraform-beside-yaml', 'unrelated-file'])('%s has its pools checked', async (name) => {
    expect(await validated(caseFolder(name), '.', '--strict')).toMatchObject({
      exitCode: 0,
      checked: ['NodePool/otter', 'EC2NodeClass/otter'],
      unread: [],
    });
  });

  it('with workloads and no Karpenter object fails under --strict', async () => {
    const result = await validated(caseFolder('no-karpenter-object'), '.', '--strict');
    expect(result).toMatchObject({ exitCode: 1, problems: [{ code: 'no-karpenter-objects' }] });
  });

  it.each([
    ['broken.yaml', 'a: [\n'],
    ['binary.json', '\0\0\0'],
    ['app.yaml', 'kind: Deployment\nspec: {{ broken }}: [\n  nodeSelector: {karpenter.sh/nodepool: web}\n'],
    ['old.yaml', yaml(POOL).replace(/^/gm, '# ')],
    ['gke.yaml', 'apiVersion: container.cnrm.cloud.google.com/v1\nkind: NodePool\nspec: {a: 1}\n'],
    ['argo.yaml', 'kind: ConfigMap\nignoreDifferences:\n- {group: karpenter.sh, kind: NodePool}\n'],
    ['crd.yaml', 'kind: CustomResourceDefinition\nspec: {group: karpenter.sh, names: {kind: NodePool}}\n'],
    ['node_modules/a/pool.yaml', yaml(pool({ 'spec.weight': 'x' }))],
  ])('is not failed by %s', async (name, text) => {
    const result = await validated(project({ ...POOLS, [name]: text }), '.', '--strict');
    expect(result).toMatchObject({ exitCode: 0, checked: BOTH, unread: [] });
  });

  it('is failed by a broken file of pools, at its line', async () => {
    const result = await validated(project({ 'a/pools.yaml': `${yaml(POOL)}\tx: 1\n` }), '.');
    expect(result).toMatchObject({ exitCode: 1, problems: [{ file: 'a/pools.yaml', line: 13 }] });
  });

  it('lists an object that it checked and refused', async () => {
    const result = await validated(project({ 'a.yaml': yaml(pool({ 'spec.weight': 'x' })) }), '.');
    expect(result).toMatchObject({ exitCode: 1, checked: ['NodePool/web'] });
  });

  it.each([
    ['index.ts', PULUMI, 'Pulumi'],
    ['stack.py', 'import aws_cdk\nkarpenter.add_node_pool("web", {})\n', 'CDK'],
    ['main.jsonnet', "{apiVersion: 'karpenter.sh/v1', kind: 'NodePool', spec: {disruption: {}}}", 'jsonnet'],
    ['pool.yaml.j2', yaml(POOL), 'Jinja'],
    ['pool.yaml', `{% for x in y %}\n${yaml(POOL)}{% endfor %}\n`, 'template'],
    ['pool.yaml', `${yaml(POOL)}  weight: {{ weight }}\n`, 'template'],
    ['pool.tftpl', `%{ for x in y }\n${yaml(POOL)}%{ endfor }\n`, 'template'],
    ['apply.sh', `kubectl apply -f - <<EOF\n${yaml(POOL)}EOF\n`, 'script'],
    ['map.yaml', yaml({ apiVersion: 'v1', kind: 'ConfigMap', data: { pool: yaml(POOL) } }), 'inside another'],
    ['app.yaml', yaml(application({ repoURL: 'example.test', chart: 'karpenter-nodes' })), 'helm template'],
  ])('names %s as not read, which fails only --strict', async (name, text, word) => {
    const folder = project({ ...POOLS, [`infra/${name}`]: text });
    const result = await validated(folder, '.');
    expect(result).toMatchObject({ exitCode: 0, checked: BOTH, unread: [{ file: `infra/${name}` }] });
    expect(result.unread[0].reason).toContain(word);
    expect(result.unread[0].reason).toContain('karpctl validate -');
    const strict = await karpctl(folder, ['validate', '.', '--strict']);
    expect(strict).toMatchObject({ exitCode: 1, stdout: expect.stringContaining(`not read: infra/${name}`) });
    expect((await karpctl(folder, ['validate', '.', '--format', 'github'])).stdout).toContain(`file=infra/${name}`);
  });

  it('names a chart and an overlay whose programs are missing', async () => {
    expect((await validated(caseFolder('own-chart'), '.')).unread).toEqual([
      { file: 'Chart.yaml', reason: expect.stringContaining('needs helm') },
    ]);
    expect((await validated(caseFolder('kustomize-patch'), 'new')).unread).toEqual([
      { file: 'new/stage/kustomization.yaml', reason: expect.stringContaining('neither is on PATH') },
    ]);
  });

  it.each([
    'resources: [pools.yaml, "https://token@example.test/a.yaml"]\nnamePrefix: a',
    'resources: [pools.yaml, "github.com/a/b//c?ref=v1"]\nnamePrefix: a',
    'resources: [pools.yaml]\npatches: [{path: "https://example.test/a.yaml"}]',
  ])('does not build a kustomization that needs the network: %s', async (text) => {
    const { unread } = await validated(project({ ...POOLS, 'kustomization.yaml': text }), '.');
    expect(unread).toEqual([{ file: 'kustomization.yaml', reason: expect.stringContaining('works offline') }]);
    expect(unread[0].reason).not.toContain('token');
  });
});

describe('clusters', () => {
  it('that define the same pool are no duplicates', async () => {
    const folder = project({ 'dev/a.yaml': yaml(POOL), 'dev/b.yaml': yaml(CLASS), 'prod/a.yaml': yaml(POOL, CLASS) });
    const { stdout, exitCode } = await karpctl(folder, ['validate', '.', '--strict']);
    expect(exitCode).toBe(0);
    expect(stdout).toMatch(/^dev: checked 1 NodePool and 1 EC2NodeClass.*\nprod\/a.yaml: checked 1 NodePool and/);
    const { stderr } = await karpctl(folder, ['instances', '.']);
    expect(stderr).toContain('several clusters: dev and prod/a.yaml');
  });

  it('each follow their own controller', async () => {
    const fixed = yaml(pool({ 'spec.replicas': 2 }), CLASS);
    const argo = application({ repoURL: 'public.ecr.aws/karpenter', chart: 'karpenter', targetRevision: '1.6.3' });
    const folder = project({
      'dev/pools.yaml': fixed,
      'dev/app.yaml': yaml(argo),
      'prod/pools.yaml': fixed,
      'prod/release.yaml': yaml(helmRelease('1.8.x', { settings: { featureGates: { staticCapacity: true } } })),
    });
    expect((await validated(folder, '.')).problems).toMatchObject([
      { code: 'needs-newer-karpenter', file: 'dev/pools.yaml' },
    ]);
    expect((await validated(folder, 'dev', '--karpenter-version', '1.8')).problems).not.toContainEqual(
      expect.objectContaining({ code: 'needs-newer-karpenter' }),
    );
  });

  it("have their controller's values checked at the line", async () => {
    const argo = application({
      chart: 'karpenter',
      targetRevision: '1.8.1',
      helm: { values: 'a: null\nreplicaCount: 1\n' },
    });
    const text = yaml(argo);
    const line = text.split('\n').findIndex((each) => each.includes('replicaCount')) + 1;
    expect((await validated(project({ ...POOLS, 'app.yaml': text }), '.')).problems).toMatchObject([
      { code: 'unknown-controller-value', file: 'app.yaml', line },
    ]);
  });

  it('may be configs below the root, which keep their files to themselves', async () => {
    const config = 'resources: [pools.yaml]\nenvironments: {a: {name: a}, b: {name: b}}\n';
    const folder = project({ 'x/karpctl.yaml': config, 'x/pools.yaml': yaml(POOL, CLASS) });
    const { stdout } = await karpctl(folder, ['validate', '.']);
    expect(stdout.match(/^.*: checked/gm)).toEqual(['x, a: checked', 'x, b: checked']);
  });

  it('are not looked for beside a config at the root', async () => {
    const folder = project({ 'karpctl.yaml': 'name: demo\n', 'a.yaml': yaml(pool({ 'spec.weight': 'x' })) });
    expect(await validated(folder, '.')).toMatchObject({
      exitCode: 0,
      checked: ['NodePool/default', 'EC2NodeClass/default'],
    });
  });
});

describe('placeholders', () => {
  it('are filled by --var', async () => {
    const folder = caseFolder('placeholder');
    expect((await validated(folder, 'all.yaml', '--var', 'IMAGE=al2023@v20260101')).problems).toEqual([]);
    expect((await validated(folder, 'all.yaml', '--var', 'IMAGE=nonsense')).problems).toMatchObject([
      { line: 16, column: 14 },
    ]);
  });

  it.each(['yaml', 'yaml.tpl', 'tftpl', 'tmpl'])('keep lines and columns in a .%s file', async (ending) => {
    const text = `${yaml(POOL)}  limits: {cpu: \${A}, memory: $BB}\n  weight: heavy\n`;
    const { problems } = await validated(project({ [`a.${ending}`]: text }), '.', '--var', 'A=1000', '--var', 'BB=1');
    expect(problems).toMatchObject([{ line: 14, column: 11, path: 'spec.weight' }]);
  });

  it('must be filled for import, but for those of a script', async () => {
    const userData = '#!/bin/sh\necho ${HOME}\n';
    const folder = project({ 'a.yaml': yaml(POOL, nodeClass({ 'spec.role': '${ROLE}', 'spec.userData': userData })) });
    const args = ['import', '.', '--name', 'demo', '-o', 'out'];
    expect(await karpctl(folder, args)).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('value of ROLE.'),
    });
    expect(existsSync(join(folder, 'out'))).toBe(false);
    expect((await karpctl(folder, [...args, '--var', 'ROLE=filled'])).exitCode).toBe(0);
    expect(readFileSync(join(folder, 'out/karpctl.yaml'), 'utf8')).toMatch(/nodeRole: filled[^]*echo \$\{HOME\}/);
  });
});

describe('v1beta1', () => {
  const beta = yaml({ ...POOL, apiVersion: 'karpenter.sh/v1beta1' });

  it('is converted, unless the controller no longer serves it', async () => {
    const run = (version: string) => validated(project({ 'a.yaml': beta, 'b.yaml': yaml(helmRelease(version)) }), '.');
    expect(await run('0.37.0')).toMatchObject({ exitCode: 0, checked: ['NodePool/web'] });
    expect((await run('1.1.0')).problems).toMatchObject([{ code: 'wrong-api-version' }]);
    expect((await validated(project({ 'a.yaml': beta }), '.')).exitCode).toBe(0);
  });
});

it('simulate takes a patch for no workload', async () => {
  const args = ['simulate', 'apps', '--config', 'pools.yaml', '--format', 'json'];
  const { stdout, exitCode } = await karpctl(caseFolder('patch-among-workloads'), args);
  expect(exitCode).toBe(0);
  expect(JSON.parse(stdout).workloads).toMatchObject([{ name: 'heron', running: 1 }]);
});
