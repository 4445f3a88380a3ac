import { expect, test } from 'vitest';
import { describeWith, karpenterCharts, NODE_POOLS, sandbox, startCluster, startRegistry } from './rig/index.js';

describeWith(['cluster', 'crds', 'helm', 'registry'], 'the rig', () => {
  test('installs the stand-in charts, takes EKS tokens, and keeps objects over a restart', async () => {
    const cluster = await startCluster({ crds: false });
    const charts = await karpenterCharts();
    const box = sandbox({}, cluster);
    await box.run('helm3', ['install', 'karpenter-crd', charts.crd]);
    await box.run('helm4', ['install', 'karpenter', charts.controller, '--set', 'settings.clusterName=demo']);
    await cluster.installCrds();
    await cluster.restart();

    const values = await cluster.must('GET', '/api/v1/namespaces/default/configmaps/karpenter-values');
    expect(JSON.parse(values.data.values)).toEqual({ settings: { clusterName: 'demo' } });
    expect((await cluster.request('GET', NODE_POOLS, undefined, { token: 'k8s-aws-v1.x' })).status).toBe(200);
    expect((await cluster.request('GET', NODE_POOLS, undefined, { token: 'other' })).status).toBe(401);
    const pool = { apiVersion: 'karpenter.sh/v1', kind: 'NodePool', metadata: { name: 'empty' }, spec: {} };
    expect((await cluster.dryRun(pool)).status).toBe(422);
  });

  test('serves a registry', async () => {
    const registry = await startRegistry();
    expect((await sandbox().run('crane', ['catalog', registry.host])).stdout).toBe('');
  });
});
