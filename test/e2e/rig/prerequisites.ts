// What an EKS cluster and its account have before Karpenter comes, and `plan` looks for.

import type { Aws } from './aws/index.js';
import type { Cluster } from './cluster.js';

export const SYSTEM_NODE = '/api/v1/nodes/system';
export const AGENT = '/apis/apps/v1/namespaces/kube-system/daemonsets/eks-pod-identity-agent';
export const DNS = '/apis/discovery.k8s.io/v1/namespaces/kube-system/endpointslices/kube-dns';

const collectionOf = (path: string) => path.slice(0, path.lastIndexOf('/'));

/** A DaemonSet of kube-system whose pods no node takes, so that they count in no scheduling. */
export function idleDaemonSet(cluster: Cluster, name: string) {
  const labels = { 'app.kubernetes.io/name': name };
  const spec = { nodeSelector: { 'example.com/none': 'true' }, containers: [{ name: 'main', image: name }] };
  return cluster.must('POST', collectionOf(AGENT), {
    metadata: { name, labels },
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
  });
}

/** The Pod Identity agent, and a DNS server that is ready. */
export async function seedAddOns(cluster: Cluster) {
  await idleDaemonSet(cluster, 'eks-pod-identity-agent');
  await cluster.must('POST', collectionOf(DNS), {
    metadata: { name: 'kube-dns', labels: { 'kubernetes.io/service-name': 'kube-dns' } },
    addressType: 'IPv4',
    endpoints: [{ addresses: ['10.0.0.10'], conditions: { ready: true } }],
  });
}

/** The add-ons, and a node outside Karpenter that takes only critical pods. */
export async function seedSystem(cluster: Cluster) {
  await seedAddOns(cluster);
  await cluster.must('POST', collectionOf(SYSTEM_NODE), {
    metadata: { name: 'system', labels: { 'kubernetes.io/os': 'linux' } },
    status: { conditions: [{ type: 'Ready', status: 'True' }] },
  });
  // This also lifts the taint that the API server gives a new node.
  const taints = [{ key: 'CriticalAddonsOnly', effect: 'NoSchedule' }];
  await cluster.must('PATCH', SYSTEM_NODE, { spec: { taints } });
}

/** Spot's service-linked role. Only its name matters. */
export async function seedAccount({ clientConfig }: Pick<Aws, 'clientConfig'>) {
  const { CreateRoleCommand, IAMClient } = await import('@aws-sdk/client-iam');
  const iam = new IAMClient(clientConfig);
  const Statement = [{ Effect: 'Allow', Principal: { Service: 'spot.amazonaws.com' }, Action: 'sts:AssumeRole' }];
  const AssumeRolePolicyDocument = JSON.stringify({ Version: '2012-10-17', Statement });
  await iam.send(new CreateRoleCommand({ RoleName: 'AWSServiceRoleForEC2Spot', AssumeRolePolicyDocument }));
  iam.destroy();
}
