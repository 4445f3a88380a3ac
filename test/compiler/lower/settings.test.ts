import fc from 'fast-check';
import { parse as parseToml } from 'smol-toml';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { karpctl, project } from '../../support/cli.js';
import { filesIn, findings, rendered, withValues } from '../../support/render.js';

const FAMILY = 'karpenter.k8s.aws/instance-family';
const TYPE = 'node.kubernetes.io/instance-type';
const families = (...values: string[]) => [{ key: FAMILY, values }];
const types = (...values: string[]) => [{ key: TYPE, values }];
const ALL = types('*');

/** The pool is on line 1, the class on line 2, and the settings follow from line 4, one a line. */
function config(settings: Record<string, object>, pool: object = {}, nodeClass: object = {}) {
  const requirements = [{ key: FAMILY, operator: 'In', values: ['c5', 'c5n', 'm5'] }];
  const lines = [
    `nodePools: {default: ${JSON.stringify({ requirements, ...pool })}}`,
    `ec2NodeClasses: {default: ${JSON.stringify(nodeClass)}}`,
    'instanceTypeSettings:',
    ...Object.entries(settings).map(([name, setting]) => `  ${name}: ${JSON.stringify(setting)}`),
  ];
  return withValues(lines.join('\n'));
}

const others = (files: Record<string, string>) => findings(files, '--ignore', 'pool-split');
const withArguments = (...extraArguments: string[]) => ({
  a: { selectors: ALL, kubeletConfiguration: { extraArguments } },
});

