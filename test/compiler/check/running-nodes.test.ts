// Mistakes that show only once an instance runs. The inputs are model-written, after public reports.

import { describe, expect, it } from 'vitest';
import { kind } from './kind.js';
import {
  among,
  asYaml,
  AWS,
  CAPACITY,
  deployment,
  disk,
  filesOf,
  nodeClass,
  pool,
  TYPE,
  verdict,
} from './manifests.js';
import { validate } from './support.js';

const bottlerocket = (userData: string, more = {}) => [nodeClass({ alias: 'bottlerocket@v1.64.0', userData, ...more })];
const sysctl = (line: string) => bottlerocket(`[settings.kernel.sysctl]\n${line}\n`);
const found = (objects: unknown[]) => validate({ 'all.yaml': asYaml(objects) }, 'all.yaml');

kind("a setting that Bottlerocket's API refuses", [
  [
    'a number for a sysctl',
    'error bottlerocket-setting-type',
    sysctl('"vm.max_map_count" = 262144'),
    sysctl('"vm.max_map_count" = "262144"'),
    sysctl('"vm.max_map_count" = ${COUNT}'),
  ],
  ['an unquoted sysctl', 'error bottlerocket-setting-type', sysctl('vm.max_map_count = "262144"')],
  [
    'a text for a switch',
    'error bottlerocket-setting-type',
    bottlerocket('[settings.host-containers.admin]\nenabled = "true"\n'),
    bottlerocket('[settings.host-containers.admin]\nenabled = true\n'),
    bottlerocket('[settings.kernel.hugepages]\nnewer = 1\n'),
  ],
]);

const RAID = { instanceStorePolicy: 'RAID0' };
const ownDisks = (name = 'disks', mode = 'always') =>
  `[settings.bootstrap-commands.${name}]\ncommands = [["apiclient", "ephemeral-storage", "init"]]\nmode = "${mode}"\n`;
const oldPin = (version: string, release: string) => ({
  version,
  nodeClass: { ...RAID, amiSelectorTerms: [{ alias: `bottlerocket@${release}` }] },
});

kind('RAID0 on Bottlerocket', [
  [
    'a command of your own',
    'warning instance-store-conflict',
    bottlerocket(ownDisks(), RAID),
    bottlerocket(ownDisks()),
    bottlerocket(ownDisks('disks', 'off'), RAID),
    bottlerocket(ownDisks('000-mount-instance-storage'), RAID),
    { version: '1.0.8', nodeClass: { ...RAID, userData: ownDisks() } },
  ],
  [
    'an image without bootstrap commands',
    'warning instance-store-conflict',
    oldPin('1.14.1', 'v1.21.1'),
    oldPin('1.14.1', 'v1.22.0'),
    oldPin('1.0.8', 'v1.21.1'),
  ],
]);

const flagged = (labels: string) => [
  nodeClass({
    userData: `apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec:\n  kubelet:\n    flags:\n      - --node-labels=${labels}\n`,
  }),
];
const labelled = (key: string) => bottlerocket(`[settings.kubernetes.node-labels]\n"${key}" = "yes"\n`);

kind('a label that the kubelet may not set', [
  [
    'in a flag',
    'warning user-data-labels',
    flagged('team=web,node-role.kubernetes.io/worker=true'),
    flagged('team=web,node.kubernetes.io/role=worker'),
    flagged('topology.kubernetes.io/zone=a,notk8s.io/role=worker'),
  ],
  ['in TOML', 'warning user-data-labels', labelled('node.k8s.io/role'), labelled('a.kubelet.kubernetes.io/role')],
]);

const al2 = (script: string) => ({
  kubernetesVersion: '1.32',
  nodeClass: {
    amiFamily: 'AL2',
    amiSelectorTerms: [{ alias: 'al2@v20250519' }],
    blockDeviceMappings: [],
    userData: `#!/bin/bash\n${script}\n`,
  },
});
const rooted = (size: string, more = {}) => [nodeClass({ blockDeviceMappings: [disk('/dev/xvda', size)], ...more })];
const pinned = (kubernetesVersion: string, release: string) => ({
  kubernetesVersion,
  nodeClass: { amiSelectorTerms: [{ alias: `bottlerocket@${release}` }] },
});

kind('an image and its start', [
  [
    'a second bootstrap',
    'warning user-data-not-run',
    al2("/etc/eks/bootstrap.sh demo --kubelet-extra-args '--max-pods=10'"),
    al2("sed -i 's/a/b/' /etc/eks/bootstrap.sh"),
  ],
  [
    '20G, which is 19Gi',
    'warning volume-smaller-than-image',
    rooted('20G'),
    rooted('20Gi'),
    rooted('20G', { amiFamily: 'AL2023', amiSelectorTerms: [{ name: 'corp-*' }] }),
  ],
  [
    'a Kubernetes version that Bottlerocket dropped',
    'error missing-ami-release',
    pinned('1.30', 'v1.64.0'),
    pinned('1.30', 'v1.63.0'),
  ],
]);

