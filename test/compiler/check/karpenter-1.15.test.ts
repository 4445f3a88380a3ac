import { describe, expect, test } from 'vitest';
import { karpctl, project } from '../../support/cli.js';
import { filesIn, rendered } from '../../support/render.js';
import { brief, entries, validate } from './support.js';

const MANIFESTS = `apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: web}
spec:
  template:
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: main}
      requirements: []
  disruption:
    budgets:
      - nodes: 10%
      - {nodes: "1", reasons: [Unhealthy]}
---
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata: {name: main}
spec:
  role: node
  amiSelectorTerms: [{alias: al2023@v20250101}]
  subnetSelectorTerms: [{tags: {karpenter.sh/discovery: demo}}]
  securityGroupSelectorTerms: [{tags: {karpenter.sh/discovery: demo}}]
  enclaveOptions: {enabled: true}
  kubelet:
    maxPods: min(110, vcpus * 8)
    podPidsLimit: 4294967296
    memoryThrottlingFactor: 0.8
`;

const AL2023 = 'amiFamily: AL2023\namiSelectorTerms: [{alias: al2023@v20250101}]\nblockDeviceMappings: []';

function config(version: string, parts: Parameters<typeof entries>[0], controller = '{}', more = '') {
  return {
    'karpctl.yaml': `name: demo\nkarpenter:\n  version: "${version}"\n  values:\n    - ${controller}\n  karpenter_resources: {values: [values.yaml]}\n`,
    'values.yaml': entries(parts) + more,
  };
}

const found = async (...given: Parameters<typeof config>) => brief(await validate(config(...given)));

describe('manifests with every new field of 1.15', () => {
  const run = (...flags: string[]) => validate({ 'm.yaml': MANIFESTS }, 'm.yaml', ...flags);
  const EXPRESSION = 'note unevaluated-kubelet-expression @ maxPods: min(110, vcpus * 8)';

  test('pass for 1.15', async () => {
    expect(brief(await run('--karpenter-version', '1.15.3'))).toEqual([EXPRESSION]);
  });

  test('pass with no version, and a note says which was assumed', async () => {
    expect(brief(await run())).toEqual([expect.stringMatching(/^note assumed-karpenter-version/), EXPRESSION]);
  });

  test('get for 1.14 an error at each, which names the version that it needs', async () => {
    const errors = await run('--karpenter-version', '1.14');
    expect(brief(errors)).toEqual([
      'error missing-field @ disruption:',
      'error needs-newer-karpenter @ - {nodes: "1", reasons: [Unhealthy]}',
      'error needs-newer-karpenter @ enclaveOptions: {enabled: true}',
      'error needs-newer-karpenter @ maxPods: min(110, vcpus * 8)',
      'error needs-newer-karpenter @ podPidsLimit: 4294967296',
      'error needs-newer-karpenter @ memoryThrottlingFactor: 0.8',
    ]);
    for (const { message } of errors) expect(message).toContain('Karpenter 1.15');
  });

  test('are imported into a config that names 1.15, and renders them unchanged', async () => {
    const folder = project({ 'm.yaml': MANIFESTS.replace('min(110, vcpus * 8)', '12') });
    const { exitCode, stderr } = await karpctl(folder, ['import', 'm.yaml', '-o', 'new']);
    expect(exitCode, stderr).toBe(0);
    expect(filesIn(folder)['new/karpctl.yaml']).toContain('version: "1.15.3"');
    const diff = await karpctl(folder, ['diff', 'm.yaml', 'new', '--format', 'json']);
    expect(JSON.parse(diff.stdout).pools).toMatchObject([{ name: 'web', impact: 'none' }]);
  });
});

describe('the version', () => {
  test('of a config that names none stays 1.14, with a note', async () => {
    const folder = project({ 'karpctl.yaml': 'name: demo\n' });
    const { stdout } = await karpctl(folder, ['validate']);
    expect(stdout).toContain('unstated-karpenter-version');
    expect(stdout).toContain('for Karpenter 1.14.1');
  });

  test('that init writes is 1.15', async () => {
    const folder = project({});
    await karpctl(folder, ['init', '--name', 'demo']);
    expect(filesIn(folder)['karpctl.yaml']).toContain('version: 1.15.3');
  });
});