describe('splitting', () => {
  it('gives a variant its own class and a label, and only narrows the original', async () => {
    const before = await rendered(config({}));
    const objects = await rendered(config({ small: { selectors: families('c5n', 'r5'), maxPods: 20 } }));
    expect(Object.keys(objects)).toEqual([
      'EC2NodeClass/default',
      'EC2NodeClass/default-c5n',
      'NodePool/default',
      'NodePool/default-c5n',
    ]);
    expect(objects['EC2NodeClass/default']).toEqual(before['EC2NodeClass/default']);
    expect(objects['EC2NodeClass/default-c5n'].spec.kubelet).toEqual({ maxPods: 20 });
    expect(objects['NodePool/default-c5n'].spec.template).toMatchObject({
      metadata: { labels: { 'karpctl/origin-pool': 'default' } },
      spec: { nodeClassRef: { name: 'default-c5n' } },
    });
    before['NodePool/default'].spec.template.spec.requirements.push({
      key: FAMILY,
      operator: 'NotIn',
      values: ['c5n'],
    });
    expect(objects['NodePool/default']).toEqual(before['NodePool/default']);
  });

  it("splits nothing for a wildcard, which beats the class's own kubelet key by key", async () => {
    const kubelet = { maxPods: 5, kubeReserved: { cpu: '1', memory: '1Gi' } };
    const setting = { selectors: ALL, maxPods: 8, kubeletConfiguration: { kubeReserved: { cpu: '100m' } } };
    const objects = await rendered(config({ setting }, {}, { kubelet }));
    expect(Object.keys(objects)).toHaveLength(2);
    expect(objects['EC2NodeClass/default'].spec.kubelet).toEqual({
      maxPods: 8,
      kubeReserved: { cpu: '100m', memory: '1Gi' },
    });
  });

  it('makes a variant for a family that is newer than the table', async () => {
    const pool = { requirements: [{ key: 'karpenter.k8s.aws/instance-category', operator: 'In', values: ['m'] }] };
    const objects = await rendered(config({ a: { selectors: families('m11i', 'c11i'), maxPods: 8 } }, pool));
    expect(Object.keys(objects).filter((id) => id.startsWith('NodePool'))).toEqual([
      'NodePool/default',
      'NodePool/default-m11i',
    ]);
  });

  it('returns the types of a retired setting, and keeps its variant with no room', async () => {
    const setting = { selectors: families('c5n'), maxPods: 20 };
    const [none, live, retired] = [
      await rendered(config({})),
      await rendered(config({ setting })),
      await rendered(config({ setting: { ...setting, retire: true } })),
    ];
    expect(retired['NodePool/default']).toEqual(none['NodePool/default']);
    expect(retired['EC2NodeClass/default-c5n']).toEqual(live['EC2NodeClass/default-c5n']);
    expect(retired['NodePool/default-c5n'].spec).toMatchObject({
      limits: { cpu: '0' },
      template: { metadata: { annotations: { 'karpctl/retired': 'true' } } },
    });
  });

  it('keeps the variant of a retired setting that has lost its fields', async () => {
    expect(await rendered(config({ a: { selectors: families('c5n'), retire: true } }))).toHaveProperty([
      'NodePool/default-c5n',
    ]);
  });

  it('shows in diff as nodes replaced, and a vanished variant as a deleted pool', async () => {
    const [without, withOne] = [
      project(config({})),
      project(config({ a: { selectors: families('c5n'), maxPods: 20 } })),
    ];
    const impacts = async (...sides: string[]) =>
      JSON.parse((await karpctl(without, ['diff', ...sides, '--format', 'json'])).stdout).pools.map(
        ({ name, impact }: Record<string, string>) => `${name} ${impact}`,
      );
    expect(await impacts(without, withOne)).toEqual(['default some', 'default-c5n created']);
    expect(await impacts(withOne, without)).toEqual(['default none', 'default-c5n deleted']);
  });

  const c5n = { selectors: families('c5n'), maxPods: 8 };

  // Karpenter's OrderByWeight puts the later name first.
  it('says that the variants launch first, as they do', async () => {
    const folder = project(config({ c5n }));
    const args = ['simulate', '--set', 'workloads.web.image=app', '--format', 'json'];
    const { stdout, stderr } = await karpctl(folder, args);
    expect(JSON.parse(stdout).nodes).toMatchObject([{ nodePool: 'default-c5n' }]);
    expect(stderr).toContain('tries the variants first');
  });

  it.each([
    ['a static pool', config({ c5n }, { replicas: 2, limits: null }), ['error cannot-split values.yaml:1']],
    [
      'a static pool under a wildcard',
      config({ a: { selectors: ALL, maxPods: 8 } }, { replicas: 2, limits: null }),
      [],
    ],
    [
      'a fraction of a byte',
      config({ a: { selectors: ALL, vmReservedMemory: '0.075' } }),
      ['error invalid-value values.yaml:4'],
    ],
    ['a tie', config({ c5n, z: { selectors: ALL, maxPods: 9 } }), ['warning settings-tie values.yaml:5']],
    ['equal weights that never meet', config({ c5n, z: { selectors: families('m5'), maxPods: 9 } }), []],
    [
      'a misspelt family',
      config({ a: { ...c5n, selectors: families('c5nn') } }),
      ['warning setting-unknown-type values.yaml:4'],
    ],
    [
      'another label',
      config({ a: { selectors: [{ key: 'kubernetes.io/arch', values: ['arm64'] }] } }),
      ['error invalid-value values.yaml:4'],
    ],
    [
      'another runtime',
      config({ a: { selectors: ALL, kubeletConfiguration: { containerRuntime: 'dockerd' } } }),
      ['error invalid-value values.yaml:4'],
    ],
    [
      'a soft threshold without its grace period',
      config(withArguments('--eviction-soft=memory.available<1Gi')),
      [expect.stringMatching(/^error .* values.yaml:4$/)],
    ],
    [
      'minValues',
      config({ c5n }, { requirements: [{ key: FAMILY, operator: 'Exists', minValues: 2 }] }),
      ['warning split-misses-min-values values.yaml:1'],
    ],
    [
      'minValues that each part meets',
      config({ c5n }, { requirements: [{ key: TYPE, operator: 'Exists', minValues: 2 }] }),
      [],
    ],
  ])('judges %s', async (_, files, expected) => {
    expect(await others(files)).toEqual(expected);
  });

  it('refuses a variant whose name is taken', async () => {
    const nodeClassRef = { group: 'karpenter.k8s.aws', kind: 'EC2NodeClass', name: 'default' };
    const taken = JSON.stringify({ nodeClassRef, requirements: [{ key: FAMILY, operator: 'In', values: ['m5'] }] });
    expect(await findings(config({ c5n }), '--set-json', `nodePools.default-c5n=${taken}`)).toEqual([
      'warning pool-split values.yaml:1',
      'error cannot-split values.yaml:4',
    ]);
  });

  it('puts every allowed type in exactly one pool, with the settings of a naive evaluation', async () => {
    const folder = project();
    const all: Record<string, string>[] = JSON.parse(
      (await karpctl(folder, ['instances', '--all', '--format', 'json'])).stdout,
    ).instances.map(({ labels }: { labels: object }) => labels);
    // Types that AWS has yet to add must stay in exactly one pool too.
    const future = ['c5.900xlarge', 'zz9.large'].map((name) => ({ [TYPE]: name, [FAMILY]: name.split('.')[0] }));
    const FAMILIES = ['c5', 'c5n', 'm5', 'r6g', 't3'];
    const TYPES = ['c5.large', 'c5.xlarge', 'c5n.large', 'm5.4xlarge', 'r6g.large', 'i3.large'];
    const some = (values: string[]) => fc.subarray(values, { minLength: 1 });
    const operator = fc.constantFrom('In', 'NotIn');
    const requirement = fc.oneof(
      fc.record({ key: fc.constant(FAMILY), operator, values: some(FAMILIES) }),
      fc.record({ key: fc.constant(TYPE), operator, values: some(TYPES) }),
      fc.record({ key: fc.constant('karpenter.k8s.aws/instance-cpu'), operator, values: some(['2', '4', '16']) }),
    );
    const selector = fc.oneof(
      fc.record({ key: fc.constant(FAMILY), values: fc.oneof(some(FAMILIES), some([...FAMILIES, '*'])) }),
      fc.record({ key: fc.constant(TYPE), values: fc.oneof(some(TYPES), some([...TYPES, '*'])) }),
    );
    const amount = fc.integer({ min: 1, max: 4 });
    const setting = fc.record(
      {
        selectors: fc.array(selector, { minLength: 1, maxLength: 2 }),
        weight: amount,
        maxPods: amount,
        kubeletConfiguration: fc.record({ podsPerCore: amount }),
        retire: fc.boolean(),
      },
      { requiredKeys: ['selectors'] },
    );
    type Requirement = { key: string; operator?: string; values: string[] };
    const passes = (labels: Record<string, string>) => (each: Requirement) =>
      each.values.includes('*') || each.values.includes(labels[each.key]) === (each.operator !== 'NotIn');

    await fc.assert(
      fc.asyncProperty(
        fc.array(requirement, { maxLength: 2 }),
        fc.array(setting, { maxLength: 4 }),
        async (requirements, settings) => {
          const named = Object.fromEntries(settings.map((each, index) => [`s${index}`, each]));
          const files = config(named, { requirements }, { kubelet: { maxPods: 7 } });
          const objects = await rendered(files, '--ignore', 'no-instance-types');
          const pools = Object.values(objects).filter(
            ({ kind, spec }) => kind === 'NodePool' && spec.limits.cpu !== '0',
          );
          const ranked = settings.filter(({ retire }) => !retire).sort((a, b) => (b.weight ?? 0) - (a.weight ?? 0));
          const actual = [...all, ...future].map((labels) =>
            pools
              .filter(({ spec }) => spec.template.spec.requirements.every(passes(labels)))
              .map(({ spec }) => objects[`EC2NodeClass/${spec.template.spec.nodeClassRef.name}`].spec.kubelet),
          );
          const naive = all.map((labels) => {
            const matching = ranked.filter(({ selectors }) => selectors.every(passes(labels)));
            const maxPods = matching.find((each) => each.maxPods)?.maxPods ?? 7;
            const podsPerCore = matching.find((each) => each.kubeletConfiguration)?.kubeletConfiguration?.podsPerCore;
            return requirements.every(passes(labels)) ? [{ maxPods, podsPerCore }] : [];
          });
          expect(actual.slice(0, all.length)).toEqual(naive);
          expect(actual.slice(all.length).map(({ length }) => length)).toEqual(
            future.map((labels) => Number(requirements.every(passes(labels)))),
          );
        },
      ),
      { seed: 6, numRuns: 100 },
    );
  });
});

