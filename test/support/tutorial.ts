// The made-up cluster of the tutorial and of the README's picture: three nodes for a web shop, and one for its database.

import { liveBudget, liveNode, livePod } from './cluster.js';

function node(name: string, family: string, memory: [capacity: string, allocatable: string]) {
  const labels = {
    'karpenter.k8s.aws/instance-family': family,
    'karpenter.k8s.aws/instance-category': family[0],
    'karpenter.k8s.aws/instance-size': 'large',
    'node.kubernetes.io/instance-type': `${family}.large`,
    'topology.kubernetes.io/region': 'eu-west-1',
    'topology.kubernetes.io/zone': 'eu-west-1a',
  };
  const spec = {
    nodeClassRef: { group: 'karpenter.k8s.aws', kind: 'EC2NodeClass', name: 'default' },
    requirements: [],
  };
  const objects = liveNode(name, 'default', { labels, spec });
  for (const { status } of objects) [status.capacity.memory, status.allocatable.memory] = memory;
  return objects;
}

export const TUTORIAL_CLUSTER = [
  ...[1, 2, 3].flatMap((n) => [
    ...node(`node-${n}`, 'm5', ['7577Mi', '6903Mi']),
    livePod(`web-${n}`, `node-${n}`, { requests: { cpu: '1500m', memory: '2Gi' } }),
  ]),
  ...node('node-4', 'r5', ['15155Mi', '14481Mi']),
  livePod('db-1', 'node-4', { requests: { cpu: '1', memory: '12Gi' } }),
  liveBudget('web', { maxUnavailable: 1 }, 1),
];