describe('kubelet', () => {
  test('has a misspelt field caught, at any depth', async () => {
    const nodeClass = `${AL2023}\nkubelet:\n  serialiseImagePulls: false\n  logging: {formt: json}`;
    const errors = await validate(config('1.15', { nodeClass }));
    expect(errors.map(({ code, fix }) => `${code} ${fix}`)).toEqual([
      'unknown-field Did you mean "serializeImagePulls"?',
      'unknown-field Did you mean "format"?',
    ]);
  });

  test('on Bottlerocket takes only what Karpenter maps, which 1.14 does not check', async () => {
    const nodeClass = 'kubelet:\n  podsPerCore: 4\n  clusterDNS: [10.0.0.10, 10.0.0.11]';
    expect(await found('1.14', { nodeClass })).toEqual([]);
    expect(await found('1.15', { nodeClass: `${nodeClass}\n  podPidsLimit: 4096` })).toEqual([
      'error unsupported-kubelet-field @ podsPerCore: 4',
      'error unsupported-kubelet-field @ clusterDNS: [10.0.0.10, 10.0.0.11]',
      'error unsupported-kubelet-field @ podPidsLimit: 4096',
    ]);
    expect(await found('1.15', { nodeClass: `${AL2023}\n${nodeClass}` })).toEqual([]);
  });

  const GATE = '{settings: {awsFeatureGates: {nodeClassCEL: true}}}';
  const BY_VARIABLE = '{controller: {env: [{name: AWS_FEATURE_GATES, value: "DRAEFA=false,NodeClassCEL=true"}]}}';

  test.each([
    ['maxPods: vcpus * 8', '{}', 'error', /feature gate/],
    ['maxPods: vcpus * 8', GATE, 'note', /does not work out/],
    ['maxPods: vcpus * 8', BY_VARIABLE, 'note', /does not work out/],
    [`maxPods: 'instance_type.startsWith("m5") ? 1.5e1 : double(max(0x10, max_pods))'`, GATE, 'note', /work out/],
    ['maxPods: vcpu * 8', GATE, 'error', /no variable "vcpu"/],
    ['maxPods: "110"', '{}', 'error', /maxPods is a text/],
    ['kubeReserved: {memory: 1GB}', GATE, 'error', /not a quantity/],
    ['kubeReserved: {memory: 10%}', GATE, 'error', /not a quantity/],
    ['kubeReserved: {memory: 1.5 Gi}', '{}', 'error', /not a quantity/],
  ])('with %s under %s is an %s', async (line, controller, severity, message) => {
    expect(await validate(config('1.15', { nodeClass: `kubelet:\n  ${line}` }, controller))).toMatchObject([
      { severity, at: line, message: expect.stringMatching(message) },
    ]);
  });

  test.each(['instances', 'simulate'])('with an expression has %s say that its figures ignore it', async (command) => {
    const files = config('1.15', { nodeClass: 'kubelet: {maxPods: vcpus * 8}' }, GATE);
    const pod = 'apiVersion: v1\nkind: Pod\nmetadata: {name: p}\nspec: {containers: [{name: c, image: i}]}';
    const { stderr } = await karpctl(project({ ...files, 'pod.yaml': pod }), [
      command,
      ...(command === 'simulate' ? ['pod.yaml'] : []),
    ]);
    expect(stderr).toContain('unevaluated-kubelet-expression');
  });

  const SETTING = `instanceTypeSettings:
  fast:
    selectors: [{key: karpenter.k8s.aws/instance-family, values: [m6i]}]
    kubeletConfiguration:
      logging: {verbosity: 4}
`;

  test('gets any field from an instance type setting', async () => {
    const objects = await rendered(config('1.15', { nodeClass: AL2023 }, '{}', SETTING));
    const kubelets = Object.values(objects).flatMap(({ spec }) => spec.kubelet ?? []);
    expect(kubelets).toEqual([{ logging: { verbosity: 4 } }]);
    expect(await found('1.14', { nodeClass: AL2023 }, '{}', SETTING)).toContain(
      'error needs-newer-karpenter @ logging: {verbosity: 4}',
    );
  });
});