describe('extraArguments', () => {
  const classOf = async (files: Record<string, string>) => (await rendered(files))['EC2NodeClass/default'].spec;
  const family = (alias: string, userData?: string) => ({
    amiFamily: null,
    blockDeviceMappings: null,
    amiSelectorTerms: [{ alias }],
    userData,
  });

  it('go to spec.kubelet where it has a field, without shell quotes', async () => {
    const flags = [
      "--system-reserved=cpu=100m,pid='50'",
      '--eviction-hard="nodefs.available<10%"',
      '--max-pods',
      '9',
      '--cpu-cfs-quota=false --cluster-dns=10.0.0.2',
    ];
    const spec = await classOf(config(withArguments(...flags)));
    expect(spec).not.toHaveProperty('userData');
    expect(spec.kubelet).toEqual({
      systemReserved: { cpu: '100m', pid: '50' },
      evictionHard: { 'nodefs.available': '10%' },
      maxPods: 9,
      cpuCFSQuota: false,
      clusterDNS: ['10.0.0.2'],
    });
  });

  it("become Bottlerocket's settings, merged with the user's", async () => {
    const userData =
      '[settings.kubernetes]\nkube-api-qps = 1\nevent-qps = 2\n[settings.host-containers.admin]\nenabled = true\n';
    const spec = await classOf(config(withArguments('--kube-api-qps=50', '--pod-max-pids=1024'), {}, { userData }));
    expect(parseToml(spec.userData)).toEqual({
      settings: {
        kubernetes: { 'kube-api-qps': 50, 'event-qps': 2, 'pod-pids-limit': 1024 },
        'host-containers': { admin: { enabled: true } },
      },
    });
  });

  it('become a NodeConfig on AL2023', async () => {
    const spec = await classOf(config(withArguments('--v', '4', '--fail-swap-on'), {}, family('al2023@v20240807')));
    expect(parse(spec.userData)).toEqual({
      apiVersion: 'node.eks.aws/v1alpha1',
      kind: 'NodeConfig',
      spec: { kubelet: { flags: ['--fail-swap-on=true', '--v=4'] } },
    });
  });

  it.each([
    [
      'a flag that Bottlerocket has no setting for',
      config(withArguments('--fail-swap-on')),
      'unsupported-kubelet-argument',
    ],
    [
      'a flag on a Custom image',
      config(
        withArguments('--v=2'),
        {},
        { amiFamily: 'Custom', amiSelectorTerms: [{ id: 'ami-0a' }], userData: '#!/bin/sh\n' },
      ),
      'unsupported-kubelet-argument',
    ],
    ['a word that is no flag', config(withArguments('max-pods=9')), 'invalid-kubelet-argument'],
    ['a value of the wrong form', config(withArguments('--max-pods=many')), 'invalid-kubelet-argument'],
    ['an open quote', config(withArguments("--v='2")), 'invalid-kubelet-argument'],
    ['a value that a shell would expand', config(withArguments('--root-dir=$HOME')), 'invalid-kubelet-argument'],
    ['two values', config(withArguments('--max-pods=8', '--max-pods=9')), 'invalid-kubelet-argument'],
    ['labels', config(withArguments('--node-labels=a=b')), 'invalid-kubelet-argument'],
  ])('refuse %s', async (_, files, code) => {
    expect(await others(files)).toEqual([`error ${code} values.yaml:4`]);
  });

  it("keep a class's sensitive user data out of the output", async () => {
    const files = config({
      a: { selectors: families('c5n'), kubeletConfiguration: { extraArguments: ['--event-qps=5'] } },
    });
    const secret = { name: 'ec2NodeClasses.default.userData', value: 'settings.motd = "hunter2"' };
    const karpenter = { karpenter_resources: { values: ['values.yaml'], set_sensitive: [secret] } };
    const folder = project({ ...files, 'karpctl.yaml': JSON.stringify({ name: 'demo', karpenter }) });
    expect((await karpctl(folder, ['render'])).exitCode).toBe(0);
    const { 'karpctl.yaml': own, ...written } = filesIn(folder);
    expect(JSON.stringify(written)).not.toContain('hunter2');
    expect(parse(written['karpctl.out/chart/values.yaml']).ec2NodeClasses['default-c5n'].userData).toBe(
      '(sensitive value)',
    );
  });
});

