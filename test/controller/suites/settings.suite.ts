// What reaches the launch request of an `InstanceTypeSetting` and of a `placementStrategy`.

import type { Json } from '../../e2e/rig/kube-client.js';
import { FEW_TYPES, RELEASES } from '../../e2e/rig/living/world.js';
import type { Scenario, Suite } from '../scenario.js';
import { TYPE, ZONE } from './drift/edits.js';
import { LINUX, nodeClass, nodePool, pod, requirement, type Fields } from './objects.js';

const FAMILY = 'karpenter.k8s.aws/instance-family';

function setting(name: string, key: string, value: string, spec: Json) {
  const selectors = [{ key, values: [value] }];
  return {
    apiVersion: 'karpenter.sh/v1alpha5',
    kind: 'InstanceTypeSetting',
    metadata: { name },
    spec: { selectors, ...spec },
  };
}

/** Every field that each family takes, and every flag that Bottlerocket has a setting for. */
const SETTINGS = [
  setting('family', FAMILY, 'c5', {
    maxPods: 21,
    kubeletConfiguration: {
      clusterDNS: ['169.254.20.10'],
      cpuCFSQuota: false,
      kubeReserved: { memory: '700Mi' },
      systemReserved: { cpu: '50m' },
      evictionHard: { 'memory.available': '3%' },
      evictionSoft: { 'memory.available': '6%' },
      evictionSoftGracePeriod: { 'memory.available': '45s' },
      evictionMaxPodGracePeriod: 30,
      imageGCHighThresholdPercent: 75,
      imageGCLowThresholdPercent: 55,
    },
  }),
  setting('type', TYPE, 'c5.xlarge', {
    weight: 10,
    kubeletConfiguration: {
      extraArguments: [
        '--max-pods=22 --kube-reserved=memory=900Mi',
        '--allowed-unsafe-sysctls=net.core.somaxconn,kernel.msgmax --cluster-domain=example.local',
        '--container-log-max-files=3 --container-log-max-size=20Mi --cpu-manager-policy=static',
        '--cpu-manager-reconcile-period=5s --event-burst=11 --event-qps=12 --kube-api-burst=13 --kube-api-qps=14',
        '--memory-manager-policy=None --registry-burst=15 --registry-qps=16 --seccomp-default',
        '--topology-manager-policy=best-effort --topology-manager-scope=pod --pod-max-pids=4096',
        '--rotate-server-certificates=false --v=4',
      ],
    },
  }),
];

const TYPES = ['m5.large', 'c5.large', 'c5.xlarge'];

/** A node of each of `TYPES`, in one zone. A variant's nodes have another pool's name, so the pods select a label. */
function launched(name: string, fields: Fields, settings: Json[] = SETTINGS): Scenario {
  const pool = nodePool(name, {
    'template.metadata.labels': { fleet: name },
    'template.spec.requirements': [LINUX, requirement(TYPE, 'In', ...TYPES), requirement(ZONE, 'In', 'eu-west-1a')],
  });
  const workloads = TYPES.map((type, index) =>
    pod(`app-${index}`, name, { 'karpenter.sh/nodepool': undefined, fleet: name, [TYPE]: type }),
  );
  return { name, config: { documents: [pool, nodeClass(name, fields), ...settings] }, workloads };
}

const OWN_KUBELET = { kubelet: { maxPods: 20, kubeReserved: { cpu: '90m', memory: '600Mi' } } };
const BOTTLEROCKET = { ...OWN_KUBELET, amiSelectorTerms: [{ alias: `bottlerocket@v${RELEASES.bottlerocket[0]}` }] };

const settingScenarios = [
  launched('al2023', OWN_KUBELET),
  launched('al2023-script', { ...OWN_KUBELET, userData: '#!/bin/bash\necho mine' }),
  launched('bottlerocket', BOTTLEROCKET),
  launched('bottlerocket-toml', {
    ...BOTTLEROCKET,
    userData: '[settings]\nmotd = "echo mine"\n[settings.kubernetes]\nevent-qps = 1',
  }),
];

const few = (maxPods: number) => [setting('few', TYPE, 'c5.large', { maxPods })];
const placed = (name: string, placementStrategy: Json) => launched(`placed-${name}`, { placementStrategy }, few(21));

/** `was` and `is` are the class's fields, and the settings. */
function changed(name: string, was: [Fields, Json[]], is: [Fields, Json[]]): Scenario {
  return { ...launched(name, ...was), edit: launched(name, ...is).config };
}

const partitions = (count: number) => ({ placementStrategy: { partition: { count } } });

export const suite: Suite = {
  name: 'settings',
  runs: ['1.15.0'],
  living: { instanceTypes: FEW_TYPES },
  keepsRequests: true,
  scenarios: [
    ...settingScenarios,
    placed('cluster', { cluster: { enabled: true } }),
    placed('spread', { spread: { spreadLevel: 'rack' } }),
    placed('partition', { partition: { count: 2 } }),
    placed('existing', { existing: { arn: 'arn:aws:ec2:eu-west-1:123456789012:placement-group/racks' } }),
    changed('setting-added', [{}, []], [{}, few(21)]),
    changed('setting-changed', [{}, few(21)], [{}, few(22)]),
    changed('setting-removed', [{}, few(21)], [{}, []]),
    changed('strategy-added', [{}, few(21)], [partitions(2), few(21)]),
    changed('strategy-changed', [partitions(2), few(21)], [partitions(3), few(21)]),
  ],
};
