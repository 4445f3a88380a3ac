// What differs between releases of Karpenter. Other code asks `has`, and never compares a version with a number.

import { NEWEST_MINOR, type KarpenterVersion } from './version.js';

export type KarpenterRelease = `1.${number}.${number}`;

/** The first release that has each feature. It may be a patch release. */
export const FEATURES = {
  v1: '1.0.0', // The v1 API: all that every supported release has.
  v1Only: '1.1.0', // v1beta1 is no longer served.
  strictNodeClassRef: '1.1.0', // A nodeClassRef cannot be empty, and its group and kind cannot change.
  nodeClassLabel: '1.1.0', // A pool may name the label ec2nodeclass.
  clockSpeedLabel: '1.1.0', // The label instance-cpu-sustained-clock-speed-mhz.
  deprecatedImageStatus: '1.1.0', // A class's status tells whether an image is deprecated.
  neuronInfo: '1.1.0', // Neuron devices and their cores are read from EC2's Neuron data.
  noZoneLookup: '1.1.0', // The controller no longer calls DescribeAvailabilityZones.
  exitOnUnsupportedKubernetes: '1.1.0', // The controller exits on a Kubernetes that it does not support.
  logUnsupportedKubernetes: '1.1.2', // The controller logs an unsupported Kubernetes again, and goes on.
  snakeCaseReasons: '1.2.0', // The disruption metrics' reasons are in lower case.
  bottlerocketNeuronImages: '1.2.2', // Bottlerocket's alias has an image for the types that neuronInfo marks.
  capacityReservations: '1.3.0', // capacityReservationSelectorTerms, with their label, status and IAM actions.
  ssmParameterTerms: '1.4.0', // An AMI term can name an SSM parameter.
  anchoredDurations: '1.4.0', // The pattern of expireAfter and consolidateAfter is anchored at both ends.
  classGenerationStatus: '1.4.0', // A pool's status has nodeClassObservedGeneration.
  al2023ArmGpuImage: '1.4.0', // AL2023's alias has an arm64 image for GPUs.
  pullOnlyRegistryPolicy: '1.4.0', // The reference node role has the registry policy PullOnly, in place of ReadOnly.
  preferencePolicy: '1.4.0', // The controller's setting preferencePolicy.
  volumeInitializationRate: '1.5.0', // That field of an EBS volume.
  anyPreferenceLabel: '1.5.0', // A pod's preferred node affinity may name any label.
  memoryForReservedEnis: '1.5.0', // Memory is reserved for the addresses of reserved interfaces too.
  needsKubernetes126: '1.5.0', // Kubernetes 1.25 is no longer supported.
  capacityBlocks: '1.6.0', // A reservation has a type and a state, and a node has the label capacity-reservation-type.
  reservationsByDefault: '1.6.0', // The feature gate reservedCapacity is on by default.
  minValuesPolicy: '1.6.0', // The controller's setting minValuesPolicy.
  nodeOverlays: '1.7.0', // The kind NodeOverlay.
  mutableRole: '1.7.0', // A class's role can change, and the controller lists instance profiles to remove old ones.
  flexLabel: '1.7.0', // The label instance-capability-flex.
  staticPools: '1.8.0', // A pool's replicas, and the count of nodes in its status.
  ipPrefixCount: '1.8.0', // That field of a class.
  instanceMatchCriteria: '1.8.0', // That field of a capacity reservation term.
  cappedBudgetReasons: '1.8.0', // A budget has at most 50 reasons.
  inclusiveOperators: '1.9.0', // The operators Gte and Lte.
  openKubernetesDomains: '1.9.0', // A pool or a pod may name any label in Kubernetes' own domains.
  tenancyLabel: '1.9.0', // The label instance-tenancy.
  windows2025: '1.9.0', // That AMI family.
  hardEvictionOnly: '1.9.0', // A soft eviction threshold no longer lowers what a node can allocate.
  splitReferencePolicy: '1.9.0', // The CloudFormation template has several policies for the controller.
  isolatedSkipsProfileList: '1.9.0', // In an isolated VPC the controller lists no instance profiles.
  interruptibleReservations: '1.10.0', // Interruptible capacity reservations, with their label, status and event.
  placementGroups: '1.11.0', // placementGroupSelector, with its labels and IAM actions.
  networkInterfaces: '1.11.0', // That field of a class.
  dynamicNodeLimit: '1.11.0', // Every pool keeps to limits.nodes, and not only a static one.
  al2023SkipsA1: '1.11.0', // The a1 family is not offered for AL2023.
  hashedCaBundle: '1.12.0', // A class's hash takes in the cluster's CA bundle.
  instanceStatusChecks: '1.12.0', // The controller calls DescribeInstanceStatus.
  zonalShift: '1.12.0', // The controller reads the cluster's zonal shifts.
  timedDoNotDisrupt: '1.12.0', // A pod's do-not-disrupt annotation can be a duration.
  connectionTracking: '1.13.0', // That field of a class.
  cpuOptions: '1.13.0', // That field of a class.
  uniqueBudgetReasons: '1.13.0', // A budget cannot name a reason twice.
  newerToml: '1.13.0', // The TOML library is no longer known to read only TOML 1.0.
  balancedConsolidation: '1.14.0', // The consolidation policy Balanced.
  daemonsByType: '1.14.0', // A DaemonSet is charged only to the types that it can run on, not to the whole pool.
  capacityBuffers: '1.14.0', // The kind CapacityBuffer.
  openKubelet: '1.15.0', // kubelet takes any field of the kubelet's own. The controller checks it, and hashes it as text.
  enclaveOptions: '1.15.0', // That field of a class.
  optionalConsolidateAfter: '1.15.0', // consolidateAfter has a default.
  pacedRepair: '1.15.0', // Node repair keeps to budgets, with the reason Unhealthy.
  rebootForRepair: '1.15.0', // Node repair can reboot an instance.
  terminateFirstDrift: '1.15.0', // A gate lets a drifted node end before its replacement launches.
  draDrivers: '1.15.0', // The settings for DRA drivers, and a class's annotation for sharing GPUs.
} as const satisfies Record<string, KarpenterRelease>;

