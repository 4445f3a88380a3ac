import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import * as z from 'zod/mini';
import { KEY_EFFECTS } from '../../../src/analysis/impact/config-keys.js';
import { configSchema } from '../../../src/compiler/config/schema.js';
import { karpctl, project } from '../../support/cli.js';
import { CLASS, diffIn, diffOf, diffPool, edited, POOL, type Edits } from './support.js';

const config = (edits: Edits) => JSON.stringify(edited({ name: 'demo', region: 'eu-west-1' }, edits), undefined, 1);
const pair = (before: Edits, after: Edits, files = {}) =>
  project({ 'old/karpctl.yaml': config(before), 'new/karpctl.yaml': config(after), ...files });
const diff = (before: Edits, after: Edits) => diffIn(pair(before, after), 'old', 'new');

test("every key of the config's schema has a stated effect on nodes", () => {
  type Node = { properties?: Record<string, Node> };
  const without = ({ properties }: Node, path: string[]): string[] => {
    if (path.join('.') in KEY_EFFECTS) return [];
    if (!properties) return [path.join('.')];
    return Object.entries(properties).flatMap(([key, child]) => without(child, [...path, key]));
  };
  const schema = z.toJSONSchema(configSchema) as Node;
  expect(without(schema, [])).toEqual([]);
  expect(without({ properties: { terraform: { properties: { novel: {} } } } }, [])).toEqual(['terraform.novel']);
});

const OWN_ROLE = { 'terraform.nodeRole': 'nodes' };
const S3 = { 'terraform.backend.s3': { bucket: 'states', key: 'demo', region: 'eu-west-1' } };
const HEALING = { provisioner: { enabled: true, image: 'example.com/p:1', heal: true } };
const values = (map: object): Edits => ({ 'karpenter.values': [map as never] });
const variable = (name: string) => values({ controller: { env: [{ name, value: 'x' }] } });
const resources = (map: object): Edits => ({ 'karpenter.karpenter_resources.values': [map as never] });
const WINDOWS = resources({
  ec2NodeClasses: {
    win: { amiSelectorTerms: [{ alias: 'windows2022@latest' }] },
  },
});

// The state before, the edit, and its impact on the default pool.
const EDITS: [Edits, Edits, string][] = [
  [{}, { 'terraform.namespace': 'karpenter' }, 'deleted'],
  [{}, { 'terraform.controller': false }, 'deleted'],
  [{}, { 'terraform.crds': false }, 'deleted'],
  [{}, { 'terraform.controller': false, 'terraform.crds': true }, 'none'],
  [{ 'terraform.crds': false }, { 'terraform.crds': true }, 'none'],
  [{ 'terraform.controller': false }, { 'terraform.controller': true }, 'unknown'],
  [{}, { region: 'us-east-1' }, 'unknown'],
  [{ region: undefined }, { region: 'us-east-1' }, 'none'],
  [{}, { name: 'other' }, 'all'],
  [{}, { 'terraform.nameSuffix': 'b' }, 'all'],
  [OWN_ROLE, { 'terraform.nameSuffix': 'b' }, 'none'],
  [{}, { 'terraform.nodeRole': 'KarpenterNodeRole-demo' }, 'unknown'],
  [OWN_ROLE, { 'terraform.nodeRole': 'arn:aws:iam::111122223333:role/nodes' }, 'none'],
  [{}, { 'terraform.accessEntry': false }, 'unknown'],
  [OWN_ROLE, { 'terraform.accessEntry': true }, 'none'],
  [{}, WINDOWS, 'unknown'],
  [{}, S3, 'unknown'],
  [S3, { 'terraform.backend.s3.key': 'other' }, 'unknown'],
  [S3, { 'terraform.backend.s3.use_lockfile': true }, 'none'],
  [{}, { 'terraform.childModule': true }, 'unknown'],
  [{}, { 'terraform.kubeContext': 'other' }, 'unknown'],
  [{}, { 'terraform.charts.crds': 'oci://example.com/crds' }, 'unknown'],
  [{}, { 'terraform.charts.controller': { repository: 'https://example.com', version: '1.11.0' } }, 'unknown'],
  [{}, { 'terraform.tags': { team: 'a' }, 'terraform.timeouts.controller': 60, 'terraform.identity': 'irsa' }, 'none'],
  [{}, { 'terraform.queue': false, 'terraform.controllerRole': 'own' }, 'none'],
  [{}, { deletionProtection: true }, 'none'],
  [{}, HEALING, 'none'],
  [HEALING, { 'provisioner.allowNodeReplacement': true }, 'unknown'],
  [{}, values({ logLevel: 'debug', replicas: 3, controller: { image: { repository: 'example.com/k' } } }), 'none'],
  [{}, values({ settings: { clusterName: 'demo', featureGates: { reservedCapacity: false } } }), 'none'],
  [{}, values({ settings: { clusterName: 'other' } }), 'unknown'],
  [{}, values({ controller: { image: { tag: '1.11.0', digest: '' } } }), 'unknown'],
  [{}, values({ controller: { envFrom: [{ secretRef: { name: 'more' } }] } }), 'unknown'],
  [{}, variable('CLUSTER_CA_BUNDLE'), 'unknown'],
  [{}, variable('GOMEMLIMIT'), 'none'],
  [{}, values({ novel: 1 }), 'none'],
  [{ 'terraform.charts.controller': 'oci://example.com/wrapper' }, values({ settings: { novel: 1 } }), 'unknown'],
];