describe('vmReservedMemory', () => {
  const pool = { requirements: [{ key: TYPE, operator: 'In', values: ['c5.large', 'm5.large'] }] };
  const overheadOf = async (files: Record<string, string>) => {
    const folder = project(files);
    await karpctl(folder, ['render']);
    return /vmMemoryOverheadPercent\W+([\d.]+)/.exec(Object.values(filesIn(folder)).join(''))?.[1];
  };

  it.each([
    ['a percentage for every type', { a: { selectors: ALL, vmReservedMemory: '0.75%' } }, '0.0075', []],
    // c5.large has 4 GiB, and m5.large 8.
    ['bytes, on the smallest type', { a: { selectors: ALL, vmReservedMemory: '512Mi' } }, '0.125', []],
    [
      'the default for types with no setting',
      { a: { selectors: families('c5'), vmReservedMemory: '1%' } },
      '0.075',
      [4],
    ],
    [
      'the largest of several',
      {
        a: { selectors: families('c5'), vmReservedMemory: '10%' },
        b: { selectors: families('m5'), vmReservedMemory: '2%' },
      },
      '0.1',
      [5],
    ],
    [
      'nothing for a type that no pool launches',
      { a: { selectors: families('r5'), vmReservedMemory: '20%' } },
      undefined,
      [],
    ],
  ])('takes %s', async (_, settings, figure, lines) => {
    expect(await overheadOf(config(settings, pool))).toBe(figure);
    expect(await findings(config(settings, pool))).toEqual(
      lines.map((line) => `warning vm-overhead-is-global values.yaml:${line}`),
    );
  });
});

