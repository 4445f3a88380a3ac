import { appendFileSync, cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { secretVariable } from '../../src/compiler/emit/secrets.js';
import {
  describeWith,
  karpenterCharts,
  NODE_CLASSES,
  NODE_POOLS,
  ROOT,
  sandbox,
  startAws,
  startCluster,
  waitFor,
  type Aws,
  type Cluster,
  type Sandbox,
} from './rig/index.js';
import { initFolder } from './rig/terraform.js';

const HOSTILE = 'a ${x} $${y} %{z} ${TfToken[TOKEN.1]} {{ .Values }} \\n \\ "q"\r\nEOF\nEOT\n no final newline';
const DECOMPOSED = 'e\u0301';
const SECRET = '{hunter2,a=b\\c ${x}\r\n}';

/** The spelling of a text that `set` reads back as that text. */
const forSet = (text: string) => text.replace(/[\\,{]/g, '\\$&');

async function terraformIn(box: Sandbox, cwd: string) {
  await initFolder(box, 'terraform', cwd);
  return (command: string, ...args: string[]) =>
    box.run('terraform', [command, '-no-color', ...args], { cwd, reject: false });
}

async function succeeds(run: PromiseLike<{ exitCode?: number; stdout: string; stderr: string }>) {
  const { exitCode, stdout, stderr } = await run;
  expect(exitCode, stdout + stderr).toBe(0);
  return stdout;
}

describeWith(['terraform', 'cluster', 'crds', 'aws'], 'plain Terraform', () => {
  let aws: Aws;
  let cluster: Cluster;
  let charts: { controller: string; crds: string };
  beforeAll(async () => {
    [aws, cluster] = await Promise.all([startAws(), startCluster({ crds: false })]);
    await aws.createCluster('demo', { cluster });
    const { controller, crd } = await karpenterCharts();
    charts = { controller, crds: crd };
  });
  const specOf = async (collection: string) => (await cluster.must('GET', `${collection}/default`)).spec;
  const controllerValues = async (namespace: string) =>
    JSON.parse((await cluster.must('GET', `/api/v1/namespaces/${namespace}/configmaps/karpenter-values`)).data.values);

  test("plans in China's partition with the longest name, and with tags as they were written", async () => {
    const tags = { n: '012345678901', [HOSTILE]: HOSTILE };
    const terraform = { tags, charts, kubeconfig: cluster.kubeconfig };
    const config = { name: 'c'.repeat(100), region: 'cn-northwest-1', terraform };
    const box = sandbox({ 'karpctl.json': JSON.stringify(config) }, aws);
    await succeeds(box.karpctl(['render', '--ignore', 'invalid-terraform-tag']));
    const run = await terraformIn(box, 'karpctl.out/terraform');
    await succeeds(run('plan', '-out=plan'));
    const { resources } = JSON.parse(await succeeds(run('show', '-json', 'plan'))).planned_values.root_module;
    const planned = Object.fromEntries(resources.map(({ address, values }) => [address, values]));
    expect(planned['aws_iam_role.node'].tags).toEqual(tags);
    expect(planned['aws_iam_role.node'].assume_role_policy).toContain('"ec2.amazonaws.com.cn"');
    expect(readFileSync(box.path('karpctl.out/chart/values.yaml'), 'utf8')).toContain(
      planned['aws_iam_role.node'].name,
    );
    expect(planned['aws_iam_policy.node_lifecycle'].policy).toContain('"arn:aws-cn:ec2:cn-northwest-1:*:subnet/*"');
    expect(JSON.stringify(planned)).not.toContain('arn:aws:');
  });

  test('keeps text and secrets intact, sees an edit in the chart, and destroys in order', async () => {
    const userData = HOSTILE + DECOMPOSED;
    const config = {
      name: 'demo',
      region: 'eu-west-1',
      terraform: { charts, identity: 'irsa', queue: 'own', namespace: 'karpenter' },
      karpenter: {
        values: [{ text: userData, env: [{ name: 'A' }, { name: 'B' }], settings: { reservedENIs: '1' } }],
        set_sensitive: [{ name: 'env[1].value', value: forSet(SECRET) }],
      },
    };
    const values = {
      nodePools: { default: { taints: ['a', 'b'].map((key) => ({ key, effect: 'NoSchedule' })) } },
      ec2NodeClasses: {
        default: {
          role: 'n',
          userData,
          amiFamily: 'Custom',
          amiSelectorTerms: [{ id: 'ami-1' }],
          tags: { id: '012345678901' },
        },
      },
    };
    const secrets: [(string | number)[], string, string][] = [
      [['nodePools', 'default', 'taints', 1, 'value'], 'nodePools.default.taints[1].value', 'hunter3'],
      [['ec2NodeClasses', 'default', 'tags', 'a.b'], 'ec2NodeClasses.default.tags.a\\.b', SECRET],
    ];
    const set_sensitive = secrets.map(([, name, value]) => ({ name, value: forSet(value) }));
    const karpenter = { ...config.karpenter, karpenter_resources: { values: [values], set_sensitive } };
    const box = sandbox({ 'karpctl.json': JSON.stringify({ ...config, karpenter }) }, aws);
    box.env[`TF_VAR_${secretVariable('controller', ['env', 1, 'value'])}`] = SECRET;
    for (const [path, , value] of secrets) box.env[`TF_VAR_${secretVariable('resources', path)}`] = value;
    await succeeds(box.karpctl(['render']));
    const run = await terraformIn(box, 'karpctl.out/terraform');
    expect(await succeeds(run('apply', '-auto-approve'))).not.toContain('hunter');

    expect(await specOf(NODE_CLASSES)).toMatchObject({
      role: 'n',
      userData,
      tags: { id: '012345678901', 'a.b': SECRET },
    });
    expect((await specOf(NODE_POOLS)).template.spec.taints).toEqual([
      { key: 'a', effect: 'NoSchedule' },
      { key: 'b', effect: 'NoSchedule', value: 'hunter3' },
    ]);
    const roleArn = expect.stringMatching(/:role\/KarpenterController-demo$/);
    expect(await controllerValues('karpenter')).toEqual({
      text: userData,
      env: [{ name: 'A' }, { name: 'B', value: SECRET }],
      settings: { clusterName: 'demo', interruptionQueue: 'own', reservedENIs: '1' },
      serviceAccount: { name: 'karpenter', annotations: { 'eks.amazonaws.com/role-arn': roleArn } },
      podAnnotations: { 'karpctl/identity': 'irsa/KarpenterController-demo' },
    });

    appendFileSync(box.path('karpctl.out/chart/values.yaml'), '# An edit.\n');
    box.write({ 'karpctl.out/chart/templates/more.yaml': 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: more}\n' });
    const edited = await succeeds(run('apply', '-auto-approve'));
    expect(edited).toContain('0 added, 1 changed, 0 destroyed');
    expect(edited).not.toContain('hunter');
    await cluster.must('GET', '/api/v1/namespaces/karpenter/configmaps/more');

    const hold = (finalizers: string[]) =>
      cluster.must('PATCH', `${NODE_CLASSES}/default`, { metadata: { finalizers } });
    await hold(['karpenter.k8s.aws/termination']);
    const destroy = run('destroy', '-auto-approve');
    let progress = '';
    destroy.stdout.on('data', (chunk) => (progress += chunk));
    await waitFor(
      'the uninstall to wait',
      () => progress.includes('helm_release.resources: Still destroying'),
      120_000,
    );
    expect(progress.match(/^\S+(?=: Destroying)/gm)).toEqual(['helm_release.resources']);
    await hold([]);
    expect(await succeeds(destroy)).not.toContain('hunter');
    expect((await cluster.request('GET', NODE_POOLS)).body.items ?? []).toEqual([]);
  });

  test('modules/karpenter gives the specs that karpctl gives, and refuses what only karpctl can lower', async () => {
    const inline =
      'nodePools:\n  default:\n    requirements:\n      - {key: karpenter.k8s.aws/instance-category, operator: In, values: ["m"]}\n';
    const requirement = { key: 'karpenter.k8s.aws/instance-category', operator: 'In', values: '["t"]' };
    const set = Object.entries(requirement).map(([key, value]) => ({
      name: `nodePools.default.requirements[0].${key}`,
      value,
    }));
    const karpenter = (role: string, more: object[]) => ({
      values: ['replicas: 2'],
      set: [{ name: 'replicas', value: 1 }],
      set_sensitive: [{ name: 'env[0].value', value: '${sensitive("hunter2")}' }],
      karpenter_resources: { values: [inline, { ec2NodeClasses: { default: { role } } }], set: [...set, ...more] },
    });
    const root = (role: string, more: object[] = []) =>
      JSON.stringify({
        provider: { helm: { kubernetes: { config_path: cluster.kubeconfig } } },
        resource: { terraform_data: { late: { input: 'team/late' } } },
        module: {
          karpenter: { source: './modules/karpenter', name: 'demo', charts, karpenter: karpenter(role, more) },
        },
      });
    const box = sandbox({ 'main.tf.json': root('n', [{ name: 'nodePools.default.retire', value: true }]) }, aws);
    cpSync(join(ROOT, 'modules'), box.path('modules'), { recursive: true });
    const run = await terraformIn(box, '.');
    const refused = await run('plan');
    expect(refused.exitCode).toBe(1);
    expect(refused.stderr.replace(/\s+/g, ' ')).toMatch(/nodePools.default.retire.*only karpctl can lower/);

    // The role is known only during the apply.
    box.write({ 'main.tf.json': root('${terraform_data.late.output}') });
    expect(await succeeds(run('apply', '-auto-approve'))).not.toContain('hunter');
    await succeeds(run('plan', '-detailed-exitcode'));

    box.write({ 'same/karpctl.json': JSON.stringify({ name: 'demo', karpenter: karpenter('team/late', []) }) });
    const objects = parseAllDocuments(await succeeds(box.karpctl(['render', 'same', '--stdout']))).map((each) =>
      each.toJS(),
    );
    expect(objects.map(({ kind }) => kind).sort()).toEqual(['EC2NodeClass', 'NodePool']);
    for (const object of objects) {
      // A dry run under another name gives the spec with the API server's defaults.
      const expected = await cluster.must('POST', `${await cluster.collectionOf(object)}?dryRun=All`, {
        ...object,
        metadata: { name: 'expected' },
      });
      expect(await specOf(await cluster.collectionOf(object))).toEqual(expected.spec);
    }
    expect(await controllerValues('kube-system')).toMatchObject({
      replicas: 1,
      env: [{ value: 'hunter2' }],
      settings: { interruptionQueue: 'Karpenter-demo' },
    });
    const policies = aws
      .callsTo('CreatePolicy')
      .filter(({ params }) => params.PolicyName === 'KarpenterNodeClasses-demo');
    expect(policies.at(-1)?.params.PolicyDocument).toContain(':role/*/late"');
  });
});