test.each(EDITS)('from %j, %j is %s', async (before, edits, impact) => {
  const result = await diff(before, { ...before, ...edits });
  expect([result.impacts.default, result.changed]).toEqual([impact, true]);
});

test('a default that is spelt out, and a key that installs nothing, are no change', async () => {
  const terraform = { namespace: 'kube-system', controller: true, crds: true, accessEntry: true, childModule: false };
  expect((await diff({}, { terraform, ignore: ['unpinned-ami'], vars: { a: 1 } })).changed).toBe(false);
});

test('the CRDs that follow the controller are blamed on its line', async () => {
  const { pools } = await diff({}, { 'terraform.controller': false });
  expect(pools[0]).toMatchObject({ pace: null, causes: [{ path: 'terraform.controller', line: 5, new: false }] });
});

test('a role that Terraform deletes is not hidden by the drift that it also causes', async () => {
  const folder = pair({}, OWN_ROLE);
  const { exitCode, stdout } = await karpctl(folder, ['diff', 'old', 'new', '--fail-on', 'unknown']);
  expect([exitCode, stdout]).toEqual([
    1,
    expect.stringMatching(/all nodes replaced[^]*loses its access to the cluster at once/),
  ]);
});

test("a backend's credentials are not printed", async () => {
  const backend = (password: string) => ({ 'terraform.backend.http': { address: 'https://example.com', password } });
  expect((await diff(backend('hunter1'), backend('hunter2'))).stdout).not.toContain('hunter');
});

test('a local chart that is edited in place is unknown', async () => {
  const own = { 'terraform.charts.crds': 'crds' };
  const impact = async (files: object) => (await diffIn(pair(own, own, files), 'old', 'new')).impacts.default;
  expect(await impact({ 'old/crds/templates/a.yaml': 'a: 1', 'new/crds/crds/a.yaml': 'a: 1' })).toBe('unknown');
  expect(await impact({ 'old/crds/templates/a.yaml': 'a: 1', 'new/crds/templates/a.yaml': 'a: 1' })).toBe('none');
});

test('output folders are judged by their settings too, and without them by their Terraform files', async () => {
  const folder = pair({}, { 'terraform.namespace': 'karpenter', ...values({ settings: { clusterName: 'other' } }) });
  for (const name of ['old', 'new']) await karpctl(folder, ['render', name]);
  for (const side of ['new', 'new/karpctl.out']) {
    expect((await diffIn(folder, 'old/karpctl.out', side)).pools[0].causes).toMatchObject([
      { impact: 'deleted' },
      { field: 'settings.clusterName' },
    ]);
  }
  const path = join(folder, 'old/karpctl.out/.karpctl-files.json');
  writeFileSync(path, JSON.stringify({ ...JSON.parse(readFileSync(path, 'utf8')), settings: undefined }));
  expect((await diffIn(folder, 'old/karpctl.out', 'new/karpctl.out')).impacts.default).toBe('unknown');
  expect((await diffIn(folder, 'old/karpctl.out', 'old')).changed).toBe(false);
});

test.each([
  ['name = "pools"', 'name = "others"', 'deleted'],
  ['name = "pools"', 'name = "pools"\n  namespace = "karpenter"', 'deleted'],
  ['name = "pools"', 'name = "pools"\n  namespace = "default"\n  timeout = 60', 'none'],
  ['name = "pools"', 'name = "pools"\n  namespace = aws_ssm_parameter.it.value', 'unknown'],
  ['"1.0.3"', '"1.0.4"', 'unknown'],
  ['"this"', '"that"', 'unknown'],
])("a helm_release's %j to %j is %s", async (from, to, impact) => {
  const release = `resource "helm_release" "this" {
  name = "pools"
  repository = "https://dnd-it.github.io/helm-charts"
  chart = "karpenter-resources"
  version = "1.0.3"
  values = [<<-YAML
    global: {role: nodes, eksDiscovery: {enabled: true, clusterName: demo}}
    nodePools: {default: {enabled: true}}
    ec2NodeClasses: {default: {enabled: true}}
  YAML
  ]
}
`;
  const folder = project({ 'old/main.tf': release, 'new/main.tf': release.replace(from, to) });
  expect((await diffIn(folder, 'old', 'new')).impacts.default).toBe(impact);
});

