import { has, type MinorFeature } from './features.js';
import { NEWEST_MINOR } from './version.js';

const AWS = 'karpenter.k8s.aws/';

/** The node labels that Karpenter knows, and sets itself. */
export const LABEL = {
  nodePool: 'karpenter.sh/nodepool',
  capacityType: 'karpenter.sh/capacity-type',
  zone: 'topology.kubernetes.io/zone',
  zoneId: 'topology.k8s.aws/zone-id',
  region: 'topology.kubernetes.io/region',
  instanceType: 'node.kubernetes.io/instance-type',
  arch: 'kubernetes.io/arch',
  os: 'kubernetes.io/os',
  windowsBuild: 'node.kubernetes.io/windows-build',
  category: `${AWS}instance-category`,
  family: `${AWS}instance-family`,
  generation: `${AWS}instance-generation`,
  size: `${AWS}instance-size`,
  flex: `${AWS}instance-capability-flex`,
  hypervisor: `${AWS}instance-hypervisor`,
  encryptionInTransit: `${AWS}instance-encryption-in-transit-supported`,
  cpu: `${AWS}instance-cpu`,
  cpuManufacturer: `${AWS}instance-cpu-manufacturer`,
  cpuClockSpeed: `${AWS}instance-cpu-sustained-clock-speed-mhz`,
  memory: `${AWS}instance-memory`,
  localNvme: `${AWS}instance-local-nvme`,
  ebsBandwidth: `${AWS}instance-ebs-bandwidth`,
  networkBandwidth: `${AWS}instance-network-bandwidth`,
  gpuName: `${AWS}instance-gpu-name`,
  gpuManufacturer: `${AWS}instance-gpu-manufacturer`,
  gpuCount: `${AWS}instance-gpu-count`,
  gpuMemory: `${AWS}instance-gpu-memory`,
  acceleratorName: `${AWS}instance-accelerator-name`,
  acceleratorManufacturer: `${AWS}instance-accelerator-manufacturer`,
  acceleratorCount: `${AWS}instance-accelerator-count`,
  tenancy: `${AWS}instance-tenancy`,
  reservationId: `${AWS}capacity-reservation-id`,
  reservationType: `${AWS}capacity-reservation-type`,
  reservationInterruptible: `${AWS}capacity-reservation-interruptible`,
  placementGroupId: `${AWS}placement-group-id`,
  placementGroupPartition: `${AWS}placement-group-partition`,
} as const;

// Nodes carry these two as well, but Karpenter does not count them as well known.
export const HOSTNAME_LABEL = 'kubernetes.io/hostname';
export const NODE_CLASS_LABEL = `${AWS}ec2nodeclass`;

/** The feature that brought each well-known label. */
const SINCE = new Map<string, MinorFeature>([
  ...Object.values(LABEL).map((key) => [key, 'v1'] as const),
  [LABEL.cpuClockSpeed, 'clockSpeedLabel'],
  [LABEL.reservationId, 'capacityReservations'],
  [LABEL.reservationType, 'capacityBlocks'],
  [LABEL.flex, 'flexLabel'],
  [LABEL.tenancy, 'tenancyLabel'],
  [LABEL.reservationInterruptible, 'interruptibleReservations'],
  [LABEL.placementGroupId, 'placementGroups'],
  [LABEL.placementGroupPartition, 'placementGroups'],
]);

/** Other keys that Karpenter reads as a well-known one. */
export const LABEL_ALIASES: ReadonlyMap<string, string> = new Map([
  ['failure-domain.beta.kubernetes.io/zone', LABEL.zone],
  ['failure-domain.beta.kubernetes.io/region', LABEL.region],
  ['topology.ebs.csi.aws.com/zone', LABEL.zone],
  ['beta.kubernetes.io/arch', LABEL.arch],
  ['beta.kubernetes.io/os', LABEL.os],
  ['beta.kubernetes.io/instance-type', LABEL.instanceType],
]);

export function normalizeLabel(key: string): string {
  return LABEL_ALIASES.get(key) ?? key;
}

/** The feature that brought a label or its alias. Nothing for a user's own label. */
export function labelSince(key: string): MinorFeature | undefined {
  return SINCE.get(normalizeLabel(key));
}

export function isWellKnownLabel(key: string, minor: number = NEWEST_MINOR): boolean {
  const since = labelSince(key);
  return since !== undefined && has(minor, since);
}

/** The well-known labels of a version, without their aliases. */
export function wellKnownLabels(minor: number = NEWEST_MINOR): string[] {
  return [...SINCE.keys()].filter((key) => isWellKnownLabel(key, minor));
}

/** The resources that Karpenter counts on an instance type. */
export const RESOURCE = {
  cpu: 'cpu',
  memory: 'memory',
  pods: 'pods',
  ephemeralStorage: 'ephemeral-storage',
  nvidiaGpu: 'nvidia.com/gpu',
  amdGpu: 'amd.com/gpu',
  gaudi: 'habana.ai/gaudi',
  neuron: 'aws.amazon.com/neuron',
  neuronCore: 'aws.amazon.com/neuroncore',
  efa: 'vpc.amazonaws.com/efa',
  podEni: 'vpc.amazonaws.com/pod-eni',
  privateIpv4: 'vpc.amazonaws.com/PrivateIPv4Address',
} as const;
