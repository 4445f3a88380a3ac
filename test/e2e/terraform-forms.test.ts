import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { getPath } from '../../src/base/tree.js';
import { findSources } from '../../src/sources/find.js';
import { FORMS, heredoc, pool } from '../sources/terraform/examples.js';
import {
  describeWith,
  NODE_CLASSES,
  NODE_POOLS,
  ROOT,
  sandbox,
  startCluster,
  type Cluster,
  type Sandbox,
} from './rig/index.js';
import { prefixOf, PROVIDER_MIRROR } from './rig/programs.js';
import { initFolder } from './rig/terraform.js';

const MIRRORS = [PROVIDER_MIRROR, join(prefixOf('providers'), 'plugins')].map(
  (path) => `filesystem_mirror {\npath = ${JSON.stringify(path)}\n}\n`,
);

const PROVIDERS = `provider "kubectl" {}
provider "kubernetes" {}
provider "helm" {}
variable "secret" {
  default   = "hunter2"
  sensitive = true
}
`;

const CHART = {
  'chart/Chart.yaml': 'apiVersion: v2\nname: pools\nversion: 1.0.0\n',
  'chart/values.yaml': 'pools: []\n',
  'chart/templates/pools.yaml': `{{- range .Values.pools }}\n---\n${pool('{{ . }}', '  limits: {cpu: {{ $.Values.cpu }} }\n')}{{- end }}\n`,
  'controller/Chart.yaml': 'apiVersion: v2\nname: karpenter\nversion: 1.11.0\nappVersion: 1.11.0\n',
  'controller/templates/deployment.yaml': '',
};

const releases = (pools: string, replicas: number) => `resource "helm_release" "pools" {
  name   = "pools"
  chart  = "\${path.module}/chart"
  values = [yamlencode({ pools = ${pools} })]
  set    = [{ name = "cpu", value = var.cpu }]
}
resource "helm_release" "controller" {
  name          = "karpenter"
  chart         = "./controller"
  set           = [{ name = "replicas", value = ${replicas} }]
  set_sensitive = [{ name = "token", value = var.secret }]
}
`;

const label = (text: string) => `    metadata: {labels: {team: ${text}}}\n`;
const withLabel = (name: string, text: string) =>
  `resource "kubernetes_manifest" "${name}" {\nmanifest = merge(yamldecode(<<Y\n${pool(name)}Y\n), { spec = { template = {
    metadata = { labels = { team = ${text} } }
    spec = {
      nodeClassRef = { group = "karpenter.k8s.aws", kind = "EC2NodeClass", name = "otter" }
      requirements = [{ key = "kubernetes.io/arch", operator = "In", values = ["amd64"] }]
    }
  } } })\n}\n`;

/** Each scalar has another type than the CRD's. */
const LOOSE = `resource "kubernetes_manifest" "loose_pool" {
  manifest = {
    apiVersion = "karpenter.sh/v1"
    kind       = "NodePool"
    metadata   = { name = "loose" }
    spec = {
      weight     = "10"
      limits     = { cpu = 1.5, pods = "20" }
      disruption = { consolidateAfter = "1m", budgets = [{ nodes = 2 }] }
      template = {
        metadata = { labels = { critical = true, serial = 1234567890 } }
        spec = {
          nodeClassRef = { group = "karpenter.k8s.aws", kind = "EC2NodeClass", name = "loose" }
          requirements = [{ key = "karpenter.k8s.aws/instance-cpu", operator = "In", values = [4, 8] }]
        }
      }
    }
  }
}
resource "kubernetes_manifest" "loose_class" {
  manifest = {
    apiVersion = "karpenter.k8s.aws/v1"
    kind       = "EC2NodeClass"
    metadata   = { name = "loose" }
    spec = {
      role                       = "nodes"
      detailedMonitoring         = "true"
      amiSelectorTerms           = [{ alias = "al2023@latest" }]
      subnetSelectorTerms        = [{ tags = { tier = 1 } }]
      securityGroupSelectorTerms = [{ tags = { tier = 1.5 } }]
    }
  }
}
`;

const BEFORE = [
  ...['moving', 'renamed', 'forgotten', 'gone', 'replaced'].map((name) => heredoc(name, pool(name))),
  heredoc('spared', pool('spared'), 'apply_only = true'),
  heredoc('late', pool('late', label('a'))),
  heredoc('labelled', pool('labelled', label('a'))),
  heredoc('two', `${pool('applied')}---\n${pool('dropped')}`),
  withLabel('secret', '"a"'),
  withLabel('computed', '"a"'),
  releases('["helm-kept", "helm-gone"]', 1),
].join('');