const evicting = (soft: string, hard: string, type = 'm6i.4xlarge', signal = 'memory.available') => [
  pool({ requirements: [among(TYPE, type), among(CAPACITY, 'on-demand')] }),
  nodeClass({
    kubelet: {
      evictionSoft: { [signal]: soft },
      evictionSoftGracePeriod: { [signal]: '1m' },
      evictionHard: { [signal]: hard },
    },
  }),
];

kind('a soft eviction that never comes', [
  ['in one unit', 'warning soft-eviction-unreached', evicting('200Mi', '500Mi'), evicting('1Gi', '500Mi')],
  [
    'of the disk',
    'warning soft-eviction-unreached',
    evicting('10%', '10%', 'm6i.large', 'nodefs.available'),
    evicting('15%', '10%', 'm6i.large', 'nodefs.available'),
    evicting('1Gi', '10%', 'm6i.large', 'nodefs.available'),
  ],
  ['on large types', 'note soft-eviction-unreached', evicting('500Mi', '5%'), evicting('500Mi', '5%', 'm6i.large')],
  ['on small types', 'note soft-eviction-unreached', evicting('5%', '500Mi', 'm6i.large'), evicting('5%', '500Mi')],
]);

function guarded(fields: Record<string, unknown>, annotation = 'true', spec = {}) {
  const workload = deployment(spec);
  Object.assign(workload.spec.template.metadata, { annotations: { 'karpenter.sh/do-not-disrupt': annotation } });
  return [pool(fields), nodeClass(), workload];
}

kind('expiry', [
  [
    'within minutes',
    'note short-node-lifetime',
    [pool({ expireAfter: '19m' })],
    [pool({ expireAfter: '1h' })],
    [pool({ expireAfter: 'Never' })],
  ],
  [
    'under a pod that may not be disrupted',
    'note do-not-disrupt-outlasts-expiry',
    guarded({ expireAfter: '24h' }),
    guarded({ expireAfter: '24h', terminationGracePeriod: '1h' }),
    guarded({ expireAfter: 'Never' }),
    guarded({ expireAfter: '24h' }, '30m'),
    [
      pool({ name: 'calm', labels: { tier: 'calm' }, expireAfter: 'Never' }),
      ...guarded({ expireAfter: '24h' }, 'true', { nodeSelector: { tier: 'calm' } }),
    ],
  ],
]);

function daemon(...switches: string[]) {
  const env = switches.map((name) => ({ name, value: 'true' }));
  return { ...deployment({ containers: [{ name: 'main', image: 'agent:1', env }] }), kind: 'DaemonSet' };
}

describe('an add-on', () => {
  const beside = async (config: Record<string, unknown>, addOn: unknown) => {
    const files = { ...filesOf(config), 'add-on.yaml': asYaml([addOn]) };
    return (await validate(files, 'karpctl.yaml', 'add-on.yaml')).map(({ code, at }) => `${code} @ ${at}`);
  };

  it.each(['AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG', 'ENABLE_POD_ENI'])('takes an interface with %s', async (name) => {
    expect(await beside({}, daemon(name))).toEqual([`eni-not-reserved @ - name: ${name}`]);
    expect(await beside({ values: { settings: { reservedENIs: '1' } } }, daemon(name))).toEqual([]);
    expect(await beside({}, daemon(name, 'ENABLE_PREFIX_DELEGATION'))).toEqual([]);
    expect(await verdict([pool(), nodeClass(), daemon(name)])).toEqual([]);
  });

  it('drains on a rebalance recommendation', async () => {
    const handler = daemon('ENABLE_REBALANCE_DRAINING');
    const of = (type: string) => pool({ requirements: [among(CAPACITY, type)] });
    expect(await verdict([of('spot'), handler])).toEqual(['note rebalance-draining']);
    expect(await verdict([of('on-demand'), handler])).toEqual([]);
    expect(await verdict([of('spot'), daemon('ENABLE_REBALANCE_MONITORING')])).toEqual([]);
  });
});

describe('the cause', () => {
  it('of a pod without storage is the local disks that are not counted', async () => {
    const messages = async (family: string, more = {}) => {
      const dense = pool({ requirements: [among(`${AWS}instance-family`, family)] });
      const pod = deployment({}, { 'ephemeral-storage': '900Gi' });
      return (await found([dense, nodeClass(more), pod])).map(({ message }) => message);
    };
    expect(await messages('i3en')).toEqual([expect.stringContaining('only with instanceStorePolicy: RAID0')]);
    expect(await messages('i3en', RAID)).toEqual([]);
    expect(await messages('m6i')).toEqual([expect.stringMatching(/ephemeral-storage 900Gi\.$/)]);
  });

  it("of a tiny root is that EC2 refuses it, where the image is AWS's", async () => {
    const own = { amiFamily: 'AL2023', amiSelectorTerms: [{ name: 'corp-*' }] };
    expect(await found(rooted('2Gi'))).toMatchObject([{ message: expect.stringContaining('EC2 refuses') }]);
    expect(await found(rooted('2Gi', own))).toMatchObject([{ message: expect.stringMatching(/only 2Gi\.$/) }]);
  });
});