test('Nitro Enclaves rule out the types that lack them', async () => {
  const pool = 'requirements: [{key: node.kubernetes.io/instance-type, operator: In, values: [m5.large, m5.xlarge]}]';
  const folder = project(config('1.15', { pool, nodeClass: 'enclaveOptions: {enabled: true}' }));
  const { stdout } = await karpctl(folder, ['instances', '--format', 'json']);
  expect(new Set(stdout.match(/m5\.\w+(?=")/g))).toEqual(new Set(['m5.xlarge']));
});

test('a budget must cover Unhealthy only where repair keeps to budgets', async () => {
  const pool = 'disruption: {budgets: [{nodes: "1", reasons: [Drifted, Empty, Underutilized]}]}';
  const repair = (more = '') => `{settings: {featureGates: {nodeRepair: true}${more}}}`;
  expect(await validate(config('1.15', { pool }, repair()))).toMatchObject([
    { code: 'budget-gap', message: expect.stringContaining('Unhealthy at all times') },
  ]);
  expect(await found('1.15', { pool })).toEqual([]);
  expect(await found('1.14', { pool }, repair())).toEqual([]);
  expect(await found('1.15', { pool }, repair(', legacyNodeRepair: true'))).toEqual([]);
});

test.each([
  ['{enableDRA: true, ignoreDRARequests: false}', ['conflicting-controller-values']],
  ['{legacyNodeRepair: true, featureGates: {terminateFirstRepair: true}}', ['conflicting-controller-values']],
  ['{enableDRA: false, awsFeatureGates: {draEFA: true}, securityGroupRefreshInterval: 2m}', []],
])("the controller's settings %s give %j", async (settings, codes) => {
  expect((await validate(config('1.15', {}, `{settings: ${settings}}`))).map(({ code }) => code)).toEqual(codes);
});

test.each([
  ['"4"', '{settings: {enableDRA: true}}', 0],
  ['disabled', '{}', 0],
  ['memory', '{}', 1],
  ['"0"', '{settings: {enableDRA: true}}', 1],
])('sharing GPUs as %s under %s gives %i errors', async (mode, controller, errors) => {
  const nodeClass = `metadata: {annotations: {karpenter.k8s.aws/nvidia-consumable-capacity: ${mode}}}`;
  const codes = (await validate(config('1.15', { nodeClass }, controller))).map(({ code }) => code);
  expect(codes).toEqual(Array(errors).fill('invalid-gpu-sharing'));
});

describe('a version newer than karpctl knows', () => {
  const NEWER = 'warning newer-karpenter-version @ version: "1.99"';

  test('gets a warning for an unknown field of a manifest, and still an error for a missing one', async () => {
    const run = (text: string) => validate({ 'm.yaml': text }, 'm.yaml', '--karpenter-version', '1.99');
    const severities = async (text: string) =>
      (await run(text)).filter(({ code }) => code.endsWith('-field')).map(({ severity }) => severity);
    expect(await severities(`${MANIFESTS}  hibernation: true\n`)).toEqual(['warning']);
    expect(await severities(MANIFESTS.replace('requirements', 'requirement'))).toEqual(['error', 'warning']);
  });

  test('has unknown fields of the values passed on to the objects and the chart', async () => {
    const files = config('1.99', {
      pool: 'spec: {warmNodes: 2}',
      nodeClass: 'hibernation: true\nmetadataOptions: {tags: x}',
    });
    expect(brief(await validate(files))).toEqual([
      NEWER,
      'warning unknown-field @ spec: {warmNodes: 2}',
      'warning unknown-field @ hibernation: true',
      'warning unknown-field @ metadataOptions: {tags: x}',
    ]);
    expect(await rendered(files)).toMatchObject({
      'NodePool/default': { spec: { warmNodes: 2 } },
      'EC2NodeClass/default': { spec: { hibernation: true, metadataOptions: { tags: 'x' } } },
    });
  });

  test('still gets an error for a key that could not reach its object', async () => {
    expect(await found('1.99', { pool: 'warmNodes: 2', nodeClass: 'enabeld: false' })).toEqual([
      NEWER,
      'error unknown-field @ warmNodes: 2',
      'error unknown-field @ enabeld: false',
    ]);
  });
});