const AFTER = [
  heredoc('moved', pool('moving')),
  'moved {\nfrom = kubectl_manifest.moving\nto = kubectl_manifest.moved\n}\n',
  heredoc('other_name', pool('renamed')),
  'removed {\nfrom = kubectl_manifest.forgotten\nlifecycle {\ndestroy = false\n}\n}\n',
  heredoc('replaced', pool('replaced')),
  'resource "terraform_data" "later" {}\n',
  heredoc('late', pool('late', label('${terraform_data.later.id}'))),
  heredoc('labelled', pool('labelled', label('b'))),
  heredoc('two', `${pool('applied')}---\n${pool('dropped', label('b'))}`),
  withLabel('secret', 'var.secret'),
  withLabel('computed', 'terraform_data.later.id'),
  releases('["helm-kept", "helm-new"]', 2),
].join('');

const POOL_VALUES =
  '{nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}, requirements: [{key: kubernetes.io/arch, operator: In, values: [amd64]}]}';

const CONFIG = (pools: string) => `name: pond
terraform: {childModule: true}
karpenter: {karpenter_resources: {values: [{nodePools: ${pools}}]}}
`;

/** The blocks of a module that need no AWS account. */
function withoutAws(text: string) {
  const blocks = text.match(/^resource "(helm_release" "resources|terraform_data" "\w+)" \{[^]*?^\}\n/gm) ?? [];
  return blocks.join('').replace(/depends_on = \[[^\]]*\]|take_ownership .*|namespace .*/g, '');
}