describe('diff', () => {
  it.each([
    ['the derived overhead', config({ a: { selectors: ALL, vmReservedMemory: '20%' } })],
    ['the region', { ...config({}), 'karpctl.yaml': `${config({})['karpctl.yaml']}region: us-east-1\n` }],
  ])('finds a change of %s', async (_, files) => {
    const before = project({ ...config({}), 'karpctl.yaml': `${config({})['karpctl.yaml']}region: eu-west-1\n` });
    expect((await karpctl(before, ['diff', '.', project(files), '--detailed-exitcode'])).exitCode).toBe(2);
  });
});

describe('instances', () => {
  it("shows each type's variant, the settings that won and the result", async () => {
    const folder = project(
      config({ all: { selectors: ALL, maxPods: 9 }, small: { selectors: types('c5.large'), weight: 1, maxPods: 4 } }),
    );
    const { instances } = JSON.parse(
      (await karpctl(folder, ['instances', '--pool', 'default', '--format', 'json'])).stdout,
    );
    const find = (name: string) => instances.filter((each: { name: string }) => each.name === name);
    expect(find('c5.large')).toMatchObject([
      { variant: 'default-c5.large', settings: { maxPods: 'small' }, allocatable: { pods: '4' } },
    ]);
    expect(find('m5.large')).toMatchObject([
      { variant: 'default', settings: { maxPods: 'all' }, allocatable: { pods: '9' } },
    ]);
  });
});
