// These scenarios share one applied stack, and run in order.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { TerminateInstancesCommand } from '@aws-sdk/client-ec2';
import { beforeAll, expect, test } from 'vitest';
import { appendFolder } from '../rig/image.js';
import { describeWith, sandbox, startRegistry, waitFor } from '../rig/index.js';
import { POOLS_ONLY, startStack, type Stack } from './stack.js';

const NAMESPACE = 'restricted';
const DEPLOYMENT = `/apis/apps/v1/namespaces/${NAMESPACE}/deployments/karpctl-provisioner`;

describeWith(['terraform', 'cluster', 'aws', 'registry', 'crane'], 'placement groups and the provisioner', () => {
  let stack: Stack;
  let provisioner: { enabled: true; repository: string; baseImage: string };
  const configure = (count: number, config = {}, values = {}) =>
    stack.configure({
      config,
      values: { ec2NodeClasses: { default: { placementStrategy: { partition: { count } } } }, ...values },
    });
  const groups = () =>
    [...stack.aws.placementGroups.values()].map(({ id, partitionCount }) => ({ id, partitionCount }));
  const inState = () =>
    readFileSync(join(stack.root, 'terraform.tfstate'), 'utf8').match(/(?<="placement_group_id": ")[\w-]+/g) ?? [];
  const selected = async (): Promise<string> => (await stack.nodeClass()).spec.placementGroupSelector.name;

  beforeAll(async () => {
    stack = await startStack({ terraform: { ...POOLS_ONLY, namespace: NAMESPACE } }, { crds: undefined });
    const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
    await stack.cluster.must('POST', '/api/v1/namespaces', { metadata: { name: NAMESPACE, labels } });
    const { host } = await startRegistry();
    provisioner = { enabled: true, repository: `${host}/provisioner`, baseImage: `${host}/base:latest` };
    await appendFolder(stack.box, sandbox({ file: 'It never runs.' }).folder, undefined, provisioner.baseImage);
    await stack.box.run('crane', [
      'mutate',
      '--set-platform',
      'linux/amd64',
      provisioner.baseImage,
      '-t',
      provisioner.baseImage,
    ]);
  });

  test('an old group stays while it holds an instance, and the next apply after that removes it', async () => {
    configure(2);
    await stack.apply();
    const old = await selected();
    const instance = await stack.aws.launchInto(old);

    configure(3);
    expect((await stack.apply()).stdout).toMatch(new RegExp(`Old placement groups.*\\n  ${old}`));
    expect(groups().map(({ partitionCount }) => partitionCount)).toEqual([2, 3]);
    expect(await stack.planJson()).toMatchObject({ changed: false, retainedPlacementGroups: [old] });

    await stack.aws.ec2.send(new TerminateInstancesCommand({ InstanceIds: [instance] }));
    await stack.apply();
    expect([...stack.aws.placementGroups.keys()]).toEqual([await selected()]);
  });

  test('plan says which API of the workloads the cluster lacks', async () => {
    configure(3, { kubernetesVersion: '1.34' }, { topologySpread: { engine: 'admission-policy' } });
    expect((await stack.karpctl(['plan'], 1)).stderr).toMatch(
      /error\[api-not-served\].*MutatingAdmissionPolicy.*v1beta1/,
    );
  });

  test('switching the provisioner on pushes its image, deploys it by digest, and hands the group over', async () => {
    const { box, cluster, karpctl } = stack;
    const before = groups();
    configure(3, { provisioner });
    await karpctl(['plan', '--out', 'p']);
    expect((await box.run('crane', ['ls', provisioner.repository], { reject: false })).stdout).toBe('');
    expect(inState()).toEqual([before[0].id]);

    await stack.apply('p');
    const tag = (await box.run('crane', ['ls', provisioner.repository])).stdout.trim();
    const digest = (await box.run('crane', ['digest', `${provisioner.repository}:${tag}`])).stdout.trim();
    const { template } = (await cluster.must('GET', DEPLOYMENT)).spec;
    expect(template.spec.containers[0].image).toBe(`${provisioner.repository}@${digest}`);
    const pod = await cluster.dryRun({
      apiVersion: 'v1',
      kind: 'Pod',
      ...template,
      metadata: { name: 'p', namespace: NAMESPACE },
    });
    expect(pod.status, pod.body.message).toBe(201);
    expect(inState()).toEqual([]);
    expect(groups()).toEqual(before);

    expect((await karpctl(['status'])).stdout).toContain('Provisioner: unhealthy, 0 of 1 pods ready');
    await cluster.must('PATCH', `${DEPLOYMENT}/status`, {
      status: { replicas: 1, readyReplicas: 1, availableReplicas: 1 },
    });
    expect(JSON.parse((await karpctl(['status', '--format', 'json'])).stdout).provisioner).toMatchObject({
      healthy: true,
    });
  });

  test('switching it off takes the groups back with their ids, an old one too', async () => {
    const { placementGroups } = stack.aws;
    const current = placementGroups.get(await selected())!;
    placementGroups.set('old', { ...current, name: 'old', id: 'pg-0123456789abcdef0', partitionCount: 5 });
    const before = groups();
    configure(3);
    await stack.apply();
    expect(groups()).toEqual(before);
    expect(inState().sort()).toEqual(before.map(({ id }) => id).sort());
    expect((await stack.cluster.request('GET', DEPLOYMENT)).status).toBe(404);
  });

  test('destroy removes the workloads first, and keeps the provisioner until it has deleted its groups', async () => {
    const { box, cluster, aws } = stack;
    const web = {
      image: 'web:1',
      replicas: 2,
      resources: { requests: { cpu: 1 } },
      podDisruptionBudget: { maxUnavailable: 1 },
    };
    configure(3, { provisioner }, { workloads: { web } });
    await stack.apply();
    const budgets = async () => (await cluster.must('GET', '/apis/policy/v1/poddisruptionbudgets')).items;
    expect(await budgets()).toHaveLength(1);
    const destroy = box.karpctl(['destroy', '--auto-approve']);
    let progress = '';
    destroy.stderr.on('data', (chunk) => (progress += chunk));
    await waitFor(
      'the wait',
      () => progress.includes('Waiting for the provisioner') || destroy.exitCode !== null,
      600_000,
    );
    await cluster.must('GET', DEPLOYMENT);
    expect(groups()).toHaveLength(2);
    expect(await budgets()).toEqual([]);

    aws.placementGroups.clear();
    expect((await destroy).exitCode, progress).toBe(0);
    expect(await stack.revisions()).toEqual([]);
  });
});
