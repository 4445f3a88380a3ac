// What the script asks a release about. The answers come from that release's own code, and none stands here.

import type { Value, ValueMap } from '../../src/base/tree.js';

/** A field, and its value before and after. `undefined` is absent. */
export type Edit = [field: string, before: Value | undefined, after: Value | undefined];

const taint = { key: 'a', effect: 'NoSchedule' };
const other = { key: 'b', effect: 'NoExecute' };
const disk = (ebs: ValueMap = {}, more: ValueMap = {}): ValueMap => ({
  deviceName: '/dev/xvda',
  ebs: { volumeSize: '20Gi', ...ebs },
  ...more,
});
const card = { networkCardIndex: 0, deviceIndex: 0, interfaceType: 'interface' };
const efa = { networkCardIndex: 0, deviceIndex: 1, interfaceType: 'efa-only' };
const soft = (period: string): ValueMap => ({
  evictionSoft: { 'memory.available': '5%' },
  evictionSoftGracePeriod: { 'memory.available': period },
});
const METADATA_DEFAULTS = {
  httpEndpoint: 'enabled',
  httpProtocolIPv6: 'disabled',
  httpPutResponseHopLimit: 1,
  httpTokens: 'required',
};

export const POOL_EDITS: Edit[] = [
  ['spec.template.metadata.labels', { team: 'a' }, { team: 'b' }],
  ['spec.template.metadata.labels', undefined, { team: '' }],
  ['spec.template.metadata.annotations', undefined, { note: 'x' }],
  ['spec.template.spec.taints', [taint], [taint, other]],
  ['spec.template.spec.taints', [taint], [{ ...taint, value: 'x' }]],
  ['spec.template.spec.startupTaints', undefined, [taint]],
  ['spec.template.spec.nodeClassRef.name', 'main', 'other'],
  ['spec.template.spec.expireAfter', undefined, '719h'],
  ['spec.template.spec.expireAfter', undefined, 'Never'],
  ['spec.template.spec.expireAfter', '0s', 'Never'],
  ['spec.template.spec.terminationGracePeriod', '1h', '2h'],
  ['spec.template.spec.terminationGracePeriod', undefined, '0s'],
  ['spec.template.metadata.labels', undefined, {}],
  ['spec.template.metadata.annotations', undefined, {}],
  ['spec.template.spec.taints', undefined, []],
  ['spec.template.spec.startupTaints', undefined, []],
  ['spec.template.spec.taints', [taint], [taint, taint]],
  ['spec.template.spec.taints', [taint, other], [other, taint]],
  ['spec.template.spec.taints', [taint], [{ ...taint, value: '' }]],
  ['spec.template.spec.startupTaints', [taint], [{ ...taint, value: '' }]],
  [
    'spec.template.spec.taints',
    [{ ...taint, timeAdded: '2025-01-01T00:00:00Z' }],
    [{ ...taint, timeAdded: '2025-01-01T01:00:00+01:00' }],
  ],
  ['spec.template.spec.taints', [other], [taint, other, taint]],
  ['spec.template.spec.expireAfter', '720h', '43200m'],
  ['spec.template.spec.expireAfter', undefined, '720h'],
  ['spec.template.spec.expireAfter', undefined, '719h60m0s'],
  ['spec.template.spec.terminationGracePeriod', '90m', '1h30m'],
  ['spec.template.metadata', undefined, {}],
];

