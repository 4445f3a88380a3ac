import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CLASS, nodeClass, POOL } from '../analysis/impact/support.js';
import { application, CASES, PULUMI, yaml } from '../sources/support.js';
import { describeWith, pathWith, sandbox, type Program } from './rig/index.js';

function repository(program: Program, files: Record<string, string>, fixture?: string) {
  const box = sandbox(files, { env: { PATH: pathWith(program) } });
  if (fixture) cpSync(join(CASES, fixture), box.folder, { recursive: true });
  const json = async (...args: string[]) => {
    const { stdout, stderr, exitCode } = await box.karpctl([...args, '--format', 'json']);
    if (!stdout) throw new Error(stderr);
    return { ...JSON.parse(stdout), exitCode };
  };
  const commit = async () => {
    for (const args of [['init'], ['add', '.'], ['commit', '-m', 'Start']])
      await box.run('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args]);
  };
  return { ...box, json, commit };
}

const CHART = {
  'chart/Chart.yaml': `apiVersion: v2\nname: karpenter-resources\nversion: 1.0.0\ndependencies:\n- {name: karpenter, version: 1.6.3, repository: "oci://example.test"}\n`,
  'chart/values.yaml': 'role: ""\nspec: {}\n',
  'chart/templates/class.yaml': yaml(CLASS).replace('role: node', 'role: {{ .Values.role | quote }}'),
  'chart/templates/pool.yaml': `${yaml(POOL)}{{- with .Values.spec }}{{ toYaml . | nindent 2 }}{{ end }}\n`,
};

for (const helm of ['helm3', 'helm4'] as const) {
  describeWith([helm], `a chart of the user's own, with ${helm}`, () => {
    test('is rendered, and a mistake is found in its template', async () => {
      expect(await repository(helm, {}, 'own-chart').json('validate', '.')).toMatchObject({
        exitCode: 1,
        diagnostics: [{ code: 'unknown-field', file: 'templates/pool.yaml', line: 9 }],
      });
    });

    test('is one cluster for each values file, on the version that it wraps', async () => {
      const box = repository(helm, {
        ...CHART,
        'chart/values-dev.yaml': 'role: a\n',
        'chart/values-prod.yaml': 'role: a\n',
      });
      await box.commit();
      box.write({ 'chart/values-prod.yaml': 'spec: {}\nrole: b\n' });
      expect((await box.json('diff', '--against', 'HEAD', '.')).pools).toMatchObject([
        { source: 'chart (values-dev.yaml)', impact: 'none' },
        { source: 'chart (values-prod.yaml)', impact: 'all', causes: [{ file: 'chart/values-prod.yaml', line: 2 }] },
      ]);
      box.write({ 'mine.yaml': 'role: a\nspec:\n  replicas: 2\n' });
      expect((await box.json('validate', 'chart', '-f', 'mine.yaml')).diagnostics).toMatchObject([
        { code: 'needs-newer-karpenter', file: 'mine.yaml', line: 3 },
      ]);
      expect(readdirSync(box.path('chart'))).not.toContain('charts');
      expect(readdirSync(box.env.TMPDIR!).filter((name) => name.startsWith('karpctl-'))).toEqual([]);
    });

    test('casts doubt where a branch changes that its defaults do not take', async () => {
      const files = (taken: number, untaken: number, spare = 1) => ({
        ...CHART,
        'chart/values.yaml': `role: a\nbig: false\nspare: ${spare}\n`,
        'chart/templates/pool.yaml':
          `${yaml(POOL)}{{- /* if */}}\n{{- if .Values.big }}\n  weight: {{ add .Values.spare ${untaken} }}\n` +
          `{{- else if .Values.role -}}\n{{ "weight: ${taken}" | nindent 2 }}\n{{- end }}`,
      });
      const box = repository(helm, files(1, 1));
      await box.commit();
      const results = [];
      for (const changed of [files(2, 1), files(2, 2), files(1, 1, 2)]) {
        box.write(changed);
        results.push((await box.json('diff', '--against', 'HEAD', '.')).pools);
      }
      expect(results).toMatchObject([
        [{ impact: 'none', harmless: [{ field: 'spec.weight', old: 1, new: 2 }] }],
        [{ impact: 'unknown' }],
        [{ impact: 'unknown' }],
      ]);
    });

    test("takes an Argo CD Application's values, and is not read where Helm fails", async () => {
      const app = application({ path: 'chart', helm: { valuesObject: { role: 'a', spec: { weight: 500 } } } });
      const box = repository(helm, { ...CHART, 'apps/karpenter.yaml': yaml(app) });
      expect((await box.json('validate', '.')).diagnostics).toMatchObject([
        { file: 'apps/karpenter.yaml', path: 'spec.weight' },
      ]);
      box.write({ 'chart/templates/needs.yaml': '{{ required "give a region" .Values.region }}' });
      expect((await box.json('validate', '.')).unread).toEqual([
        { file: 'chart/Chart.yaml', reason: expect.stringContaining('give a region') },
      ]);
    });
  });
}

describeWith(['kubectl'], 'a kustomization', () => {
  test('has its patch compared, at the line of the patch', async () => {
    expect((await repository('kubectl', {}, 'kustomize-patch').json('diff', 'old', 'new')).pools).toMatchObject([
      {
        name: 'otter',
        impact: 'all',
        causes: [{ old: '100h', new: '50h', file: 'new/stage/kustomization.yaml', line: 5 }],
      },
    ]);
  });

  test('is one cluster for each overlay, and its patch is no object', async () => {
    const overlay = 'resources: [../base]\npatches: [{path: patch.yaml}]\n';
    const patch = (role: string) => yaml({ ...CLASS, spec: { role } });
    const box = repository('kubectl', {
      'base/kustomization.yaml': 'resources: [all.yaml]',
      'base/all.yaml': yaml(POOL, CLASS),
      'dev/kustomization.yaml': overlay,
      'dev/patch.yaml': patch('dev'),
      'prod/kustomization.yaml': overlay,
      'prod/patch.yaml': patch('prod'),
    });
    expect(await box.json('validate', '.', '--strict')).toMatchObject({ exitCode: 0, diagnostics: [], unread: [] });
    await box.commit();
    box.write({ 'prod/patch.yaml': patch('other') });
    expect((await box.json('diff', '--against', 'HEAD', '.')).pools).toMatchObject([
      { source: 'dev', impact: 'none' },
      { source: 'prod', impact: 'all', causes: [{ file: 'prod/patch.yaml', line: 6 }] },
    ]);
    box.write({ 'base/all.yaml': yaml(CLASS) });
    expect((await box.json('diff', '--against', 'HEAD', 'dev')).pools).toMatchObject([
      { impact: 'deleted', causes: [{ file: 'HEAD:base/all.yaml', line: 4 }] },
    ]);
  });

  test('is not needed for --against to name what changed and was not read', async () => {
    const box = repository('kubectl', {
      'pools/web.yaml': yaml(POOL),
      'class.yaml': yaml(CLASS),
      'a/index.ts': PULUMI,
    });
    await box.commit();
    box.write({ '.git/info/exclude': 'built/\n', 'built/index.js': PULUMI });
    expect(await box.json('diff', '--against', 'HEAD')).toMatchObject({ changed: false, unread: [] });
    box.write({ 'class.yaml': yaml(nodeClass({ 'spec.role': 'b' })) });
    expect(await box.json('diff', '--against', 'HEAD', 'pools')).toMatchObject({
      pools: [{ impact: 'unknown' }],
      unread: [{ file: 'class.yaml' }],
    });
    box.write({ 'class.yaml': yaml(CLASS), 'a/index.ts': `${PULUMI}\n// more` });
    expect(await box.json('diff', '--against', 'HEAD', '.')).toMatchObject({
      pools: [{ impact: 'unknown' }],
      unread: [{ file: 'a/index.ts' }],
    });
  });
});