describe('metadata and other kinds', () => {
  test.each([
    [{ annotations: { 'helm.sh/hook': 'post-upgrade' } }, 'deleted'],
    [{ annotations: { 'argocd.argoproj.io/hook': 'Sync' } }, 'unknown'],
    [{ annotations: { 'argocd.argoproj.io/sync-options': 'Force=true,Replace=true' } }, 'unknown'],
    [{ annotations: { 'argocd.argoproj.io/sync-options': 'Prune=false', 'helm.sh/resource-policy': 'keep' } }, 'none'],
    [{ ownerReferences: [{ apiVersion: 'v1', kind: 'Namespace', name: 'a', uid: '1' }] }, 'unknown'],
  ])('a pool that gains %j is %s', async (metadata, impact) => {
    expect((await diffPool({}, { metadata: { name: 'web', ...metadata } })).impact).toBe(impact);
  });

  test('an overlay drifts nothing, but gets a caution', async () => {
    const spec = { requirements: [], priceAdjustment: '+50%' };
    const overlay = { apiVersion: 'karpenter.sh/v1alpha1', kind: 'NodeOverlay', metadata: { name: 'dear' }, spec };
    expect(await diffOf([POOL, CLASS], [POOL, CLASS, overlay])).toMatchObject({
      impact: 'none',
      others: [{ object: 'NodeOverlay/dear', caution: true }],
    });
  });
});

describe('a new requirement', () => {
  const requiring = (version: string, ...more: object[]) => {
    const requirements = [{ key: 'karpenter.k8s.aws/instance-family', operator: 'In', values: ['m5'] }, ...more];
    return { 'karpenter.version': version, ...resources({ nodePools: { default: { requirements } } }) };
  };

  test.each([
    ['1.7', 'karpenter.k8s.aws/instance-capability-flex', 'In', ['false'], 'some', 'before Karpenter 1.7 lack'],
    ['1.14', 'karpenter.k8s.aws/instance-capability-flex', 'NotIn', ['true'], 'none', undefined],
    ['1.14', 'karpenter.k8s.aws/instance-tenancy', 'In', ['default'], 'some', 'before Karpenter 1.9 lack'],
    ['1.14', 'karpenter.k8s.aws/instance-cpu-sustained-clock-speed-mhz', 'Gt', ['1'], 'some', 'Karpenter 1.1 lack'],
    ['1.14', 'karpenter.k8s.aws/instance-cpu-manufacturer', 'In', ['intel'], 'none', undefined],
    ['1.14', 'topology.kubernetes.io/region', 'In', ['eu-west-1'], 'none', undefined],
    ['1.14', 'topology.kubernetes.io/region', 'In', ['us-east-1'], 'all', 'No node'],
  ])('in %s, of %s %s %j, is %s', async (version, key, operator, list, impact, reason) => {
    const { pools } = await diff(requiring(version), requiring(version, { key, operator, values: list }));
    expect(pools[0]).toMatchObject({ impact, causes: reason ? [{ reason: expect.stringContaining(reason) }] : [] });
  });
});

describe("Neuron devices under Bottlerocket's alias", () => {
  const launching = (version: string, families: string[], alias = 'bottlerocket@v1.30.0') => ({
    'karpenter.version': version,
    ...resources({
      nodePools: {
        default: { requirements: [{ key: 'karpenter.k8s.aws/instance-family', operator: 'In', values: families }] },
      },
      ec2NodeClasses: { default: { amiFamily: null, amiSelectorTerms: [{ alias }] } },
    }),
  });

  test.each([
    ['1.0.8', '1.3.3', ['inf1'], undefined, 'all'],
    ['1.0.8', '1.1.1', ['inf1', 'm5'], undefined, 'some'],
    ['1.0.8', '1.3.3', ['m5', 'g5'], undefined, 'none'],
    ['1.0.8', '1.3.3', ['inf1'], 'al2023@v20250101', 'none'],
    ['1.2.2', '1.2.1', ['inf1'], undefined, 'all'],
    ['1.2.2', '1.3.3', ['inf1'], undefined, 'none'],
  ])('from %s to %s, a pool of %j with %s is %s', async (was, is, families, alias, impact) => {
    const { impacts, others } = await diff(launching(was, families, alias), launching(is, families, alias));
    expect([impacts.default, others.length]).toEqual([impact, impact === 'none' ? 1 : 0]);
  });

  test.each([
    ['1.2.0', true],
    ['1.2.1', true],
    ['1.2.2', false],
  ])('in %s, that a pool of them launches nothing is %s', async (version, isRefused) => {
    const { stdout } = await karpctl(project({ 'karpctl.yaml': config(launching(version, ['inf1'])) }), ['validate']);
    expect(stdout.includes('no image for accelerators')).toBe(isRefused);
  });
});
