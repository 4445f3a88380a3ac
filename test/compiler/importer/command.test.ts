import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { parse, stringify } from 'yaml';
import { kubeconfigFacts } from '../../../src/actions/import/cluster.js';
import { compile } from '../../../src/compiler/compile.js';
import type { Document } from '../../../src/karpenter/document.js';
import { reportTo, type Diagnostic } from '../../../src/base/diagnostics/diagnostic.js';
import { reportDifferences } from '../../../src/compiler/importer/verify.js';
import { nodeClass, overlay, pool } from '../../karpenter/schema/objects.js';
import { karpctl, project } from '../../support/cli.js';
import { EXAMPLES, objectsIn } from '../../support/render.js';

const found = (cluster: string) => [{ tags: { 'karpenter.sh/discovery': cluster } }];
const discovering = (cluster: string, edits = {}) =>
  nodeClass({
    'spec.subnetSelectorTerms': found(cluster),
    'spec.securityGroupSelectorTerms': found(cluster),
    ...edits,
  });
const CLASS = discovering('demo');
const POOL = pool({ 'T.nodeClassRef.name': 'web' });
const text = (...objects: object[]) => objects.map((object) => stringify(object)).join('---\n');

function controller(version: string) {
  const container = {
    name: 'controller',
    image: `registry.example:5000/karpenter/controller:${version}@sha256:00`,
    env: [{ name: 'CLUSTER_NAME', value: 'prod' }],
  };
  return {
    ...{ apiVersion: 'apps/v1', kind: 'Deployment', spec: { template: { spec: { containers: [container] } } } },
    metadata: { name: 'karpenter', namespace: 'karpenter', labels: { 'app.kubernetes.io/name': 'karpenter' } },
  };
}

async function imported(source: string, ...flags: string[]) {
  const folder = project({ 'in.yaml': source });
  const { exitCode, stderr } = await karpctl(folder, ['import', 'in.yaml', '-o', 'out', ...flags]);
  const problems = [...stderr.matchAll(/^(?:error|warning)\[(.*?)\]/gm)].map(([, code]) => code);
  if (exitCode !== 0) {
    expect(readdirSync(folder)).toEqual(['in.yaml']);
    return { exitCode, stderr, problems, config: undefined, objects: {} };
  }
  const render = await karpctl(folder, ['render', 'out', '--stdout']);
  expect(render.exitCode, render.stderr).toBe(0);
  const config = parse(readFileSync(join(folder, 'out', 'karpctl.yaml'), 'utf8'));
  return { exitCode, stderr, problems, config, objects: objectsIn(render.stdout) };
}

