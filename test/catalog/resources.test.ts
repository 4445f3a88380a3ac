// Each expected figure is worked out from Karpenter's formulas beside it. An m5.large has 2 vCPUs, 8192 MiB and three
// interfaces of ten addresses, so 29 pods; after 7.5% of VM overhead, 7577 MiB remain.

import { expect, test } from 'vitest';
import { addressLimit, allocatableQuantities, capacity, starvedTypes } from '../../src/catalog/resources.js';
import { controllerSettings, nodeSettings } from '../../src/catalog/settings.js';
import { shippedCatalog } from '../../src/catalog/store.js';
import { typeLabels } from '../../src/catalog/type-labels.js';
import { LABEL } from '../../src/karpenter/labels.js';
import type { EC2NodeClassSpec } from '../../src/karpenter/types.js';

const catalog = shippedCatalog();
const type = (name: string) => catalog.find(name)!;
const free = (spec: Partial<EC2NodeClassSpec>, others = {}, name = 'm5.large') =>
  allocatableQuantities(type(name), nodeSettings({ amiFamily: 'AL2023', ...spec }, others));
const mi = (amount: number) => `${amount}Mi`;
const volume = (deviceName: string, volumeSize?: string, rootVolume?: boolean) => ({
  deviceName,
  rootVolume,
  ebs: { volumeSize },
});

test('defaults', () => {
  expect(free({})).toEqual({
    cpu: '1930m',
    memory: mi(7577 - 255 - 11 * 29 - 100),
    pods: '29',
    'ephemeral-storage': '17Gi',
  });
  expect(capacity(type('m5.large'), nodeSettings({}))).toMatchObject({ cpu: 2000, memory: 7577 * 2 ** 20 });
});

test('maxPods changes the reserved memory on Bottlerocket, but not on AL2023', () => {
  const kubelet = { maxPods: 110 };
  expect(free({ kubelet })).toMatchObject({ pods: '110', memory: mi(7577 - 255 - 11 * 29 - 100) });
  expect(free({ kubelet, amiFamily: 'Bottlerocket' })).toMatchObject({
    pods: '110',
    memory: mi(7577 - 255 - 1210 - 100),
  });
  expect(addressLimit(type('m5.large'), nodeSettings({ kubelet }))).toBe(29);
});

test('podsPerCore only lowers the pods, and Bottlerocket ignores it', () => {
  expect(free({ kubelet: { podsPerCore: 5 } }).pods).toBe('10');
  expect(free({ kubelet: { podsPerCore: 50 } }).pods).toBe('29');
  expect(free({ kubelet: { podsPerCore: 5 }, amiFamily: 'Bottlerocket' }).pods).toBe('29');
});

test('kubeReserved replaces the default, and systemReserved adds to it', () => {
  const kubelet = {
    kubeReserved: { cpu: '200m', 'ephemeral-storage': '3Gi' },
    systemReserved: { cpu: '0.1', memory: '1Gi' },
  };
  expect(free({ kubelet })).toMatchObject({ cpu: '1700m', memory: mi(6903 - 1024), 'ephemeral-storage': '15Gi' });
});

test('eviction thresholds', () => {
  const hard = (amount: string) => free({ kubelet: { evictionHard: { 'memory.available': amount } } }).memory;
  expect(hard('500Mi')).toBe(mi(7003 - 500));
  expect(hard('5%')).toBe(String(7003 * 2 ** 20 - 397_253_018));
  expect(hard('100%')).toBe(mi(7003));
  expect(free({ kubelet: { evictionHard: { 'nodefs.available': '25%' } } })['ephemeral-storage']).toBe('14Gi');
});

test('a soft threshold counts only before 1.9, and never on Bottlerocket', () => {
  const kubelet = { evictionHard: { 'memory.available': '200Mi' }, evictionSoft: { 'memory.available': '700Mi' } };
  expect(free({ kubelet }, { minor: 8 }).memory).toBe(mi(7003 - 700));
  expect(free({ kubelet }, { minor: 9 }).memory).toBe(mi(7003 - 200));
  expect(free({ kubelet, amiFamily: 'Bottlerocket' }, { minor: 8 }).memory).toBe(mi(7003 - 200));
});

test('reserved interfaces cost pods, and before 1.5 also lowered the reserved memory', () => {
  expect(free({}, { reservedEnis: 1 })).toMatchObject({ pods: '20', memory: mi(6903) });
  expect(free({}, { reservedEnis: 1, minor: 4 })).toMatchObject({ pods: '20', memory: mi(6903 + 11 * 9) });
  expect(free({}, { reservedEnis: 3 }).pods).toBe('0');
});

test('VM overhead', () => {
  expect(free({}, { vmMemoryOverhead: 0.01 }).memory).toBe(mi(8192 - 82 - 674));
});

