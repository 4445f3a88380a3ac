import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import {
  describeWith,
  NODE_CLASSES,
  NODE_POOLS,
  pathWith,
  REGION,
  startChartRegistry,
  waitFor,
  type Json,
} from '../rig/index.js';
import { dropChecksums } from '../rig/terraform.js';
import { NO_QUEUE, startStack, type Stack } from './stack.js';

const signature = (service: string, region = REGION) =>
  `AWS4-HMAC-SHA256 Credential=testing/20250101/${region}/${service}/aws4_request, SignedHeaders=host, Signature=0`;

/** What the account holds, read from the emulator and not from Terraform's state. */
async function inventory({ aws }: Stack) {
  async function call(service: string, headers: Record<string, string>, body: string) {
    const Authorization = signature(service);
    return (await fetch(aws.url, { method: 'POST', headers: { Authorization, ...headers }, body })).text();
  }
  const iam = async (query: string, tag: string) => {
    const form = { 'Content-Type': 'application/x-www-form-urlencoded' };
    const xml = await call('iam', form, `${query}&Version=2010-05-08`);
    return [...xml.matchAll(new RegExp(`<${tag}>(.*?)</${tag}>`, 'g'))].map((match) => match[1]).sort();
  };
  const json = async (service: string, target: string, version: string): Promise<Json> =>
    JSON.parse(
      await call(service, { 'X-Amz-Target': target, 'Content-Type': `application/x-amz-json-${version}` }, '{}'),
    );
  return {
    // The account had Spot's service-linked role before.
    roles: (await iam('Action=ListRoles', 'RoleName')).filter((name) => name !== 'AWSServiceRoleForEC2Spot'),
    policies: await iam('Action=ListPolicies&Scope=Local', 'PolicyName'),
    queues: (await json('sqs', 'AmazonSQS.ListQueues', '1.0')).QueueUrls ?? [],
    rules: (await json('events', 'AWSEvents.ListRules', '1.1')).Rules,
  };
}

async function expectInstalled(stack: Stack) {
  const { roles, policies, queues, rules } = await inventory(stack);
  expect(roles).toEqual([expect.stringContaining('Controller'), 'KarpenterNodeRole-demo']);
  expect(policies.length).toBeGreaterThan(0);
  expect(queues).toHaveLength(1);
  expect(rules.length).toBeGreaterThanOrEqual(4);
  const deployed = (await stack.revisions()).filter((each) => each.endsWith(' deployed'));
  expect(deployed.map((each) => each.split(' ')[0])).toEqual(['karpenter', 'karpenter-crd', 'karpenter-resources']);
  expect((await stack.nodeClass()).spec.role).toBe('KarpenterNodeRole-demo');
  expect((await stack.karpctl(['plan', '--detailed-exitcode'])).stdout).toContain('No changes.');
}

async function expectDestroyed(stack: Stack) {
  // The provider watches a deleted queue for two minutes, unless a second try finds it gone already.
  stack.aws.loseReply('DeleteQueue');
  await stack.karpctl(['destroy', '--auto-approve']);
  expect(await inventory(stack)).toEqual({ roles: [], policies: [], queues: [], rules: [] });
  expect([...stack.aws.accessEntries.values(), ...stack.aws.podIdentities.values()]).toEqual([]);
  expect(await stack.revisions()).toEqual([]);
  expect((await stack.cluster.must('GET', '/apis/apiextensions.k8s.io/v1/customresourcedefinitions')).items).toEqual(
    [],
  );
}

