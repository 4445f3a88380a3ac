// These scenarios share one applied stack, and run in order. A saved plan is judged again by every apply, so most of
// them try several applies for the price of one run of Terraform.

import { appendFileSync, existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { CreateTagsCommand } from '@aws-sdk/client-ec2';
import { beforeAll, expect, test } from 'vitest';
import {
  describeWith,
  freePort,
  kubeconfigText,
  listen,
  NODE_POOLS,
  programPath,
  waitFor,
  type Json,
} from '../rig/index.js';
import { ALLOW, NO_QUEUE, startStack, type Settings, type Stack } from './stack.js';

const SECRET = 'first-s3cret,{x}';
const NEXT_SECRET = 'second-s3cret';

const sensitive = (value: string) => ({
  set_sensitive: [{ name: 'ec2NodeClasses.default.tags.token', value: value.replace(/[,{]/g, '\\$&') }],
});

describeWith(['terraform', 'cluster', 'crds', 'aws'], 'the guards', () => {
  let stack: Stack;
  let cpu = 100;
  const configure = ({ values, ...rest }: Settings & { values?: Json } = {}) =>
    stack.configure({ ...rest, values: { nodePools: { default: { limits: { cpu } } }, ...values } });
  const live = async () => [await stack.revisions(), (await stack.pool()).spec, (await stack.nodeClass()).spec];
  const refused = async (args: string[], code: string) => {
    const before = await live();
    const result = await stack.karpctl(['apply', '--auto-approve', ...args], 1);
    expect(result.stderr).toContain(`error[${code}]`);
    expect(await live()).toEqual(before);
    return result;
  };

  beforeAll(async () => {
    stack = await startStack({ terraform: NO_QUEUE, release: sensitive(SECRET) });
    configure();
    const { output } = await stack.apply('--verbose');
    expect(output).not.toContain('s3cret');
    for (const name of ['a', 'b', 'c']) await stack.addClaim(name, 'default');
  }, 600_000);

  test('a limits edit applies freely, beside a drifted node, a foreign pool and a hand edit', async () => {
    const { cluster, karpctl } = stack;
    const drifted = {
      type: 'Drifted',
      status: 'True',
      reason: 'AMIDrift',
      message: '',
      lastTransitionTime: '2026-01-01T00:00:00Z',
    };
    await stack.addClaim('c', 'default', { status: { conditions: [drifted] } });
    await cluster.apply({
      apiVersion: 'karpenter.sh/v1',
      kind: 'NodePool',
      metadata: { name: 'foreign' },
      spec: (await stack.pool()).spec,
    });
    await cluster.must('PATCH', `${NODE_POOLS}/default`, { spec: { template: { spec: { expireAfter: '24h' } } } });
    cpu = 200;
    configure();

    const status = JSON.parse((await karpctl(['status', '--format', 'json', '--detailed-exitcode'], 2)).stdout);
    expect(status.pools).toMatchObject([
      { name: 'default', inConfig: true, nodes: { total: 3, drifted: 1 }, resources: { cpu: { limit: '100' } } },
      { name: 'foreign', inConfig: false },
    ]);
    expect(status.differences).toEqual([
      { object: 'NodePool/default', field: 'spec.limits.cpu', live: 100, config: 200, cause: 'unapplied' },
      {
        object: 'NodePool/default',
        field: 'spec.template.spec.expireAfter',
        live: '24h',
        config: '720h',
        cause: 'edited',
      },
    ]);

    const { output } = await stack.apply();
    expect(output).toMatch(/warning\[hand-edit\].*expireAfter/);
    expect(output).toContain('already has 1 drifted node');
    expect(output).toContain('does not have NodePool/foreign, which karpctl leaves alone');
    // Helm itself is the witness that it keeps the edit.
    expect((await stack.pool()).spec).toMatchObject({
      limits: { cpu: 200 },
      template: { spec: { expireAfter: '24h' } },
    });
    expect((await stack.nodeClass()).spec.tags).toEqual({ token: SECRET });
    await stack.pool('foreign');
  });

  test('undoing the hand edit replaces nodes, so it needs the flag', async () => {
    await stack.karpctl(['plan', '--revert-edits', '--out', 'p', '--detailed-exitcode'], 2);
    await refused(['p'], 'node-replacement-refused');
    await stack.apply('p', '--allow-node-replacement');
    const { spec, metadata } = await stack.pool();
    expect(spec.template.spec.expireAfter).toBe('720h');
    expect(metadata.annotations).not.toHaveProperty(['karpctl/unsettled']);
  });

  test('a userData edit and a renamed pool are refused without their flags, and nothing changes', async () => {
    // The foreign pool keeps the class, so its node is the one that the edit replaces.
    await stack.addClaim('d', 'foreign');
    const { requirements, nodeClassRef } = (await stack.pool()).spec.template.spec;
    const nodePools = { default: { enabled: false }, general: { requirements, nodeClassRef } };
    configure({ values: { nodePools, ec2NodeClasses: { default: { userData: '[settings.motd]\n' } } } });
    const { stdout } = await stack.karpctl(['plan', '--out', 'p']);
    expect(stdout).toContain('default: pool deleted, with its 3 nodes at once');
    expect(stdout).toContain('foreign: 1 of 1 node replaced, 1 at a time');

    await refused(['p', '--allow-pool-deletion'], 'node-replacement-refused');
    const { stderr } = await refused(['p', '--allow-node-replacement'], 'pool-deletion-refused');
    expect(stderr).toContain('retire: true');
  });

  test("Terraform's arguments do not slip past them", async () => {
    cpu = 300;
    configure();
    const args = ['-replace=helm_release.crds', '-var', 'resources_ec2NodeClasses_default_tags_token=other'];
    const { stdout, stderr } = await refused(['--', ...args], 'pool-deletion-refused');
    expect(stdout).toMatch(
      /foreign: pool deleted.*\n( {4}.*\n)* {4}NodePool\/foreign\n.*reinstalls the release karpenter-crd/,
    );
    expect(stderr).toMatch(/node-replacement-refused.*a value that differs from the config/);
  });

  test('a saved plan is judged again, outlives a kill of karpctl, and is refused once something has changed', async () => {
    const { box, karpctl, aws, network } = stack;
    await aws.ec2.send(
      new CreateTagsCommand({ Resources: network.subnetIds, Tags: [{ Key: 'tier', Value: 'nodes' }] }),
    );
    const subnets = {
      eksDiscovery: false,
      subnetSelectorTerms: [{ tags: { tier: 'nodes' } }],
      securityGroupSelectorTerms: [{ name: 'demo-nodes' }],
    };
    configure({ values: { ec2NodeClasses: { default: subnets } } });
    const plan = await stack.planJson('--out', 'p');
    expect(plan).toMatchObject({ changed: true, needs: [], pools: [{ name: 'default', impact: 'none' }] });
    expect(statSync(box.path('p')).mode & 0o777).toBe(0o600);

    expect((await karpctl(['apply', 'p'], 1)).stderr).toContain('error[approval-needed]');
    await refused(['p', '--set', 'a=b'], 'usage');

    const values = box.path('karpctl.out/chart/values.yaml');
    const original = readFileSync(values);
    appendFileSync(values, '# edited\n');
    expect((await refused(['p'], 'stale-plan')).stderr).toContain('chart/values.yaml');
    box.write({ 'karpctl.out/chart/values.yaml': original });

    await aws.ec2.send(
      new CreateTagsCommand({ Resources: network.subnetIds, Tags: [{ Key: 'tier', Value: 'other' }] }),
    );
    await refused(['p', ...ALLOW], 'selector-matches-nothing');
    await aws.ec2.send(
      new CreateTagsCommand({ Resources: network.subnetIds, Tags: [{ Key: 'tier', Value: 'nodes' }] }),
    );

    // Only Terraform asks who the caller is, and it does so before it changes anything.
    const serial = () => JSON.parse(readFileSync(join(stack.root, 'terraform.tfstate'), 'utf8')).serial;
    const before = serial();
    const killed = box.karpctl(['apply', 'p', '--auto-approve']);
    const undo = aws.use((call, next) => (call.action === 'GetCallerIdentity' && killed.kill('SIGKILL'), next()));
    expect((await killed).signal).toBe('SIGKILL');
    undo();
    const locked = () => existsSync(join(stack.root, '.terraform.tfstate.lock.info'));
    await waitFor('Terraform to finish', () => serial() > before && !locked());
    expect((await stack.pool()).spec.limits.cpu).toBe(300);
    await refused(['p'], 'stale-plan');
  });

  test('a release that a killed apply left pending converges, and no secret is shown or rendered', async () => {
    const { box, cluster } = stack;
    // The record as Helm writes it before it touches any object, and one object that it had already patched.
    const secrets = '/api/v1/namespaces/kube-system/secrets';
    const { items } = await cluster.must(
      'GET',
      `${secrets}?labelSelector=name%3Dkarpenter-resources,status%3Ddeployed`,
    );
    const record = JSON.parse(gunzipSync(Buffer.from(atob(items[0].data.release), 'base64')).toString());
    const pending = { ...record, version: record.version + 1, info: { ...record.info, status: 'pending-upgrade' } };
    await cluster.must('POST', secrets, {
      type: items[0].type,
      metadata: {
        name: `sh.helm.release.v1.karpenter-resources.v${pending.version}`,
        labels: { ...items[0].metadata.labels, version: String(pending.version), status: 'pending-upgrade' },
      },
      data: { release: btoa(gzipSync(JSON.stringify(pending)).toString('base64')) },
    });
    await cluster.must('PATCH', `${NODE_POOLS}/default`, { spec: { limits: { cpu: 7 } } });

    configure({ release: sensitive(NEXT_SECRET) });
    const { output } = await stack.apply('--allow-node-replacement', '--verbose');
    expect(output).toContain('an interrupted run left it pending-upgrade');
    expect(output).toContain('spec.tags.token');
    expect(output).not.toContain('s3cret');
    expect(await stack.revisions()).toContain(`karpenter-resources ${pending.version + 1} deployed`);
    expect((await stack.pool()).spec.limits.cpu).toBe(300);
    expect((await stack.nodeClass()).spec.tags).toEqual({ token: NEXT_SECRET });

    const files = readdirSync(box.path('karpctl.out'), { recursive: true, encoding: 'utf8' })
      .filter((name) => !/\.terraform|\.tfstate/.test(name))
      .map((name) => box.path('karpctl.out', name));
    for (const file of files.filter((each) => statSync(each).isFile())) {
      expect(readFileSync(file, 'utf8'), file).not.toContain('s3cret');
    }
  });

  test('an unreachable cluster is unknown, and no flag gets an apply past it', async () => {
    const dead = kubeconfigText({ server: `https://127.0.0.1:${await freePort()}` }, 'none');
    stack.box.write({ dead });
    configure({ release: sensitive(NEXT_SECRET), terraform: { kubeconfig: 'dead' } });
    const plan = await stack.planJson('--out', 'p');
    expect(plan).toMatchObject({ clusterRead: false, needs: ALLOW, pools: [{ name: 'default', impact: 'unknown' }] });
    await refused(['p', ...ALLOW], 'cluster-unreachable');
  });

  test('another cluster, no engine, no credentials and a held lock each get one message', async () => {
    const { box, karpctl, aws } = stack;
    const only = async (code: string, env = {}) => {
      const { stderr } = await karpctl(['apply', '--auto-approve', ...ALLOW], 1, env);
      expect(stderr.match(/^error\[.*?\]/gm)).toEqual([`error[${code}]`]);
      return stderr;
    };
    const other = await listen((_, response) => void response.writeHead(404).end('{}'));
    box.write({
      other: JSON.stringify({
        ...JSON.parse(kubeconfigText({}, 'none')),
        clusters: [{ name: 'test', cluster: { server: other.url, 'insecure-skip-tls-verify': true } }],
      }),
    });
    configure({ terraform: { kubeconfig: 'other' } });
    await only('wrong-cluster');

    await aws.createCluster('second', { cluster: stack.cluster });
    configure({ config: { name: 'second' } });
    expect(await only('wrong-cluster')).toContain('state belongs to the cluster "demo"');

    configure({ release: sensitive(NEXT_SECRET) });
    await only('engine-missing', { PATH: '' });
    const withoutAwsCli = { PATH: '', KARPCTL_ENGINE: programPath('terraform') };
    expect(await only('cluster-credentials', withoutAwsCli)).toContain('"aws" is not on PATH');
    await karpctl(['status'], 0, withoutAwsCli);
    const elsewhere = await karpctl(['status'], 1, { ...withoutAwsCli, KUBECONFIG: box.path('other') });
    expect(elsewhere.stderr).toContain('error[wrong-cluster]');
    await only('aws-credentials', { AWS_ACCESS_KEY_ID: undefined, AWS_SECRET_ACCESS_KEY: undefined });
    // karpctl reads the credentials again, and tries once more.
    aws.fail('DescribeCluster', 'ExpiredTokenException', { status: 403, times: 2 });
    expect(await only('aws-credentials')).toContain('expired');

    // A plain Terraform holds the lock for as long as AWS keeps it waiting.
    let release = () => {};
    const held = new Promise<void>((resolve) => (release = resolve));
    let waiting = false;
    const undo = aws.use(async (call, next) => {
      if (call.action === 'GetCallerIdentity') await ((waiting = true), held);
      return next();
    });
    const env = { TF_VAR_resources_ec2NodeClasses_default_tags_token: NEXT_SECRET };
    const holder = box.run('terraform', ['plan', '-input=false'], { cwd: 'karpctl.out/terraform', env, reject: false });
    await waitFor('the lock', () => waiting);
    expect(await only('state-locked')).toContain('force-unlock');
    undo();
    holder.kill('SIGINT');
    release();
    await holder;
  });
});