describeWith(['terraform', 'tofu', 'helm', 'cluster', 'crds'], "the user's own Terraform", () => {
  let cluster: Cluster;
  let box: Sandbox;
  let found: Awaited<ReturnType<typeof findSources>>;
  const quiet = ['-no-color', '-input=false', '-parallelism=30'];

  async function childModule(pools: string) {
    const config = sandbox({ 'karpctl.yaml': CONFIG(pools) });
    expect(await config.karpctl(['render', '-o', box.path('out')])).toMatchObject({ exitCode: 0 });
    const read = (name: string) => readFileSync(box.path('out/terraform', name), 'utf8');
    box.write({
      'out/child/main.tf': withoutAws(read('releases.tf') + read('main.tf')),
      'out.tf': 'module "child" {\nsource = "./out/child"\n}\n',
    });
  }

  async function judged(engine: 'terraform' | 'tofu', cwd: string, ...flags: string[]) {
    await box.run(engine, ['plan', ...quiet, '-refresh=false', '-out=tfplan', ...flags], { cwd });
    const { stdout: input } = await box.run(engine, ['show', '-json', 'tfplan'], { cwd });
    const { stdout, stderr, exitCode } = await box.karpctl(['diff', '--terraform-plan', '-', '--format', 'json'], {
      input,
      cwd,
    });
    expect(exitCode, stderr).toBe(0);
    expect(stdout + stderr).not.toContain('hunter2');
    const { pools } = JSON.parse(stdout) as { pools: { name: string; impact: string }[] };
    return Object.fromEntries(pools.flatMap(({ name, impact }) => (impact === 'none' ? [] : [[name, impact]])));
  }

  beforeAll(async () => {
    cluster = await startCluster();
    box = sandbox(
      {
        ...FORMS,
        ...CHART,
        'providers.tf': PROVIDERS,
        'loose.tf': LOOSE,
        'changing.tf': BEFORE,
        terraformrc: `provider_installation {\n${MIRRORS.join('')}}\n`,
      },
      cluster,
    );
    Object.assign(box.env, { TF_CLI_CONFIG_FILE: box.path('terraformrc'), KUBE_CONFIG_PATH: cluster.kubeconfig });
    const path = process.env.PATH;
    process.env.PATH = box.env.PATH;
    found = await findSources(box.folder, { vars: { secret: 'hunter2' } }).finally(() => (process.env.PATH = path));
    await childModule(`{child: ${POOL_VALUES}}`);
    await initFolder(box, 'terraform', '.');
    await box.run('terraform', ['apply', '-auto-approve', ...quiet]);
  });

  test('karpctl finds the objects that Terraform applies, in each form', async () => {
    const items = [
      ...(await cluster.must('GET', NODE_POOLS)).items,
      ...(await cluster.must('GET', NODE_CLASSES)).items,
    ];
    const idOf = (object: unknown) => `${getPath(object, ['kind'])}/${getPath(object, ['metadata', 'name'])}`;
    const live = new Map(
      items.filter(({ metadata }) => !['default', 'child'].includes(metadata.name)).map((item) => [idOf(item), item]),
    );
    const [source] = found.sources;
    const documents =
      source?.documents.map(({ value }) => value).filter((each) => idOf(each) !== 'NodePool/dropped') ?? [];
    expect([found.unread, source?.diagnostics?.map(({ code }) => code)]).toEqual([[], ['yaml-body-document-dropped']]);
    expect(documents.map(idOf).sort()).toEqual([...live.keys()].sort());
    for (const document of documents) {
      const stored = live.get(idOf(document));
      const path = `${document.kind === 'NodePool' ? NODE_POOLS : NODE_CLASSES}?dryRun=All`;
      const ours = await cluster.must('POST', path, { ...document, metadata: { name: 'ours' } });
      expect(ours.spec, idOf(document)).toEqual(stored.spec);
    }
    expect(source?.controller).toMatchObject({ version: { value: '1.11.0' }, values: { value: { replicas: 1 } } });
  });

  test.each(['terraform', 'tofu'] as const)('says what a plan of %s does', async (engine) => {
    box.write({ 'changing.tf': AFTER });
    if (engine === 'terraform') await childModule('{}');
    else {
      const state = readFileSync(box.path('terraform.tfstate'), 'utf8');
      box.write({ 'terraform.tfstate': state.replaceAll('registry.terraform.io', 'registry.opentofu.org') });
      rmSync(box.path('.terraform.lock.hcl'));
      await initFolder(box, engine, '.');
    }
    expect(await judged(engine, '.', '-replace=kubectl_manifest.replaced')).toEqual({
      renamed: 'deleted',
      gone: 'deleted',
      replaced: 'deleted',
      late: 'unknown',
      labelled: 'all',
      secret: 'all',
      computed: 'unknown',
      'helm-gone': 'deleted',
      'helm-new': 'created',
      child: 'deleted',
    });
  });

  test('refuses a binary plan and a state', async () => {
    expect((await box.karpctl(['diff', '--terraform-plan', 'tfplan'])).stderr).toContain('binary format');
    expect((await box.karpctl(['diff', '--terraform-plan', 'terraform.tfstate'])).stderr).toContain(
      'is a Terraform state',
    );
  });

  test("reads karpctl's own module, and the removal of its node role's access entry", async () => {
    const release = (values: string) => ({
      name: 'karpenter-resources',
      namespace: 'default',
      chart: join(ROOT, 'modules/karpenter/chart'),
      description: 'Chart digest 0',
      values: [
        `global: {role: pond-node, eksDiscovery: {enabled: true, clusterName: pond}}\nec2NodeClasses: {default: {enabled: true}}\nnodePools: ${values}`,
      ],
    });
    const resource = (type: string, schema: number, attributes: object) => ({
      mode: 'managed',
      type,
      name: 'it',
      provider: `provider["registry.terraform.io/hashicorp/${type.split('_')[0]}"]`,
      instances: [{ schema_version: schema, attributes }],
    });
    const entry = { id: 'pond:node', cluster_name: 'pond', principal_arn: 'arn:aws:iam::123456789012:role/pond-node' };
    const resources = [
      resource('helm_release', 2, { id: 'it', ...release(`{web: ${POOL_VALUES}, batch: ${POOL_VALUES}}`) }),
      resource('aws_eks_access_entry', 0, entry),
    ];
    const after = Object.entries(release(`{web: ${POOL_VALUES}}`)).map(
      ([name, value]) => `${name} = ${JSON.stringify(value)}\n`,
    );
    box.write({
      'module/terraform.tfstate': JSON.stringify({ version: 4, serial: 1, lineage: 'test', resources }),
      'module/main.tf': `provider "aws" {\nskip_credentials_validation = true\nskip_requesting_account_id = true\n}\nresource "helm_release" "it" {\n${after.join('')}}\n`,
    });
    await initFolder(box, 'terraform', 'module');
    expect(await judged('terraform', 'module')).toEqual({ web: 'unknown', batch: 'deleted' });
  });
});
