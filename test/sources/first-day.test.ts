import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { CLASS, diffIn, nodeClass, pool, POOL } from '../analysis/impact/support.js';
import { karpctl, project } from '../support/cli.js';
import { application, helmRelease, PULUMI, twoSides, validated, yaml } from './support.js';

const POOLS = { 'pools/all.yaml': yaml(POOL, CLASS) };
const changed = (...args: Parameters<typeof twoSides>) => diffIn(project(twoSides(...args)), 'old', 'new');

beforeEach(() => void vi.stubEnv('PATH', ''));
afterEach(() => void vi.unstubAllEnvs());

describe('beside what was not read', () => {
  it('validate does not say "passed" of nothing', async () => {
    const { stdout } = await karpctl(project({ 'index.ts': PULUMI }), ['validate', '.']);
    expect(stdout).toMatch(/\nNothing was checked: 1 file not read\.\n$/);
  });

  it('a class is not called missing', async () => {
    const files = { 'pools.yaml': yaml(pool({ 'spec.template.spec.nodeClassRef.name': 'absent' }), CLASS) };
    expect((await validated(project(files), '.')).problems).toMatchObject([{ code: 'missing-node-class' }]);
    expect((await validated(project({ ...files, 'index.ts': PULUMI }), '.')).problems).toEqual([]);
  });

  it('settings that are named for Karpenter may feed it', async () => {
    const settings = (image: string) => ({ 'inputs/karpenter-image.toml': `default = "${image}"\n` });
    expect((await changed({ ...POOLS, 'index.ts': PULUMI, ...settings('a') }, settings('b'))).impact).toBe('unknown');
    expect((await changed({ ...POOLS, ...settings('a') }, settings('b'))).impact).toBe('none');
  });

  it('diff says that it saw no pool', async () => {
    expect((await changed({ 'index.ts': PULUMI }, { 'a.txt': 'a' })).stderr).toContain('index.ts was not read');
  });
});

describe('an Argo CD Application of a folder of pools', () => {
  const app = (targetRevision: string, more = {}) => ({
    'apps/pools.yaml': yaml({ ...application({ path: 'pools', targetRevision }), ...more }),
  });

  it.each([
    ['follows another branch', app('main'), app('next'), 'unknown'],
    ['is removed', app('main'), { 'apps/pools.yaml': null }, 'unknown'],
    ['is added', {}, app('main'), 'none'],
    ['changes in another way', app('main'), app('main', { status: {} }), 'none'],
  ])('that %s', async (_, was, is, impact) => {
    expect((await changed({ ...POOLS, ...was }, is)).impacts).toEqual({ web: impact });
  });
});

describe("a kustomization's helmCharts", () => {
  const files = (version: string, ...more: object[]) => ({
    ...POOLS,
    'pools/values.yaml': 'replicaz: 1\n',
    'pools/kustomization.yaml': yaml({
      resources: ['all.yaml'],
      helmCharts: [{ name: 'karpenter', repo: 'oci://registry.example', version, valuesFile: 'values.yaml' }, ...more],
    }),
  });

  it('state the controller', async () => {
    expect(await validated(project(files('1.6.2')), '.')).toMatchObject({
      checked: ['NodePool/web', expect.any(String)],
      unread: [],
      problems: [{ file: 'pools/values.yaml', message: expect.stringContaining('Karpenter 1.6.2') }],
    });
  });

  it('are named where they may make pools', async () => {
    const { unread } = await validated(project(files('1.6.2', { name: 'node-pools' }, { name: 'redis' })), '.');
    expect(unread).toMatchObject([{ reason: expect.stringContaining('node-pools') }]);
  });
});

describe('diff', () => {
  it("takes Terraform's tests for no input", async () => {
    const test = (version: string) => ({ 'a.tftest.hcl': `variables {\n  karpenter_version = "${version}"\n}\n` });
    expect((await changed({ ...POOLS, ...test('1.6.2') }, test('1.8.1'))).impact).toBe('none');
  });

  it('goes on past a stray field, unless the change edits it', async () => {
    const files = (stray: string, role: string) => ({
      'a.yaml': yaml(POOL, nodeClass({ 'spec.stray': stray, 'spec.role': role })),
    });
    expect(await changed(files('x', 'a'), files('x', 'b'))).toMatchObject({
      impacts: { web: 'all' },
      stderr: expect.stringContaining('warning[unknown-field]'),
    });
    expect((await karpctl(project(twoSides(files('x', 'a'), files('y', 'a'))), ['diff', 'old', 'new'])).exitCode).toBe(
      1,
    );
  });

  it('is silent on a cluster that it does not reach, and on what stays v1beta1', async () => {
    const beta = (weight: number) => ({
      'a/all.yaml': yaml({ ...pool({ 'spec.weight': weight }), apiVersion: 'karpenter.sh/v1beta1' }),
    });
    const other = { 'b/all.yaml': yaml(pool({ 'spec.weight': 'heavy' })) };
    expect(await changed({ ...beta(1), ...other }, beta(2))).toMatchObject({ impact: 'none', stderr: '' });
  });

  it('advises on a deleted pool in the terms of a manifest', async () => {
    const { pools } = await changed(POOLS, { 'pools/all.yaml': yaml(CLASS) });
    expect(pools[0].advice).toContain('limits.cpu: 0');
  });
});

