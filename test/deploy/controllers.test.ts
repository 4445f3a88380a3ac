import { expect, test } from 'vitest';
import type { KubeClient } from '../../src/clients/kube/client.js';
import { readControllers } from '../../src/deploy/live.js';

// The labels are those of `karpenter.labels` in the chart's _helpers.tpl.
const deployment = (name: string, label: string, chart?: string) => ({
  metadata: { name, labels: { 'app.kubernetes.io/name': label, ...(chart && { 'helm.sh/chart': chart }) } },
});

test("the controller is found under the chart's nameOverride and fullnameOverride", async () => {
  const deployments = [
    deployment('karpenter-scaler', 'scaler', 'karpenter-1.14.1'),
    deployment('autoscaler', 'karpenter', 'karpenter-1.14.1'),
    deployment('by-hand', 'karpenter'),
    deployment('web', 'web', 'karpenter-workloads-0.1.0'),
    deployment('coredns', 'coredns', 'coredns-1.0.0'),
  ];
  const list = async (_: unknown, { labelSelector }: { labelSelector: string }) => {
    const [key = '', value] = labelSelector.split('=');
    return deployments.filter(({ metadata: { labels } }) =>
      Object.entries(labels).some((label) => label[0] === key && (value ?? label[1]) === label[1]),
    );
  };
  const found = await readControllers({ list } as unknown as KubeClient);
  expect(found.map(({ metadata }) => metadata.name)).toEqual(['karpenter-scaler', 'autoscaler', 'by-hand']);
});
