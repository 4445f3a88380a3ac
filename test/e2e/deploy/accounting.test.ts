// What needs more than a recorded plan. The scenarios share one stack, and run in order.

import { appendFileSync, cpSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { describeWith, NODE_CLAIMS, NODE_CLASSES, NODE_POOLS, REGION, type Json } from '../rig/index.js';
import { recordPlans } from './record-plans.js';
import { useWarmProvider } from '../rig/warm-provider.js';
import { ALLOW, NO_QUEUE, startStack, type Stack } from './stack.js';

const limit = (cpu: number) => ({ values: { nodePools: { default: { limits: { cpu } } } } });

if (process.env.KARPCTL_RECORD_PLANS) test('records the plans of the unit tests', { timeout: 1_800_000 }, recordPlans);

describeWith(['terraform', 'cluster', 'crds', 'aws'], 'apply judges what will really be installed', () => {
  let stack: Stack;
  let before: unknown;

  async function inventory() {
    const lists = await Promise.all([NODE_POOLS, NODE_CLASSES, NODE_CLAIMS].map((it) => stack.cluster.must('GET', it)));
    return [
      lists.flatMap(({ items }) => items.map(({ metadata }: Json) => metadata.uid)),
      [...stack.aws.accessEntries],
    ];
  }

  async function refused(...flags: string[]) {
    const { output } = await stack.karpctl(['apply', '--auto-approve', ...flags], 1);
    expect(await inventory()).toEqual(before);
    return output;
  }

  /** Does something once a run has rendered, and before it has planned. */
  function meanwhile(act: () => unknown) {
    const undo = stack.aws.use(async (call, next) => {
      if (call.action === 'DescribeCluster') await (undo(), act());
      return next();
    });
  }

  beforeAll(async () => {
    stack = await startStack({ terraform: NO_QUEUE });
    await useWarmProvider(stack.box);
    await stack.apply('--', '-target=helm_release.resources');
    await stack.addClaim('a', 'default');
    before = await inventory();
  }, 600_000);

  test("a state that -target left without outputs is still its cluster's", async () => {
    await stack.aws.createCluster('second', { cluster: stack.cluster });
    stack.configure({ config: { name: 'second' } });
    expect(await refused(...ALLOW)).toContain('state belongs to the cluster "demo"');
  });

  test('another command cannot render into the folder of an apply', async () => {
    stack.configure(limit(200));
    const others: string[] = [];
    meanwhile(async () => {
      for (const command of ['render', 'plan'])
        others.push((await stack.box.karpctl([command, '--set', 'nodePools.default.enabled=false'])).stderr);
    });
    await stack.apply();
    expect(others).toEqual(Array(2).fill(expect.stringContaining('error[folder-locked]')));
    expect((await stack.pool()).spec.limits.cpu).toBe(200);
    expect(await inventory()).toEqual(before);
  });

  test('nor can anything else change it unseen', async () => {
    meanwhile(() => appendFileSync(stack.box.path('karpctl.out/chart/values.yaml'), 'nodePools: {}\n'));
    expect(await refused(...ALLOW)).toMatch(/stale-plan.*chart\/values.yaml/);
  });

  test("a hook, CRDs in crds/ and an override of the controller's values each get their reason", async () => {
    const { box, charts, root } = stack;
    cpSync(charts.crd, box.path('karpenter-crd'), { recursive: true });
    renameSync(box.path('karpenter-crd/templates'), box.path('karpenter-crd/crds'));
    box.write({
      'karpctl.out/terraform/override.tf':
        'resource "helm_release" "controller" {\n  set = [{ name = "settings.clusterCABundle", value = "eA==" }]\n}\n',
    });
    stack.configure({
      values: { nodePools: { default: { metadata: { annotations: { 'helm.sh/hook': 'post-upgrade' } } } } },
      terraform: { charts: { controller: charts.controller, crds: 'karpenter-crd' } },
    });
    const output = await refused();
    rmSync(join(root, 'override.tf'));
    expect(output).toContain('default: pool deleted, with its 1 node at once');
    expect(output).toContain('Take the annotation helm.sh/hook out');
    expect(output).toContain('cannot confirm that the new CRD chart renders nodepools.karpenter.sh');
    expect(output).toContain('The "set" of helm_release.controller has been overridden');
    for (const flag of ALLOW) expect(output).toContain(`add ${flag}`);
  });

  test("another state's queue is not taken, and the advice deletes nothing", async () => {
    const { box, charts } = stack;
    const headers = {
      Authorization: `AWS4-HMAC-SHA256 Credential=testing/20250101/${REGION}/sqs/aws4_request, SignedHeaders=host, Signature=0`,
      'Content-Type': 'application/x-amz-json-1.0',
      'X-Amz-Target': 'AmazonSQS.CreateQueue',
    };
    await fetch(stack.aws.url, { method: 'POST', headers, body: JSON.stringify({ QueueName: 'Karpenter-demo' }) });
    stack.configure({ ...limit(200), terraform: { queue: undefined } });
    expect(await refused(...ALLOW, '--adopt')).toMatch(/name-taken\].* has the queue Karpenter-demo, which/);

    // The real chart of the CRDs is known by its content too, here in an archive of another name.
    await box.run('tar', ['czf', 'any.tgz', '-C', charts.folder, 'karpenter-crd']);
    const sources = { controller: charts.controller, crds: 'any.tgz' };
    stack.configure({ ...limit(200), terraform: { queue: 'Karpenter-demo', charts: sources } });
    const { needs, resources } = await stack.planJson();
    expect(needs).toEqual([]);
    expect(resources).toContainEqual({ address: 'helm_release.crds', action: 'update', imported: false });
    expect(resources.filter(({ action }: Json) => action !== 'update')).toEqual([]);
  });
});