it('a field of a later disk is sent to that disk', async () => {
  const disks = [{ deviceName: '/dev/xvda' }, { deviceName: '/dev/xvdb', iops: 3000 }];
  const files = { 'a.yaml': yaml(nodeClass({ 'spec.blockDeviceMappings': disks as never })) };
  expect((await validated(project(files), '.')).problems).toMatchObject([{ fix: 'Indent it under ebs.' }]);
});

describe("the controller's values", () => {
  const release = (version: string, settings: object) => ({ 'c.yaml': yaml(helmRelease(version, { settings })) });

  it('may hold a placeholder in a HelmRelease', async () => {
    const problems = async (clusterEndpoint: string) =>
      (await validated(project({ ...POOLS, ...release('1.6.3', { clusterEndpoint }) }), '.')).problems;
    expect(await problems('${ENDPOINT}')).toEqual([]);
    expect(await problems('pond')).toMatchObject([{ code: 'invalid-controller-value' }]);
  });

  it('are named as not read where their HelmRelease is no YAML', async () => {
    const broken = yaml(helmRelease('1.6.3')).replace('  chart:', '\tchart:');
    expect(await validated(project({ ...POOLS, 'c.yaml': broken }), '.')).toMatchObject({
      exitCode: 0,
      unread: [{ file: 'c.yaml' }],
    });
  });

  it('are named once where clusters share them', async () => {
    const files = { 'a/all.yaml': yaml(POOL, CLASS), 'b/all.yaml': yaml(POOL, CLASS), ...release('1.6.3', {}) };
    expect((await changed(files, release('1.6.3', { batchMaxDuration: '5s' }))).others).toHaveLength(1);
  });

  it('are not understood before Karpenter 1.0', async () => {
    const was = { ...POOLS, ...release('0.32.1', { featureGates: { drift: false } }) };
    const result = await changed(was, release('0.32.1', { featureGates: { drift: true } }));
    expect([result.impact, result.others]).toEqual(['unknown', []]);
    expect((await changed(was, { 'a.txt': 'a' })).impact).toBe('none');
  });
});

describe.each([
  ['eks/main.tf', 'module "eks" {\n  source = "example/eks/aws"\n  cluster_version = "@"\n}\n'],
  ['eks/main.tf', 'resource "aws_eks_cluster" "a" {\n  name = "a"\n  vpc_config {\n  }\n  version = "@"\n}\n'],
  ['eks/variables.tf', 'variable "kubernetes_version" {\n  type = string\n  default = "@"\n}\n'],
  ['eks/prod.tfvars', 'eks_version = "@"\n'],
  [
    'cluster.yaml',
    'apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\nmetadata:\n  name: a\n  version: "@"\nkarpenter: {}\n',
  ],
])('the version of Kubernetes in %s, %#', (file, text) => {
  const at = (version: string, more = '') => ({ [file]: text.replace('@', version) + more });

  it('casts doubt on a class with an alias where it changes', async () => {
    expect(await changed({ ...POOLS, ...at('1.32') }, at('1.33'))).toMatchObject({
      impact: 'unknown',
      unread: [{ file: `new/${file}`, reason: expect.stringMatching(/^It states the version of Kubernetes/) }],
    });
  });

  it('casts none on an image that is named, or where it stays or is new', async () => {
    const spec = { 'spec.amiFamily': 'AL2023', 'spec.amiSelectorTerms': [{ id: 'ami-0123456789abcdef0' }] };
    const pinned = { 'pools/all.yaml': yaml(POOL, nodeClass(spec)) };
    expect((await changed({ ...pinned, ...at('1.32') }, at('1.33'))).impact).toBe('none');
    expect((await changed({ ...POOLS, ...at('1.32') }, at('1.32', '# 1.33 is next\n'))).impact).toBe('none');
    expect((await changed(POOLS, at('1.32'))).impact).toBe('none');
  });
});

describe('what an overlay is built on', () => {
  const sources = async (files: Record<string, string>) =>
    (await changed(files, { 'a.txt': 'a' })).pools.map(({ source }: { source: string | null }) => source);
  const built = (overlay: string, base: string, isFolder: boolean) => ({
    [`${base}/all.yaml`]: yaml(POOL, CLASS),
    ...(isFolder && { [`${base}/kustomization.yaml`]: 'resources: [all.yaml]\n' }),
    [`${overlay}/kustomization.yaml`]: `resources: [../${base}${isFolder ? '' : '/all.yaml'}]\n`,
  });

  it("is a cluster too where it is another environment's, or a file of another folder", async () => {
    expect((await sources(built('staging', 'production', true))).sort()).toEqual(['production', 'staging']);
    expect((await sources(built('west', 'east', false))).sort()).toEqual(['east/all.yaml', 'west']);
  });

  it('is no cluster where it is a base', async () => {
    expect(await sources(built('staging', 'base', true))).toEqual([null]);
    expect(await sources(built('staging', 'base', false))).toEqual([null]);
    expect(await sources(built('prod-east', 'prod', true))).toEqual([null]);
  });
});
