// These scenarios share one applied stack, and run in order.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CreatePlacementGroupCommand, TerminateInstancesCommand } from '@aws-sdk/client-ec2';
import { beforeAll, expect, test } from 'vitest';
import { PLACEMENT_TAGS } from '../../../src/karpenter/placement.js';
import { appendFolder } from '../rig/image.js';
import { describeWith, sandbox, startRegistry, waitFor } from '../rig/index.js';
import { useWarmProvider } from '../rig/warm-provider.js';
import { CLUSTER, POOLS_ONLY, startStack, type Stack } from './stack.js';

const NAMESPACE = 'restricted';
const DEPLOYMENT = `/apis/apps/v1/namespaces/${NAMESPACE}/deployments/karpctl-provisioner`;

describeWith(['terraform', 'cluster', 'crds', 'aws', 'registry', 'crane'], 'groups and the provisioner', () => {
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
    await useWarmProvider(stack.box);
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

  test('with the provisioner on, apply pushes its image and deploys it by digest, and plan pushes nothing', async () => {
    const { box, cluster, karpctl } = stack;
    configure(1, { provisioner });
    await karpctl(['plan', '--out', 'p']);
    expect((await box.run('crane', ['ls', provisioner.repository], { reject: false })).stdout).toBe('');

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
    expect(groups()).toEqual([]);

    expect((await karpctl(['status'])).stdout).toContain('Provisioner: unhealthy, 0 of 1 pods ready');
    await cluster.must('PATCH', `${DEPLOYMENT}/status`, {
      status: { replicas: 1, readyReplicas: 1, availableReplicas: 1 },
    });
    expect(JSON.parse((await karpctl(['status', '--format', 'json'])).stdout).provisioner).toMatchObject({
      healthy: true,
    });
  });

  test('switching it off takes its groups back with their ids, an old one too', async () => {
    // The provisioner's pod cannot run here, so these are the groups that it would have made.
    for (const [name, partitionCount] of [
      [await selected(), 1],
      ['old', 5],
    ] as const) {
      const Tags = Object.entries({ [PLACEMENT_TAGS.cluster]: CLUSTER, [PLACEMENT_TAGS.nodeClass]: 'default' }).map(
        ([Key, Value]) => ({ Key, Value }),
      );
      await stack.aws.ec2.send(
        new CreatePlacementGroupCommand({
          GroupName: name,
          Strategy: 'partition',
          PartitionCount: partitionCount,
          TagSpecifications: [{ ResourceType: 'placement-group', Tags }],
        }),
      );
    }
    const before = groups();
    configure(1);
    await stack.apply();
    expect(groups()).toEqual(before);
    expect(inState().sort()).toEqual(before.map(({ id }) => id).sort());
    expect((await stack.cluster.request('GET', DEPLOYMENT)).status).toBe(404);
  });

  test('an old group stays while it holds an instance, and the next apply after that removes it', async () => {
    const old = await selected();
    const instance = await stack.aws.launchInto(old);
    configure(3);
    expect((await stack.apply()).stdout).toMatch(new RegExp(`Old placement groups.*\\n  ${old}`));
    expect(groups().map(({ partitionCount }) => partitionCount)).toEqual([1, 3]);

    // No class selects it any more. The same plan shows that an API which the cluster lacks is named.
    configure(3, { kubernetesVersion: '1.34' }, { topologySpread: { engine: 'admission-policy' } });
    const { stdout, stderr } = await stack.karpctl(['plan', '--format', 'json'], 1);
    expect(JSON.parse(stdout)).toMatchObject({
      retainedPlacementGroups: [old],
      resources: [{ address: 'helm_release.workloads' }],
    });
    expect(stderr).toMatch(/error\[api-not-served\].*MutatingAdmissionPolicy.*v1beta1/);

    await stack.aws.ec2.send(new TerminateInstancesCommand({ InstanceIds: [instance] }));
    configure(3);
    await stack.apply();
    expect([...stack.aws.placementGroups.keys()]).toEqual([await selected()]);
  });

  test('switching it on again hands the group over with its id', async () => {
    const before = groups();
    expect(inState()).toEqual([before[0].id]);
    const web = {
      image: 'web:1',
      replicas: 2,
      resources: { requests: { cpu: 1 } },
      podDisruptionBudget: { maxUnavailable: 1 },
    };
    configure(3, { provisioner }, { workloads: { web } });
    await stack.apply();
    expect(inState()).toEqual([]);
    expect(groups()).toEqual(before);
  });

  test('destroy removes the workloads first, and keeps the provisioner until it has deleted its groups', async () => {
    const { box, cluster, aws } = stack;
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
    expect(groups()).toHaveLength(1);
    expect(await budgets()).toEqual([]);

    aws.placementGroups.clear();
    expect((await destroy).exitCode, progress).toBe(0);
    expect(await stack.revisions()).toEqual([]);
  });
});
