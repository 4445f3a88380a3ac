import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse, parseAllDocuments } from 'yaml';
import { describeWith, sandbox, SHARED } from './rig/index.js';

/** The HCL examples of DND-IT's module, as printed. The first has no closing fence, and ends at the next heading. */
function example(index: number) {
  const text = readFileSync(join(SHARED, 'specs', 'module-config.md'), 'utf8');
  return [...text.matchAll(/^```hcl\n([^]*?)^(?:```$|## )/gm)][index]![1]!;
}

const withoutOmission = (text: string) => text.replace(/^.*redacted.*\n/m, '');

/** Each warning and error, with the text of the line that it points to. */
async function problems(files: Record<string, string>, flags: string[] = []) {
  const { stdout, exitCode } = await sandbox(files).karpctl(['validate', '--format', 'json', ...flags]);
  const all: { severity: string; code: string; file: string; line: number; fix: string }[] =
    JSON.parse(stdout).diagnostics;
  const found = all.filter(({ severity }) => severity !== 'note');
  expect(exitCode).toBe(found.some(({ severity }) => severity === 'error') ? 1 : 0);
  return found.map(({ code, file, line, fix }) => [code, files[file]?.split('\n')[line - 1]?.trim(), fix]);
}

async function rendered(files: Record<string, string>, flags: string[] = []) {
  const { stdout, exitCode } = await sandbox(files).karpctl(['render', '--stdout', ...flags]);
  expect(exitCode).toBe(0);
  const objects = parseAllDocuments(stdout).map((document) => document.toJS());
  return Object.fromEntries(objects.map(({ kind, metadata, spec }) => [`${kind}/${metadata.name}`, spec]));
}

const saying = (text: string) => expect.stringContaining(text);
const ONLY_T = [{ key: 'karpenter.k8s.aws/instance-category', operator: 'In', values: ['t'] }];

describeWith(['shared'], "the examples of DND-IT's module", () => {
  test('the first sets the controller to one replica, once mended', async () => {
    expect(await problems({ 'main.tf': example(0) })).toEqual([
      ['hcl-syntax', saying('module "'), saying('Add "}"')],
      ['hcl-syntax', saying('redacted'), saying('Delete it')],
      ['hcl-syntax', 'karpenter = {', saying('Add "}"')],
      ['hcl-syntax', 'replicas: 2', saying('"replicas: ..."')],
    ]);
    const box = sandbox({ 'main.tf': `${withoutOmission(example(0)).replace('replicas: 2', '"$&"')}  }\n}\n` });
    expect((await box.karpctl(['render'])).exitCode).toBe(0);
    expect(parse(readFileSync(box.path('karpctl.out', 'terraform', 'controller-values.yaml'), 'utf8')).replicas).toBe(
      1,
    );
  });

  test('the second layers a file, a heredoc and set entries, once mended', async () => {
    expect(await problems({ 'main.tf': example(1) })).toEqual([
      ['hcl-syntax', saying('redacted'), saying('Delete it')],
      ['hcl-syntax', saying('<<-EOT #'), saying('Move the comment')],
    ]);
    const files = {
      'main.tf': withoutOmission(example(1)).replace(/(<<-EOT) #.*/, '$1'),
      'karpenter-values.yaml': 'nodePools:\n  default:\n    limits: {cpu: 64}\n',
    };
    expect(await problems(files)).toEqual([
      ['node-role-changes', saying('module "'), saying('--set global.role=')],
      ['json-list-in-text', saying('value = "['), saying('{t}')],
    ]);
    const pool = (await rendered(files))['NodePool/default'];
    expect([pool.template.spec.requirements, pool.limits.cpu]).toEqual([ONLY_T, 64]);
  });

  test('the third gives a custom pool and class, once its references are given', async () => {
    const files = { 'main.tf': example(2) };
    const flags = [
      '--var',
      'module.k8s_platform.karpenter.node_iam_role_name=node',
      '--var',
      'module.k8s_platform.eks.cluster_name=demo',
    ];
    expect((await problems(files)).at(-1)).toEqual([
      'hcl-missing-value',
      saying('role: ${'),
      expect.stringMatching(/--var \S+node_iam_role_name=[^]*--var \S+cluster_name=/),
    ]);
    expect((await problems(files, flags)).map(([code, line]) => [code, line])).toEqual([
      ['chart-version-pinned', saying('"0.3.1"')],
      ['differs-from-dnd-it', 'custom:'],
      ['limits-resources', 'resources:'],
      ['provider-ref', 'providerRef:'],
      ['differs-from-dnd-it', 'custom:'],
      ['ami-family-case', 'amiFamily: al2023'],
      // A t3.nano has addresses for 4 pods.
      ['max-pods-exceeds-addresses', 'maxPods: 10'],
    ]);
    const specs = await rendered(files, flags);
    expect(Object.keys(specs)).toEqual(['EC2NodeClass/custom', 'NodePool/custom']);
    expect(specs).toMatchObject({
      'EC2NodeClass/custom': {
        amiFamily: 'AL2023',
        role: 'node',
        kubelet: { maxPods: 10 },
        subnetSelectorTerms: [{ tags: { 'karpenter.sh/discovery': 'demo' } }],
      },
      'NodePool/custom': {
        limits: { cpu: 100, memory: '10Gi' },
        template: { spec: { nodeClassRef: { name: 'custom' }, requirements: ONLY_T, taints: [{ value: 'spot' }] } },
      },
    });
  });
});
