import { existsSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { chartFiles } from '../../src/compiler/emit/chart.js';
import { karpctl } from '../support/cli.js';
import { exampleNames, EXAMPLES, filesIn, objectsIn } from '../support/render.js';
import { describeWith, sandbox, startCluster } from './rig/index.js';

const HELMS = ['helm3', 'helm4'] as const;
const RELEASES = { chart: 'karpenter-resources', workloads: 'karpenter-workloads', provisioner: 'karpctl-provisioner' };
const SHIPPED = Object.fromEntries(chartFiles().map(({ path, text }) => [`chart/${path}`, text]));
const ON = {
  global: { role: 'nodes', eksDiscovery: { enabled: true, clusterName: 'demo' } },
  nodePools: { default: { enabled: true } },
  ec2NodeClasses: { default: { enabled: true } },
};

type Box = ReturnType<typeof sandbox>;

/** Checks that both Helms render the output's charts to its manifests, and returns those. */
async function sameAsHelm(box: Box, out: string) {
  const manifests = objectsIn(Object.values(filesIn(box.path(out, 'manifests'))).join(''));
  const charts = Object.entries(RELEASES).filter(([folder]) => existsSync(box.path(out, folder)));
  for (const helm of HELMS) {
    let text = '';
    for (const [folder, release] of charts) {
      text += `${(await box.run(helm, ['template', release, join(out, folder), '--namespace', 'kube-system'])).stdout}\n`;
    }
    expect(objectsIn(text), helm).toEqual(manifests);
  }
  return { manifests, charts: charts.map(([folder]) => join(out, folder)) };
}

describeWith(['helm', 'cluster', 'crds'], 'the examples', () => {
  it('pass helm lint, are what Helm renders, and are accepted by the API server', async () => {
    const cluster = await startCluster({ mutatingPolicies: true });
    const box = sandbox();
    for (const name of exampleNames()) {
      const { exitCode, stderr } = await box.karpctl(['render', join(EXAMPLES, name), '-o', name]);
      expect(exitCode, stderr).toBe(0);
      const { manifests, charts } = await sameAsHelm(box, name);
      for (const helm of HELMS) await box.run(helm, ['lint', '--strict', ...charts]);
      // Spread policies need engines that this server lacks, and have tests of their own.
      for (const object of Object.values(manifests).filter(({ apiVersion }) => !/kyverno|admission/.test(apiVersion))) {
        const { status, body } = await cluster.dryRun(object);
        expect(status, `${name}: ${body.message}`).toBe(201);
      }
    }
  });
});

describeWith(['helm', 'cluster', 'crds'], 'the chart for a later Karpenter', () => {
  it.each([
    ['1.15', {}],
    ['1.99', { laterField: [1] }],
  ])('renders the open kubelet of %s as karpctl does', async (version, more) => {
    const kubelet = {
      maxPods: 'min(110, vcpus * 8)',
      podPidsLimit: 2 ** 40,
      memoryThrottlingFactor: 0.8,
      serializeImagePulls: false,
      tlsCurvePreferences: [29, 23],
      reservedMemory: [{ numaNode: 0, limits: { memory: '1Gi' } }],
      ...more,
    };
    const image = { amiFamily: 'AL2023', amiSelectorTerms: [{ alias: 'al2023@v20250101' }] };
    const values = [{ ec2NodeClasses: { default: { ...image, enclaveOptions: { enabled: false }, kubelet } } }];
    const gate = { settings: { awsFeatureGates: { nodeClassCEL: true } } };
    const karpenter = { version, values: [gate], karpenter_resources: { values } };
    const box = sandbox({ 'karpctl.json': JSON.stringify({ name: 'demo', karpenter }) });
    const { exitCode, stderr } = await box.karpctl(['render', '-o', 'out']);
    expect(exitCode, stderr).toBe(0);
    const nodeClass = (await sameAsHelm(box, 'out')).manifests['EC2NodeClass/default'];
    const { body } = await (await startCluster({ crds: '1.15.3' })).dryRun(nodeClass);
    expect([body.spec.kubelet, body.spec.enclaveOptions]).toEqual([kubelet, { enabled: false }]);
  });
});

describeWith(['helm'], 'the chart', () => {
  it.each([
    'a="${x}" # %{x} {{ .Values }} \\n \\\\ <no value>\nEOF\n',
    'a\r\nb\r\n',
    'no final newline',
    'many newlines\n\n\n',
    '  indented\n---\n\ttab \n',
    'é e\u0301 😀 \u0085 \u2028 \u007f \u001b \ufeff',
    'trailing space ',
  ])('keeps %j byte for byte', async (text) => {
    const nodeClass = {
      role: 'n',
      amiFamily: 'Custom',
      amiSelectorTerms: [{ id: 'ami-0a' }],
      userData: text,
      tags: { a: '012345678901' },
    };
    const values = [{ ec2NodeClasses: { default: nodeClass }, nodePools: { default: { annotations: { a: text } } } }];
    const json = JSON.stringify({ name: 'demo', karpenter: { karpenter_resources: { values } } });
    const box = sandbox({
      'karpctl.json': json.replace(
        /[\u007f-\u009f\u2028\ufeff]/g,
        (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, '0')}`,
      ),
    });
    const { exitCode, stderr } = await karpctl(box.folder, ['render', '-o', 'out']);
    expect(exitCode, stderr).toBe(0);
    const { manifests } = await sameAsHelm(box, 'out');
    expect(manifests['EC2NodeClass/default'].spec).toMatchObject(nodeClass);
    expect(manifests['NodePool/default'].spec.template.metadata.annotations).toEqual({ a: text });
  });

  it.each([
    ['nodePools.default.limts.cpu=1', 'limts'],
    ['nodepools.default.enabled=true', 'nodepools'],
    ['global.roel=x', 'roel'],
    ['ec2NodeClasses.default.kubelet.maxpods=1', 'maxpods'],
    ['ec2NodeClasses.default.role=true', 'role'],
    ['nodePools.default.weight=500', 'weight'],
    ['nodePools.default.retire=true', 'only karpctl can lower'],
    ['ec2NodeClasses.default.placementStrategy.partition.count=2', 'only karpctl can lower'],
    ['instanceTypeSettings.a.maxPods=2', 'only karpctl can lower'],
    ['workloads.a.image=b', 'only karpctl can lower'],
  ])('refuses --set %s without karpctl', async (set, message) => {
    const box = sandbox({ ...SHIPPED, 'on.json': JSON.stringify(ON) });
    const skipping = message.startsWith('only') ? [[], ['--skip-schema-validation']] : [[]];
    for (const [helm, flags] of HELMS.flatMap((each) => skipping.map((more) => [each, more] as const))) {
      const result = await box.run(helm, ['template', 'chart', '-f', 'on.json', '--set', set, ...flags], {
        reject: false,
      });
      expect([result.exitCode, result.stderr]).toEqual([1, expect.stringContaining(message)]);
    }
  });

  it("takes a parent chart's globals", async () => {
    const box = sandbox({ ...SHIPPED, 'on.json': JSON.stringify(ON) });
    const { stdout } = await box.run('helm4', [
      'template',
      'chart',
      '-f',
      'on.json',
      '--set',
      'global.imageRegistry=x',
    ]);
    expect(Object.keys(objectsIn(stdout))).toHaveLength(2);
  });

  it('renders what karpctl renders, for generated values', async () => {
    const some = (choices: Record<string, unknown[]>) =>
      fc.record(Object.fromEntries(Object.entries(choices).map(([key, values]) => [key, fc.constantFrom(...values)])), {
        requiredKeys: [],
      });
    const requirement = (values: unknown) => [{ key: 'karpenter.k8s.aws/instance-cpu', operator: 'In', values }];
    const pool = some({
      labels: [null, {}, { a: 'b' }, { a: 1000000, b: null }, { 'app.kubernetes.io/name': 'x' }],
      annotations: [{}, { a: 'two\nlines' }, { a: 1.5 }],
      metadata: [null, {}, { labels: { own: 'yes' }, annotations: {} }],
      requirements: [[], requirement([4, '8']), requirement('[4, "8"]'), JSON.stringify(requirement(['2']))],
      taints: [
        [],
        [{ key: 'a', value: 1, effect: 'NoSchedule' }],
        [
          { key: 'a', value: null, effect: 'NoExecute' },
          { key: 'b', value: '', effect: 'NoExecute' },
        ],
      ],
      expireAfter: [null, '', 'Never'],
      disruption: [
        null,
        {},
        { consolidateAfter: '1m', budgets: [] },
        { consolidateAfter: '1m', budgets: [{ nodes: 5 }] },
      ],
      limits: [null, {}, { cpu: null }, { cpu: 10.5 }, { cpu: 2000000 }, { resources: { cpu: 10, memory: null } }],
      weight: [null, 1],
      spec: [null, {}, { limits: null }, { template: { metadata: { labels: { c: 'd' } }, spec: { taints: [] } } }],
    });
    const reference = fc.constantFrom(
      { providerRef: { name: 'other' } },
      { nodeClassRef: { name: 'default' } },
      { nodeClassRef: { name: 'other', kind: 'EC2NodeClass' } },
    );
    const nodeClass = some({
      amiFamily: [null, '', 'bottlerocket', 'Custom'],
      role: [null, '', 'own', 7],
      tags: [{}, { a: null }, { a: 1, 'b.c/d': 'n' }],
      kubelet: [{}, { maxPods: 10, cpuCFSQuota: false, kubeReserved: { cpu: 1 } }],
      detailedMonitoring: [true, false],
      associatePublicIPAddress: [null, true, false],
      ipPrefixCount: [0, 1],
      userData: ['', 'a = 1', 'a = "<b>"\n'],
      eksDiscovery: [true, false],
      spec: [{ tags: {}, detailedMonitoring: false }, { kubelet: { maxPods: null } }],
    });
    const terms = {
      amiSelectorTerms: [{ alias: 'bottlerocket@v1.50.0' }],
      subnetSelectorTerms: [{ id: 'subnet-0a' }],
      securityGroupSelectorTerms: [{ name: 'sg' }],
    };
    const eksDiscovery = some({
      enabled: [true, false, null],
      tags: [
        null,
        { subnets: null },
        { subnets: { tier: 1, empty: '' } },
        { securityGroups: { 'karpenter.sh/discovery': 'x' } },
      ],
    });
    const entry = fc.tuple(pool, reference).map(([keys, ref]) => ({ requirements: [], ...keys, ...ref }));
    const values = fc.record({
      nameOverride: fc.constantFrom('', null, 'mine'),
      global: fc.record({ eksDiscovery }),
      nodePools: fc.record({ default: entry, a: entry, b: entry, 7: entry }),
      ec2NodeClasses: fc.record({
        default: nodeClass.map((keys) => ({ ...terms, ...keys })),
        other: nodeClass.map((keys) => ({ ...terms, ...keys })),
        profiled: fc.constantFrom(
          { ...terms, instanceProfile: 'p' },
          { ...terms, spec: { instanceProfile: 'p' } },
          { enabled: false },
          null,
        ),
      }),
    });
    const box = sandbox({ ...SHIPPED, 'on.json': JSON.stringify(ON) });
    for (const [index, value] of fc.sample(values, { seed: 2, numRuns: 40 }).entries()) {
      box.write({ 'values.json': JSON.stringify(value) });
      const flags = ['-f', 'on.json', '-f', 'values.json'];
      const major = index % 2 === 0 ? '3' : '4';
      const ours = await karpctl(box.folder, ['render', '-o', 'out', '--helm', major, ...flags]);
      expect(ours.exitCode, ours.stderr).toBe(0);
      const { manifests } = await sameAsHelm(box, 'out');
      const direct = await box.run(`helm${major}`, ['template', 'chart', ...flags]);
      expect(objectsIn(direct.stdout), JSON.stringify(value)).toEqual(manifests);
    }
  });
});
