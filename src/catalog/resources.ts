// Karpenter's formulas for what a node offers to pods. CPU is in millicores, and memory and storage are in bytes.

import { AMI_TRAITS } from '../karpenter/ami.js';
import { has } from '../karpenter/features.js';
import { RESOURCE } from '../karpenter/labels.js';
import { formatQuantity, milliQuantityOf, quantityOf, type QuantityFormat } from '../karpenter/quantity.js';
import type { StringMap } from '../karpenter/types.js';
import { byText } from '../base/tree.js';
import type { Catalog, TypeSet } from './catalog.js';
import type { Device, InstanceType } from './instance-type.js';
import { resourcePlan, type ResourcePlan, type Threshold } from './resource-plan.js';
import type { NodeSettings } from './settings.js';

/** Amounts by resource name. A device that the type lacks is left out. */
export type Resources = Readonly<Record<string, number>> & {
  readonly cpu: number;
  readonly memory: number;
  readonly pods: number;
  readonly 'ephemeral-storage': number;
};

/** Karpenter counts these from a list of its own that EC2's API does not give, so the catalog cannot. */
export const UNKNOWN_RESOURCES: readonly string[] = [RESOURCE.podEni];

const MIB = 2 ** 20;
const GIB = 2 ** 30;
const KUBELET_MAX_PODS = 110;
/** Graviton's kernel keeps this much for itself. */
const ARM_RESERVED_MIB = 64;

function podsByAddresses(type: InstanceType, unusableInterfaces: number): number {
  const usable = type.interfaces - unusableInterfaces;
  // Each interface keeps one address, and two pods use the host's network.
  return usable > 0 ? usable * (type.addressesPerInterface - 1) + 2 : 0;
}

function podCapacity(type: InstanceType, plan: ResourcePlan): number {
  const byAddresses = podsByAddresses(type, plan.reservedEnis + plan.efaOnlyOnFirstCard);
  const pods = plan.maxPods ?? (plan.podsLimitedByAddresses ? byAddresses : KUBELET_MAX_PODS);
  if (plan.isAutoMode) return Math.min(pods, KUBELET_MAX_PODS);
  return plan.podsPerCore > 0 ? Math.min(pods, plan.podsPerCore * type.vcpus) : pods;
}

function memoryCapacity(type: InstanceType, plan: ResourcePlan): number {
  const mebibytes = type.memoryMiB - (type.arch === 'arm64' ? ARM_RESERVED_MIB : 0);
  return (mebibytes - Math.ceil(mebibytes * plan.vmMemoryOverhead)) * MIB;
}

function usesLocalDisks(type: InstanceType, plan: ResourcePlan): boolean {
  if (plan.isAutoMode) return type.features.has('nvme') && (type.localDiskGB ?? 0) * 1e9 > plan.volumeBytes;
  return plan.raid && type.localDiskGB !== undefined;
}

function storageCapacity(type: InstanceType, plan: ResourcePlan): number {
  return usesLocalDisks(type, plan) ? (type.localDiskGB ?? 0) * 1e9 : plan.volumeBytes;
}

/** 6% of the first core, 1% of the second, 0.5% of the next two and 0.25% of the rest. */
function defaultReservedCpu(vcpus: number): number {
  if (vcpus <= 2) return 50 + 10 * vcpus;
  return vcpus <= 4 ? 60 + 5 * vcpus : 80 + Math.floor(2.5 * (vcpus - 4));
}

/** The highest threshold that the class sets, or else the kubelet's default. */
function evictionThreshold(thresholds: readonly Threshold[], capacity: number, byDefault: number): number {
  let highest = thresholds.length > 0 ? 0 : byDefault;
  for (const { bytes, percent } of thresholds)
    highest = Math.max(highest, bytes + Math.ceil((capacity / 100) * percent));
  return highest;
}

function allocatableCpu(type: InstanceType, { cpu }: ResourcePlan): number {
  return type.vcpus * 1000 - (cpu.kube ?? defaultReservedCpu(type.vcpus)) - cpu.system;
}

function allocatableMemory(type: InstanceType, plan: ResourcePlan): number {
  const { kube, system, eviction } = plan.memory;
  const total = memoryCapacity(type, plan);
  const pods = plan.reservesByAddresses ? podsByAddresses(type, plan.unreservedInterfaces) : podCapacity(type, plan);
  return total - (kube ?? (255 + 11 * pods) * MIB) - system - evictionThreshold(eviction, total, 100 * MIB);
}

function allocatableStorage(type: InstanceType, plan: ResourcePlan): number {
  const { kube, system, eviction } = plan.storage;
  const total = storageCapacity(type, plan);
  return total - (kube ?? GIB) - system - evictionThreshold(eviction, total, Math.ceil((total / 100) * 10));
}

