import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { describeWith, NODE_CLASSES, NODE_POOLS } from '../rig/index.js';
import { useWarmProvider } from '../rig/warm-provider.js';
import { NO_QUEUE, startStack } from './stack.js';

const CRD = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions/nodepools.karpenter.sh';
const chart = (name: string) => `apiVersion: v2\nname: ${name}\nversion: 0.1.0\n`;

describeWith(['terraform', 'helm', 'cluster', 'crds', 'aws'], '--adopt', () => {
  test('takes over what kubectl and other releases made, in place, and outlives their uninstall', async () => {
    // The CRDs come from a server-side apply, as kubectl's do.
    const stack = await startStack({ terraform: NO_QUEUE }, { crds: undefined });
    await useWarmProvider(stack.box);
    const { box, cluster, karpctl, charts } = stack;
    const helm = (...args: string[]) => box.run('helm', args);
    await karpctl(['render']);
    const manifest = (name: string) => readFileSync(box.path('karpctl.out/manifests', name), 'utf8');
    box.write({
      'pools/Chart.yaml': chart('pools'),
      'pools/templates/pool.yaml': manifest('nodepools.yaml').replace('cpu: 1000', 'cpu: 5\n    pods: 9'),
      'platform/Chart.yaml': chart('platform'),
      'platform/templates/class.yaml': manifest('ec2nodeclasses.yaml'),
      'platform/templates/other.yaml': 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: other}\n',
    });
    await helm('install', 'old-pools', './pools', '-n', 'default');
    await helm('install', 'platform', './platform', '-n', 'default');
    await helm('install', 'karpenter', charts.controller, '-n', 'kube-system');
    await stack.addClaim('a', 'default');
    const paths = [
      `${NODE_POOLS}/default`,
      `${NODE_CLASSES}/default`,
      CRD,
      '/api/v1/namespaces/kube-system/serviceaccounts/karpenter',
    ];
    const uids = () => Promise.all(paths.map(async (path) => (await cluster.must('GET', path)).metadata.uid));
    const before = { uids: await uids(), revisions: await stack.revisions() };
    expect((await stack.pool()).spec.limits.pods).toBe(9);

    expect(await stack.planJson('--out', 'p')).toMatchObject({ needs: ['--adopt'], pools: [{ impact: 'none' }] });
    expect((await karpctl(['apply', 'p', '--auto-approve'], 1)).stderr).toContain('error[adoption-needed]');
    expect(await stack.revisions()).toEqual(before.revisions);

    const { stdout, stderr } = await stack.apply('p', '--adopt');
    expect(stdout).toContain(
      'removed {\n  from = helm_release.old_pools\n\n  lifecycle {\n    destroy = false\n  }\n}',
    );
    expect(stdout).toContain('from = helm_release.karpenter\n');
    expect(stderr).toContain('The release default/platform stays, since it also holds ConfigMap/other');
    expect((await stack.pool()).spec.limits).toEqual({ cpu: 1000, memory: '4000Gi' });
    expect(await stack.revisions()).toEqual([
      'karpenter 1 superseded',
      'karpenter 2 deployed',
      'karpenter-crd 1 deployed',
      'karpenter-resources 1 deployed',
      'platform 1 deployed',
    ]);

    await helm('uninstall', 'old-pools', '-n', 'default', '--ignore-not-found');
    await helm('uninstall', 'platform', '-n', 'default');
    expect((await cluster.request('GET', '/api/v1/namespaces/default/configmaps/other')).status).toBe(404);
    expect(await uids()).toEqual(before.uids);
    await karpctl(['plan', '--detailed-exitcode']);

    const backup = readdirSync(box.path('karpctl.out/backups')).find((name) => name.startsWith('default.old-pools.'));
    await box.run('kubectl', ['create', '-f', `karpctl.out/backups/${backup}`]);
    expect((await helm('get', 'manifest', 'old-pools', '-n', 'default')).stdout).toContain('pods: 9');
  });
});