test.each<[string, Partial<EC2NodeClassSpec>, string]>([
  [
    "the family's device",
    { blockDeviceMappings: [volume('/dev/xvdb', '500Gi'), volume('/dev/xvda', '100Gi')] },
    '89Gi',
  ],
  ['another device', { blockDeviceMappings: [volume('/dev/xvdb', '500Gi')] }, '17Gi'],
  [
    'the root volume',
    { blockDeviceMappings: [volume('/dev/xvda', '100Gi'), volume('/dev/xvdb', '50Gi', true)] },
    '44Gi',
  ],
  [
    "Bottlerocket's data volume",
    { amiFamily: 'Bottlerocket', blockDeviceMappings: [volume('/dev/xvda', '4Gi'), volume('/dev/xvdb', '50Gi')] },
    '44Gi',
  ],
  [
    "a custom image's last volume",
    { amiFamily: 'Custom', blockDeviceMappings: [volume('/dev/xvda', '10Gi'), volume('/dev/sdf', '30Gi')] },
    '26Gi',
  ],
  ['a volume in decimal units', { blockDeviceMappings: [volume('/dev/xvda', '100G')] }, String(90e9 - 2 ** 30)],
  ['RAID0 without local disks', { instanceStorePolicy: 'RAID0' }, '17Gi'],
])('storage from %s', (_, spec, expected) => {
  expect(free(spec)['ephemeral-storage']).toBe(expected);
});

test('RAID0 uses the local disks', () => {
  expect(free({ instanceStorePolicy: 'RAID0' }, {}, 'm5d.large')['ephemeral-storage']).toBe(String(67.5e9 - 2 ** 30));
});

test('Windows', () => {
  expect(free({ amiFamily: 'Windows2022' })).toEqual({
    cpu: '1930m',
    memory: mi(7577 - 255 - 1210 - 100),
    pods: '110',
    'ephemeral-storage': '44Gi',
    'vpc.amazonaws.com/PrivateIPv4Address': '9',
  });
  expect(typeLabels(type('m5.large'), nodeSettings({ amiFamily: 'Windows2022' }))).toMatchObject({
    [LABEL.os]: 'windows',
    [LABEL.windowsBuild]: '10.0.20348',
  });
});

test('an EFA-only interface takes the place of an ordinary one', () => {
  const networkInterfaces = [
    { networkCardIndex: 0, deviceIndex: 0, interfaceType: 'interface' as const },
    { networkCardIndex: 0, deviceIndex: 1, interfaceType: 'efa-only' as const },
  ];
  expect(free({}, {}, 'p4d.24xlarge')).toMatchObject({
    pods: String(15 * 49 + 2),
    'nvidia.com/gpu': '8',
    'vpc.amazonaws.com/efa': '4',
  });
  expect(free({ networkInterfaces }, {}, 'p4d.24xlarge')).toMatchObject({
    pods: String(14 * 49 + 2),
    'vpc.amazonaws.com/efa': '1',
  });
});

test('Karpenter 1.0 has no Neuron cores, calls Trainium Inferentia, and lacks later labels', () => {
  expect(free({}, {}, 'trn1.32xlarge')).toMatchObject({
    'aws.amazon.com/neuron': '16',
    'aws.amazon.com/neuroncore': '32',
  });
  expect(Object.keys(free({}, { minor: 0 }, 'trn1.32xlarge')).filter((name) => name.includes('neuron'))).toEqual([
    'aws.amazon.com/neuron',
  ]);
  const labels = typeLabels(type('trn1.32xlarge'), nodeSettings({}, { minor: 0 }));
  expect([labels[LABEL.acceleratorName], labels[LABEL.flex], labels[LABEL.cpuClockSpeed]]).toEqual([
    'inferentia',
    undefined,
    undefined,
  ]);
});

test('finds the types that reservations starve', () => {
  const starved = (spec: Partial<EC2NodeClassSpec>) =>
    catalog.list(starvedTypes(catalog, nodeSettings(spec))).map(({ name }) => name);
  expect(starved({})).toEqual([]);
  const small = starved({ kubelet: { systemReserved: { memory: '1Gi' } } });
  expect([small.includes('t3.micro'), small.includes('t3.small')]).toEqual([true, false]);
  expect(starved({ blockDeviceMappings: [volume('/dev/xvda', '1Gi')] })).toHaveLength(catalog.types.length);
});

test("reads the controller's settings as its chart passes them on", () => {
  const overhead = (vmMemoryOverheadPercent: string | number | null) => ({ settings: { vmMemoryOverheadPercent } });
  expect(controllerSettings({})).toEqual({ vmMemoryOverhead: 0.075, reservedEnis: 0 });
  expect(controllerSettings(overhead(0.1), { settings: { reservedENIs: '1' } })).toEqual({
    vmMemoryOverhead: 0.1,
    reservedEnis: 1,
  });
  expect(
    [0, '0', null, 'much'].map((value) => controllerSettings(overhead(0.1), overhead(value)).vmMemoryOverhead),
  ).toEqual([0.075, 0, 0.075, 0.075]);
  const env = [{ name: 'VM_MEMORY_OVERHEAD_PERCENT', value: '0.02' }];
  expect(controllerSettings({ ...overhead(0.1), controller: { env } }).vmMemoryOverhead).toBe(0.02);
});
