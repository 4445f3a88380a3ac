// Model-written inputs, each after an issue of aws/karpenter-provider-aws or kubernetes-sigs/karpenter.

import { among, AWS, deployment, disk, nodeClass, pool, TYPE, type Input } from './manifests.js';

const window = (schedule: string, duration: string, reasons: string[]) => ({
  nodes: '20%',
  schedule,
  duration,
  reasons,
});
const named = (name: string) => nodeClass({ amiFamily: 'AL2023', amiSelectorTerms: [{ name }] });
const misindented = pool();
Object.assign(misindented.spec.template, { disruption: { consolidateAfter: '60m' } });

export const REPORTS: [report: string, input: Input, finding: string][] = [
  [
    'aws 5293',
    [pool({ taints: [{ key: 'fsx.csi.aws.com/agent-not-ready', effect: 'NoExecute' }] })],
    'warning misplaced-startup-taint',
  ],
  [
    'sigs 1479',
    [pool({ labels: { app: 'kong' }, startupTaints: [{ key: 'app', value: 'kong', effect: 'NoSchedule' }] })],
    'warning misplaced-startup-taint',
  ],
  [
    'aws 6821',
    [nodeClass({ amiFamily: 'Custom', userData: '#!/bin/bash\n/etc/eks/bootstrap.sh demo\n' })],
    'warning user-data-taints',
  ],
  ['aws 7731', [named('amazon-eks-node-*-nvidia-*')], 'warning ami-for-other-kubernetes'],
  ['aws 7893', [pool(), named('amazon-eks-node-al2023-x86_64-standard-1.33-v20250704')], 'note ami-architecture'],
  [
    'aws 5292',
    [nodeClass({ subnetSelectorTerms: [{ id: 'ssubnet-0a1b2c3d' }, { id: 'subnet-0a1b2c3e' }] })],
    'warning malformed-id',
  ],
  [
    'aws 6024',
    {
      terraform: { controllerRole: 'own' },
      values: { settings: { interruptionQueue: 'arn:aws:sqs:us-east-1:123456789012:q' } },
    },
    'error invalid-controller-value',
  ],
  ['aws 8282', { values: { controller: { clusterName: 'demo' } } }, 'warning unknown-controller-value'],
  ['aws 6659', [nodeClass({ role: 'KarpenterControllerRole-demo' })], 'warning controller-role-for-nodes'],
  [
    'sigs 2183',
    [
      pool({
        disruption: {
          budgets: [window('0 1 * * 1', '4h', ['Drifted', 'Underutilized']), { nodes: '35%', reasons: ['Empty'] }],
        },
      }),
    ],
    'warning budget-gap',
  ],
  [
    'aws 7026',
    [
      pool({
        disruption: {
          budgets: [window('0 6 * * *', '20h', ['Empty']), window('0 2 * * *', '4h', ['Underutilized', 'Empty'])],
        },
      }),
    ],
    'warning budget-gap',
  ],
  ['aws 4362', [pool({ requirements: [among('node.kubernetes.io/instance-family', 'm5')] })], 'warning misspelt-label'],
  [
    'aws 9553',
    [pool(), deployment({ nodeSelector: { 'karpenter.sh/registered': 'true' } })],
    'warning workload-no-pool',
  ],
  [
    'sigs 2890',
    [pool({ requirements: [among(TYPE, 'm5.8xlarge')] }), nodeClass(), deployment({}, { cpu: 16, memory: '120Gi' })],
    'warning workload-no-pool',
  ],
  [
    'aws 3217',
    [pool({ requirements: [among(`${AWS}instance-family`, 'g5g')] }), nodeClass({ alias: 'al2@v20250519' })],
    'error no-instance-types',
  ],
  [
    'sigs 2664',
    [
      nodeClass({
        alias: 'bottlerocket@v1.64.0',
        blockDeviceMappings: [disk('/dev/xvdb', '100Gi', { encrypted: true })],
      }),
    ],
    'note bottlerocket-root-volume',
  ],
  [
    'aws 7409',
    [pool({ requirements: [{ key: `${AWS}instance-family`, operator: 'NotIn', values: ['m4', 'm5', 'r5'] }] })],
    'note family-variants-allowed',
  ],
  ['sigs 2566', { version: '1.8.0' }, 'warning broken-karpenter-release'],
  ['sigs 2509', { version: '1.7.0' }, 'warning broken-karpenter-release'],
  ['aws 5938', [misindented], 'error unknown-field'],
];