/** It converges after Ctrl-C and after an AWS error, and a held node stops its destroy. */
async function withTerraform() {
  const stack = await startStack();
  const { aws, box, cluster, karpctl } = stack;

  stack.configure({ terraform: NO_QUEUE });
  const denials = ['CreatePolicy', 'CreateAccessEntry', 'CreatePodIdentityAssociation'].map((action) =>
    aws.fail(action, 'AccessDenied', { status: 403, message: 'Not today.' }),
  );
  const failed = await karpctl(['apply', '--auto-approve'], 1);
  expect(failed.stderr).toMatch(/error\[engine-failed\][^]*Not today/);
  expect(failed.stderr).toContain('note[local-state]');
  denials.forEach((undo) => undo());

  // AWS acts on two calls, and Terraform is interrupted before their answers come.
  const held = new Set<string>();
  const resume = aws.use(async (call, next) => {
    if (!['CreateAccessEntry', 'CreatePodIdentityAssociation'].includes(call.action)) return next();
    await next();
    held.add(call.action);
    await interrupted;
    return 'drop';
  });
  const interrupted = box.karpctl(['apply', '--auto-approve']);
  let progress = '';
  interrupted.stderr.on('data', (chunk) => (progress += chunk));
  await waitFor('the two calls', () => held.size === 2 || interrupted.exitCode !== null, 600_000);
  expect(held.size, progress).toBe(2);
  // Twice to the whole process group, as an impatient user's terminal does.
  process.kill(-interrupted.pid!, 'SIGINT');
  await new Promise((resolve) => interrupted.stderr.once('data', resolve));
  process.kill(-interrupted.pid!, 'SIGINT');
  const { exitCode, stderr } = await interrupted;
  resume();
  expect(exitCode, stderr).toBe(1);
  expect(stderr).toContain('Gracefully shutting down');
  expect(stderr).not.toContain('Two interrupts');
  expect(stderr).toContain('error[interrupted]');
  expect(stderr).not.toContain('local-state');

  stack.configure();
  expect((await stack.apply()).stdout).toContain('aws_eks_access_entry.node (imported)');
  await expectInstalled(stack);

  await stack.addClaim('held', 'default', {
    finalizers: ['karpenter.sh/termination'],
    status: { nodeName: 'node-1' },
  });
  await stack.addClaim('free', 'default');
  await cluster.must('POST', '/api/v1/namespaces/default/serviceaccounts', { metadata: { name: 'default' } });
  await cluster.must('POST', '/api/v1/namespaces/default/pods', {
    metadata: { name: 'db', annotations: { 'karpenter.sh/do-not-disrupt': 'true' } },
    spec: { nodeName: 'node-1', containers: [{ name: 'db', image: 'db' }] },
  });
  const before = { account: await inventory(stack), revisions: await stack.revisions() };
  const timedOut = await karpctl(['destroy', '--auto-approve', '--timeout', '2s'], 1);
  expect(timedOut.stdout).toContain('pool default (2 nodes)');
  expect(timedOut.stderr).toMatch(
    /destroy-timeout[^]*NodeClaim held \(node-1\): pod default\/db has karpenter.sh\/do-not/,
  );
  expect({ account: await inventory(stack), revisions: await stack.revisions() }).toEqual(before);
  expect((await cluster.must('GET', NODE_POOLS)).items).toEqual([]);
  expect((await cluster.must('GET', NODE_CLASSES)).items).toHaveLength(1);

  await stack.releaseClaim('held');
  await expectDestroyed(stack);
}

/** OpenTofu is found on PATH, reaches the cluster by a kubeconfig, pulls the charts over OCI, and keeps its state in S3. */
async function withOpenTofu() {
  const s3 = { bucket: 'states', key: 'demo.tfstate', region: REGION, use_lockfile: true, use_path_style: true };
  const stack = await startStack({ terraform: { kubeconfig: 'kube/config', backend: { s3 } } }, { init: true });
  const headers = { Authorization: signature('s3', 'us-east-1') };
  await fetch(`${stack.aws.url}/${s3.bucket}`, { method: 'PUT', headers });
  stack.box.write({ 'kube/config': readFileSync(stack.cluster.kubeconfig) });
  const { repository, env } = await startChartRegistry(stack.charts, stack.cluster);
  // The first has the form of the default source.
  stack.configure({ terraform: { charts: { controller: { repository }, crds: `${repository}/karpenter-crd` } } });
  Object.assign(stack.box.env, env, { PATH: pathWith('tofu') });
  const { stderr } = await stack.apply();
  expect(stderr).toContain('Planning with OpenTofu');
  expect(stderr).not.toContain('local-state');
  expect(await (await fetch(`${stack.aws.url}/${s3.bucket}/${s3.key}`, { headers })).text()).toContain('helm_release');
  dropChecksums(stack.root);
  await expectInstalled(stack);
  await expectDestroyed(stack);
}

describeWith(['terraform', 'tofu', 'cluster', 'crds', 'aws', 'helm4', 'registry'], 'a life cycle', () => {
  // Side by side, since each spends most of its time on the provider's waits for the queue.
  test('from nothing to nothing, with Terraform and with OpenTofu', { timeout: 1_200_000 }, async () => {
    await Promise.all([withTerraform(), withOpenTofu()]);
  });
});