export type Feature = keyof typeof FEATURES;

/** The features that a whole minor version has or lacks. A schema, which is one for each minor, can name only these. */
export type MinorFeature = { [F in Feature]: (typeof FEATURES)[F] extends `${string}.0` ? F : never }[Feature];

/** The versions in which something exists: those that have the feature `since`, and lack the feature `until`. */
export interface Lifetime {
  readonly since?: MinorFeature;
  readonly until?: MinorFeature;
}

const numbersOf = (release: string): number[] => release.split('.').map((each) => Number.parseInt(each));
const MINORS = Object.fromEntries(Object.entries(FEATURES).map(([name, release]) => [name, numbersOf(release)[1]]));

/** The first minor version that has a feature, for a message. */
export function firstMinor(feature: MinorFeature): number {
  return MINORS[feature] as number;
}

/** Compares a release with one from a list of Karpenter's own, such as its chart's values. All else asks `has`. */
export function isAtLeast(release: string, first: KarpenterRelease): boolean {
  const own = numbersOf(release);
  const gaps = numbersOf(first).map((number, at) => (own[at] ?? 0) - number);
  return (gaps.find(Boolean) ?? 0) >= 0;
}

/** Whether a version has a feature. Asking a bare minor version for the feature of a patch release does not compile. */
export function has(version: KarpenterVersion, feature: Feature): boolean;
export function has(minor: number, feature: MinorFeature): boolean;
export function has(version: KarpenterVersion | number, feature: Feature): boolean {
  if (typeof version === 'number') return version >= firstMinor(feature as MinorFeature);
  return isAtLeast(version.release, FEATURES[feature]);
}

export function existsIn({ since = 'v1', until }: Lifetime, minor: number): boolean {
  return has(minor, since) && !(until && has(minor, until));
}

export function isNewerThanKnown(release: string): boolean {
  return isAtLeast(release, `1.${NEWEST_MINOR + 1}.0`);
}