export const CLASS_EDITS: Edit[] = [
  ['spec.userData', 'echo a', 'echo b'],
  ['spec.role', 'node', 'other'],
  ['spec.tags', { team: 'a' }, { team: 'a', cost: 'b' }],
  ['spec.kubelet', { maxPods: 50 }, { maxPods: 60 }],
  ['spec.kubelet', {}, { maxPods: 0 }],
  ['spec.kubelet', {}, { clusterDNS: [] }],
  ['spec.blockDeviceMappings', [disk()], [disk({ volumeSize: '30Gi' })]],
  ['spec.blockDeviceMappings', [disk()], [disk({}, { rootVolume: true })]],
  ['spec.blockDeviceMappings', [disk()], [disk({ volumeSize: '20G' })]],
  ['spec.instanceStorePolicy', undefined, 'RAID0'],
  ['spec.networkInterfaces', [card], [card, efa]],
  ['spec.detailedMonitoring', false, true],
  ['spec.metadataOptions', undefined, { httpPutResponseHopLimit: 2 }],
  ['spec.connectionTracking', undefined, { udpTimeout: 45 }],
  ['spec.context', undefined, 'ctx'],
  ['spec.cpuOptions', undefined, { nestedVirtualization: 'enabled' }],
  ['spec.associatePublicIPAddress', false, true],
  ['spec.placementGroupSelector', undefined, { name: 'hpc' }],
  ['spec.amiFamily', undefined, 'Custom'],
  ['spec.amiSelectorTerms', [{ alias: 'al2023@latest' }], [{ alias: 'bottlerocket@latest' }]],
  ['spec.tags', undefined, {}],
  ['spec.kubelet', undefined, {}],
  ['spec.blockDeviceMappings', undefined, []],
  ['spec.userData', undefined, ''],
  ['spec.detailedMonitoring', undefined, false],
  ['spec.associatePublicIPAddress', undefined, false],
  ['spec.blockDeviceMappings', [disk()], [disk({ encrypted: false })]],
  ['spec.userData', 'echo a', 'echo a\n'],
  ['spec.kubelet', { kubeReserved: { memory: '1Gi' } }, { kubeReserved: { memory: '1024Mi' } }],
  ['spec.amiFamily', undefined, 'AL2023'],
  ['spec.blockDeviceMappings', [disk()], [disk({}, { rootVolume: false })]],
  [
    'spec.blockDeviceMappings',
    [disk(), disk({}, { deviceName: '/dev/xvdb' })],
    [disk({}, { deviceName: '/dev/xvdb' }), disk()],
  ],
  ['spec.networkInterfaces', [card, efa], [efa, card]],
  ['spec.kubelet', { clusterDNS: ['10.0.0.1', '10.0.0.2'] }, { clusterDNS: ['10.0.0.2', '10.0.0.1'] }],
  ['spec.kubelet', soft('1m'), soft('60s')],
  ['spec.metadataOptions', undefined, METADATA_DEFAULTS],
  ['spec.metadataOptions', {}, METADATA_DEFAULTS],
  ['spec.metadataOptions', undefined, { httpTokens: 'required' }],
  ['spec.kubelet', { maxPods: 50, podsPerCore: 4 }, { podsPerCore: 4, maxPods: 50 }],
  ['spec.kubelet', { kubeReserved: { cpu: '1', memory: '1Gi' } }, { kubeReserved: { memory: '1Gi', cpu: '1' } }],
  ['spec.kubelet', { maxPods: 50 }, { maxPods: 50, podsPerCore: null }],
  ['spec.kubelet', undefined, { maxPods: null }],
  ['spec.kubelet', { maxPods: 50 }, { maxPods: 50, kubeReserved: {} }],
  ['spec.kubelet', { maxPods: 12 }, { maxPods: 21 }],
  ['spec.kubelet', { clusterDNS: ['10.0.0.1'] }, { clusterDNS: ['10.0.0.1', '10.0.0.2', '10.0.0.2'] }],
  ['spec.kubelet', undefined, { serializeImagePulls: false }],
  ['spec.kubelet', { shutdownGracePeriod: '1m' }, { shutdownGracePeriod: '60s' }],
  [
    'spec.kubelet',
    { allowedUnsafeSysctls: ['net.*', 'kernel.sem'] },
    { allowedUnsafeSysctls: ['kernel.sem', 'net.*'] },
  ],
  ['spec.enclaveOptions', undefined, { enabled: true }],
  ['spec.enclaveOptions', undefined, { enabled: false }],
  ['spec.enclaveOptions', { enabled: false }, { enabled: true }],
  ['spec.cpuOptions', undefined, {}],
];

const hard = (level: string): ValueMap => ({ evictionHard: { 'memory.available': level } });

/** Values of a class's `kubelet`, for the releases that check it themselves. */
export const KUBELETS: ValueMap[] = [
  {},
  ...[0, 110, -1, 1.5, 2 ** 31, true, 'vcpus * 8'].map((maxPods) => ({ maxPods })),
  ...[4, -1, '4'].map((podsPerCore) => ({ podsPerCore })),
  ...[0, -1].map((evictionMaxPodGracePeriod) => ({ evictionMaxPodGracePeriod })),
  ...['5%', '100%', '12.345%', '1e1%', '+5%', '101%', '-1%', '%', '5 %', '500Mi', '-1Gi', '-0', '1GB', ''].map(hard),
  ...['1m', '0', '1.5h', '-1s', '30', '1d', ''].map(soft),
  ...['1Gi', '-1Gi', 'vcpus * 10', 1].map((memory) => ({ kubeReserved: { memory } })),
  ...['1h30m', '-5s', '30', 30, ''].map((shutdownGracePeriod) => ({ shutdownGracePeriod })),
  ...['5s', 5, 'soon'].map((flushFrequency) => ({ logging: { flushFrequency } })),
  ...[2, -1].map((verbosity) => ({ logging: { verbosity } })),
  ...[0.9, 1, '0.9'].map((memoryThrottlingFactor) => ({ memoryThrottlingFactor })),
  ...['1Gi', 1024, 'much'].map((memory) => ({ reservedMemory: [{ numaNode: 0, limits: { memory } }] })),
  ...[80, 101, 70].map((high) => ({ imageGCHighThresholdPercent: high, imageGCLowThresholdPercent: 70 })),
  { evictionHard: { 'memory.free': '5%' } },
  { evictionMinimumReclaim: { 'nodefs.available': '1Gi' } },
  { evictionMinimumReclaim: { 'containerfs.available': '1Gi' } },
  { evictionSoft: { 'memory.available': '5%' } },
  { evictionSoftGracePeriod: { 'memory.available': '1m' } },
  { systemReserved: { 'hugepages-2Mi': '1Gi' } },
  { registerWithTaints: [] },
  { maxpods: 110 },
  { serialiseImagePulls: false },
  { serializeImagePulls: 'false' },
  { serializeImagePulls: false, maxParallelImagePulls: 4, cpuManagerPolicy: 'static', podPidsLimit: -1 },
  { kind: 'KubeletConfiguration', apiVersion: 'kubelet.config.k8s.io/v1beta1' },
  { featureGates: { Anything: true } },
  { featureGates: { Anything: 'true' } },
  { logging: { format: 'json', options: { json: { splitStream: true, infoBufferSize: '1Mi' } } } },
  { logging: { formats: 'json' } },
  { logging: { format: null } },
  { clusterDNS: '10.0.0.1' },
  { clusterDNS: ['10.0.0.1', '10.0.0.2'] },
];