function countDevices(devices: readonly Device[] = [], manufacturer?: string): number {
  return devices.reduce((sum, each) => sum + (manufacturer && each.manufacturer !== manufacturer ? 0 : each.count), 0);
}

function deviceResources(type: InstanceType, { family, minor, spec }: NodeSettings): Record<string, number> {
  const { os } = AMI_TRAITS[family ?? 'Custom'];
  const [neuron] = type.neurons ?? [];
  const readsNeurons = has(minor, 'neuronInfo') || type.name.startsWith('trn1');
  const efaOnly = spec.networkInterfaces?.filter(({ interfaceType }) => interfaceType === 'efa-only');
  const amounts = {
    [RESOURCE.nvidiaGpu]: countDevices(type.gpus, 'nvidia'),
    [RESOURCE.amdGpu]: countDevices(type.gpus, 'amd'),
    [RESOURCE.gaudi]: countDevices(type.gpus, 'habana'),
    [RESOURCE.neuron]: countDevices(readsNeurons ? type.neurons : type.inferenceAccelerators),
    [RESOURCE.neuronCore]: neuron && has(minor, 'neuronInfo') ? neuron.count * (neuron.cores ?? 0) : 0,
    [RESOURCE.efa]: efaOnly?.length ?? type.efaInterfaces,
    [RESOURCE.privateIpv4]: os === 'windows' ? type.addressesPerInterface - 1 : 0,
  };
  return Object.fromEntries(Object.entries(amounts).filter(([, amount]) => amount > 0));
}

/** What a node has in all. A pool's `limits` count this. */
export function capacity(type: InstanceType, settings: NodeSettings): Resources {
  const plan = resourcePlan(settings);
  return {
    cpu: type.vcpus * 1000,
    memory: memoryCapacity(type, plan),
    pods: podCapacity(type, plan),
    'ephemeral-storage': storageCapacity(type, plan),
    ...deviceResources(type, settings),
  };
}

/** What is left for pods, DaemonSets included. An amount is negative where the reservations exceed the node. */
export function allocatable(type: InstanceType, settings: NodeSettings): Resources {
  const plan = resourcePlan(settings);
  return {
    ...capacity(type, settings),
    cpu: allocatableCpu(type, plan),
    memory: allocatableMemory(type, plan),
    'ephemeral-storage': allocatableStorage(type, plan),
  };
}

/** `allocatable` as Kubernetes writes it, by resource name. */
export function allocatableQuantities(type: InstanceType, settings: NodeSettings): StringMap {
  const plan = resourcePlan(settings);
  const formats: Record<string, QuantityFormat> = {
    [RESOURCE.memory]: 'binary',
    [RESOURCE.ephemeralStorage]: usesLocalDisks(type, plan) ? 'decimal' : plan.volumeFormat,
  };
  const written = ([name, amount]: [string, number]): [string, string] => [
    name,
    formatQuantity(name === RESOURCE.cpu ? milliQuantityOf(amount) : quantityOf(amount, formats[name])),
  ];
  const amounts = Object.entries(allocatable(type, settings));
  return Object.fromEntries(amounts.sort(([a], [b]) => byText(a, b)).map(written));
}

/** How many pods can get an address from the VPC CNI without prefix delegation, whatever `maxPods` says. */
export function addressLimit(type: InstanceType, settings: NodeSettings): number {
  const plan = resourcePlan(settings);
  return podsByAddresses(type, plan.reservedEnis + plan.efaOnlyOnFirstCard);
}

function lacksCompute(type: InstanceType, plan: ResourcePlan): boolean {
  return allocatableMemory(type, plan) < 0 || allocatableCpu(type, plan) < 0 || podCapacity(type, plan) < 1;
}

/** Whether no pod fits on a type, because reservations take more than there is, or no pod is allowed. */
export function isStarved(type: InstanceType, settings: NodeSettings): boolean {
  const plan = resourcePlan(settings);
  return lacksCompute(type, plan) || allocatableStorage(type, plan) < 0;
}

/** The types for which `isStarved` holds. Classes that differ only in their disks share the walk of the table. */
export function starvedTypes(catalog: Catalog, settings: NodeSettings): TypeSet {
  const plan = resourcePlan(settings);
  const id = JSON.stringify({ ...plan, storage: 0, raid: 0, volumeBytes: 0, volumeFormat: 0 });
  let starved = catalog.remember(`starved ${id}`, () => catalog.where((type) => lacksCompute(type, plan)));
  // Types with the same local disks have the same storage, and without RAID0 all do.
  const kinds = catalog.remember(`storage kinds ${plan.raid}`, () =>
    [...catalog.groupBy((type) => plan.raid && type.localDiskGB).values()].map((set) => ({
      set,
      type: catalog.first(set),
    })),
  );
  for (const { set, type } of kinds) if (type && allocatableStorage(type, plan) < 0) starved |= set;
  return starved;
}
