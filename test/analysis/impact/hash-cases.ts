// Edits, and whether they change Karpenter 1.14.1's hash of the object. Each was checked by decoding both objects into
// Karpenter's Go structs and hashing them with hashstructure 2.0.2.

import type { Value } from '../../../src/base/tree.js';

/** A field, and its value before and after. `undefined` is absent. */
export type Case = [field: string, before: Value | undefined, after: Value | undefined];

const taint = { key: 'a', effect: 'NoSchedule' };
const other = { key: 'b', effect: 'NoExecute' };
const disk = (ebs: object = {}, more: object = {}) => ({
  deviceName: '/dev/xvda',
  ebs: { volumeSize: '20Gi', ...ebs },
  ...more,
});
const card = { networkCardIndex: 0, deviceIndex: 0, interfaceType: 'interface' };
const efa = { networkCardIndex: 0, deviceIndex: 1, interfaceType: 'efa-only' };
const soft = (period: string) => ({
  evictionSoft: { 'memory.available': '5%' },
  evictionSoftGracePeriod: { 'memory.available': period },
});
const METADATA_DEFAULTS = {
  httpEndpoint: 'enabled',
  httpProtocolIPv6: 'disabled',
  httpPutResponseHopLimit: 1,
  httpTokens: 'required',
};

export const POOL_DRIFTS: Case[] = [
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
];

export const POOL_SAME: Case[] = [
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

export const CLASS_DRIFTS: Case[] = [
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
];

export const CLASS_SAME: Case[] = [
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
];