describe('import', () => {
  it('writes ordinary keys, and leaves the role and discovery to the config', async () => {
    const { config, problems } = await imported(text(POOL, discovering('demo', { 'spec.tags': {} })));
    expect(problems).toEqual([]);
    expect(config).toMatchObject({ name: 'demo', terraform: { nodeRole: 'node', controller: false } });
    expect(config.karpenter.karpenter_resources.values).toEqual([
      {
        nodePools: {
          default: { enabled: false },
          web: { nodeClassRef: { group: 'karpenter.k8s.aws', kind: 'EC2NodeClass', name: 'web' }, requirements: [] },
        },
        ec2NodeClasses: {
          default: { enabled: false },
          web: { amiSelectorTerms: [{ alias: 'al2023@v20250519' }], spec: { tags: {} } },
        },
      },
    ]);
  });

  it("reads kubectl's list, without what the server and tools added, and learns from it", async () => {
    const metadata = {
      ...{ name: 'web', uid: 'u', resourceVersion: '7', finalizers: ['karpenter.k8s.aws/termination'] },
      labels: { team: 'web', 'app.kubernetes.io/managed-by': 'Helm', 'app.kubernetes.io/instance': 'old' },
      annotations: {
        owner: 'a',
        'helm.sh/hook': 'post-upgrade',
        'karpenter.k8s.aws/ec2nodeclass-hash': '1',
        'argocd.argoproj.io/tracking-id': 'x',
      },
    };
    const status = { subnets: [{ id: 'subnet-1', zone: 'us-west-2-lax-1a' }] };
    const claim = { ...POOL, kind: 'NodeClaim' };
    const leaving = { ...POOL, metadata: { name: 'old', deletionTimestamp: '2025-01-01T00:00:00Z' } };
    const items = [POOL, { ...CLASS, metadata, status }, overlay(), controller('1.8.2'), claim, leaving];
    const { config, objects, problems } = await imported(text({ apiVersion: 'v1', kind: 'List', items }));
    expect(problems).toEqual(['import-left-out']);
    expect(Object.keys(objects).sort()).toEqual(['EC2NodeClass/web', 'NodeOverlay/web', 'NodePool/web']);
    expect(objects['EC2NodeClass/web']).toEqual({
      ...CLASS,
      metadata: {
        name: 'web',
        labels: { team: 'web', 'app.kubernetes.io/name': 'karpenter-resources' },
        annotations: { owner: 'a' },
      },
    });
    expect(config).toMatchObject({
      ...{ name: 'prod', region: 'us-west-2' },
      ...{ terraform: { namespace: 'karpenter' }, karpenter: { version: '1.8.2' } },
    });
  });

  it.each([
    ['arn:aws-cn:eks:cn-north-1:123456789012:cluster/prod', 'https://x', 'prod', 'cn-north-1'],
    ['prod', 'https://0A.gr7.us-gov-west-1.eks.amazonaws.com', undefined, 'us-gov-west-1'],
    ['prod', 'https://eu-west-1.example.com', undefined, undefined],
  ])('reads from the kubeconfig entry %s at %s only what is certain', (entry, server, name, region) => {
    expect(kubeconfigFacts(entry, server)).toEqual({ name, region });
  });

  it('warns of a controller that is too old, or of another cluster', async () => {
    const { problems, config } = await imported(text(POOL, CLASS, controller('0.37.0')), '--name', 'demo');
    expect(problems).toEqual(['import-old-karpenter', 'import-other-cluster']);
    expect(config.karpenter.version).toMatch(/^1\.0\./);
  });

  it('asks for the name where the tags give none, or two', async () => {
    const other = discovering('other', { 'metadata.name': 'other' });
    for (const classes of [[nodeClass()], [discovering('YOUR CLUSTER')], [CLASS, other]]) {
      expect((await imported(text(POOL, ...classes))).problems).toContain('import-needs-name');
    }
    const { objects } = await imported(text(POOL, CLASS, other), '--name', 'other');
    expect([objects['EC2NodeClass/web'].spec, objects['EC2NodeClass/other'].spec]).toEqual([CLASS.spec, other.spec]);
  });

  it('takes a pool without its class, or the reverse, with a warning', async () => {
    const lonely = await imported(text(pool()), '--name', 'demo');
    expect([lonely.problems, Object.keys(lonely.objects)]).toEqual([['import-pool-without-class'], ['NodePool/web']]);
    const unused = await imported(text(CLASS));
    expect([unused.problems, Object.keys(unused.objects)]).toEqual([
      ['import-class-without-pool'],
      ['EC2NodeClass/web'],
    ]);
  });

  it("silences a rule's error in a running object, and says so at its line", async () => {
    const requirements = [{ key: 'karpenter.k8s.aws/instance-cpu', operator: 'Gt', values: ['99999'] }];
    const source = text(pool({ 'T.nodeClassRef.name': 'web', 'T.requirements': requirements }), CLASS);
    const { problems, stderr, config } = await imported(source);
    expect(problems).toEqual(['import-silenced-error']);
    expect(stderr).toMatch(/--> in\.yaml:1[2-6]:/);
    expect(config.ignore).toEqual([{ code: expect.any(String), object: 'NodePool/web' }]);
  });

  it.each([
    ['an invalid object', text(pool({ 'spec.weight': 500 }), CLASS), 'invalid-value'],
    ['two objects of one name', text(POOL, CLASS, discovering('other')), 'duplicate-document'],
    [
      'a number that Helm would round',
      text(pool({ 'T.nodeClassRef.name': 'web', 'spec.limits.memory': 2n ** 53n + 1n }), CLASS),
      'import-not-exact',
    ],
    ['no object', 'nodePools: {}\n', 'import-nothing-found'],
    ['a Provisioner', text({ ...POOL, apiVersion: 'karpenter.sh/v1alpha5', kind: 'Provisioner' }), 'alpha-document'],
  ])('writes nothing for %s', async (_, source, code) => {
    expect(await imported(source)).toMatchObject({ exitCode: 1, problems: [code] });
  });

  it('converts v1beta1, and keeps a placement strategy', async () => {
    const beta = {
      ...discovering('demo', { 'spec.amiSelectorTerms': undefined, 'spec.amiFamily': 'AL2023' }),
      apiVersion: 'karpenter.k8s.aws/v1beta1',
    };
    const placed = discovering('demo', {
      'metadata.name': 'hpc',
      'spec.placementStrategy': { partition: { count: 2 } },
    });
    const tuned = {
      ...pool({ 'T.nodeClassRef': { name: 'web' }, 'T.kubelet': { maxPods: 9 } }),
      apiVersion: 'karpenter.sh/v1beta1',
    };
    const { objects } = await imported(text(tuned, beta, placed));
    expect(objects['EC2NodeClass/web'].spec).toMatchObject({
      amiSelectorTerms: [{ alias: 'al2023@latest' }],
      kubelet: { maxPods: 9 },
    });
    expect(objects['EC2NodeClass/hpc'].spec.placementGroupSelector.name).toMatch(/^demo-hpc-/);
  });

  it.each(['placement', 'instance-settings'])('takes what examples/%s lowers to as stock objects', async (name) => {
    const { stdout } = await karpctl(join(EXAMPLES, name), ['render', '--stdout']);
    const { objects, problems } = await imported(stdout);
    expect(objects).toEqual(objectsIn(stdout));
    expect(problems).toContain('import-own-output');
  });

  it('warns of sources that another tool completes', async () => {
    const withScript = discovering('demo', { 'spec.userData': '#!/bin/sh\necho ${HOME}\n' });
    const problemsOf = async (...objects: object[]) => (await imported(text(POOL, ...objects))).problems;
    expect(await problemsOf(withScript, { resources: ['a.yaml'] })).toEqual([]);
    expect(await problemsOf(discovering('demo', { 'spec.role': 'node-${CLUSTER_NAME}' }))).toEqual([
      'import-not-final',
    ]);
    expect(await problemsOf(CLASS, { resources: ['a.yaml'], patches: [{ path: 'b.yaml' }] })).toEqual([
      'import-not-final',
    ]);
  });

  it('leaves an earlier render in a source folder alone', async () => {
    const folder = project({ 'in/web.yaml': text(POOL, CLASS), 'in/karpctl.out/manifests/a.yaml': text(pool()) });
    expect((await karpctl(folder, ['import', 'in', '-o', 'out'])).stdout).toContain('Imported 1 pool and 1 class');
  });

  it('replaces only karpctl.yaml, and only with --force', async () => {
    const folder = project({ 'in.yaml': text(POOL, CLASS), 'a/karpctl.yaml': 'mine', 'b/karpctl.json': 'mine' });
    mkdirSync(join(folder, 'c', 'karpctl.yaml'), { recursive: true });
    const run = (...args: string[]) => karpctl(folder, ['import', 'in.yaml', '-o', ...args]);
    for (const args of [['a'], ['b', '--force'], ['c', '--force']]) {
      expect(await run(...args)).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('already exists') });
    }
    expect((await run('in.yaml')).stderr).toContain('error[cannot-write]');
    expect(readFileSync(join(folder, 'a', 'karpctl.yaml'), 'utf8')).toBe('mine');
    expect((await run('a', '--force')).exitCode).toBe(0);
    expect(parse(readFileSync(join(folder, 'a', 'karpctl.yaml'), 'utf8')).name).toBe('demo');
  });

  it('would notice a config that renders something else', async () => {
    const compilation = await compile({ config: project({ 'karpctl.yaml': 'name: demo' }), checks: false });
    const wanted = { value: pool({ 'metadata.name': 'default' }), locate: () => ({}) } as Document;
    const problems: Diagnostic[] = [];
    reportDifferences([wanted], compilation, reportTo(problems));
    expect(problems.map(({ message }) => message)).toEqual([
      'The config would not give spec.template.spec.requirements of NodePool/default back exactly.',
      'The config would add EC2NodeClass/default.',
    ]);
  });
});
