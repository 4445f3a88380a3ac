import { AMI_TRAITS } from '../karpenter/ami.js';
import { has } from '../karpenter/features.js';
import { fixedMaxPods } from '../karpenter/kubelet-expressions.js';
import { RESOURCE } from '../karpenter/labels.js';
import {
  milliValue,
  parseQuantity,
  quantityOf,
  quantityValue,
  type Quantity,
  type QuantityFormat,
} from '../karpenter/quantity.js';
import type { NodeSettings } from './settings.js';

/** An eviction threshold: bytes or a share of the capacity, with zero for the other. */
export interface Threshold {
  readonly bytes: number;
  readonly percent: number;
}

interface Reservations {
  /** Absent where Karpenter's own formula applies. */
  readonly kube: number | undefined;
  readonly system: number;
  readonly eviction: readonly Threshold[];
}

/** A class's settings as plain numbers, with the differences between families and versions settled. */
export interface ResourcePlan {
  readonly cpu: Reservations;
  readonly memory: Reservations;
  readonly storage: Reservations;
  readonly vmMemoryOverhead: number;
  readonly maxPods: number | undefined;
  /** Zero where it does not apply. */
  readonly podsPerCore: number;
  readonly podsLimitedByAddresses: boolean;
  readonly reservesByAddresses: boolean;
  readonly reservedEnis: number;
  readonly efaOnlyOnFirstCard: number;
  /** The interfaces for whose addresses no memory is reserved. */
  readonly unreservedInterfaces: number;
  readonly raid: boolean;
  /** It caps the pods at 110, and uses a type's local disks where they are larger than the volume. */
  readonly isAutoMode: boolean;
  readonly volumeBytes: number;
  readonly volumeFormat: QuantityFormat;
}

function quantity(text: string | undefined): Quantity | undefined {
  return text === undefined ? undefined : parseQuantity(text);
}

/** None where the text is absent or no threshold. */
export function threshold(text: string | undefined): Threshold[] {
  if (text?.endsWith('%')) {
    // The kubelet reads 100% as "off".
    const percent = Number(text.slice(0, -1));
    return Number.isFinite(percent) ? [{ bytes: 0, percent: percent === 100 ? 0 : percent }] : [];
  }
  const bytes = quantity(text);
  return bytes ? [{ bytes: quantityValue(bytes), percent: 0 }] : [];
}

function reservations({ spec, family, minor }: NodeSettings, resource: string, signal?: string): Reservations {
  const { kubeReserved, systemReserved, evictionHard, evictionSoft } = spec.kubelet ?? {};
  const amount = (text: string | undefined): number | undefined => {
    const parsed = quantity(text);
    return parsed && (resource === RESOURCE.cpu ? milliValue(parsed) : quantityValue(parsed));
  };
  // Where a soft threshold counts, it does so if it is the higher one.
  const countsSoft = !has(minor, 'hardEvictionOnly') && AMI_TRAITS[family ?? 'Custom'].supportsEvictionSoft;
  const signals = countsSoft ? [evictionHard, evictionSoft] : [evictionHard];
  return {
    kube: amount(kubeReserved?.[resource]),
    system: amount(systemReserved?.[resource]) ?? 0,
    eviction: signal === undefined ? [] : signals.flatMap((thresholds) => threshold(thresholds?.[signal])),
  };
}

/** The size of the volume that Karpenter takes for the pods' storage. */
export function storageVolumeSize({ spec, family }: NodeSettings): Quantity {
  const { storageDevice, defaultStorage } = AMI_TRAITS[family ?? 'Custom'];
  const mappings = spec.blockDeviceMappings ?? [];
  const root = mappings.find(({ rootVolume }) => rootVolume);
  const usual = storageDevice ? mappings.find(({ deviceName }) => deviceName === storageDevice) : mappings.at(-1);
  return quantity(root?.ebs?.volumeSize ?? usual?.ebs?.volumeSize) ?? quantity(defaultStorage) ?? quantityOf(0);
}

function makePlan(settings: NodeSettings): ResourcePlan {
  const { spec, family, minor, vmMemoryOverhead, reservedEnis } = settings;
  const traits = AMI_TRAITS[family ?? 'Custom'];
  const volume = storageVolumeSize(settings);
  const efaOnlyOnFirstCard = (spec.networkInterfaces ?? []).filter(
    ({ networkCardIndex, interfaceType }) => networkCardIndex === 0 && interfaceType === 'efa-only',
  ).length;
  return {
    cpu: reservations(settings, RESOURCE.cpu),
    memory: reservations(settings, RESOURCE.memory, 'memory.available'),
    storage: reservations(settings, RESOURCE.ephemeralStorage, 'nodefs.available'),
    vmMemoryOverhead,
    maxPods: fixedMaxPods(spec.kubelet),
    podsPerCore: traits.supportsPodsPerCore ? (spec.kubelet?.podsPerCore ?? 0) : 0,
    podsLimitedByAddresses: traits.podsLimitedByAddresses,
    reservesByAddresses: traits.reservesByAddresses,
    reservedEnis,
    efaOnlyOnFirstCard,
    unreservedInterfaces: efaOnlyOnFirstCard + (has(minor, 'memoryForReservedEnis') ? 0 : reservedEnis),
    raid: spec.instanceStorePolicy === 'RAID0',
    isAutoMode: settings.isAutoMode ?? false,
    volumeBytes: quantityValue(volume),
    volumeFormat: volume.format,
  };
}

const plans = new WeakMap<NodeSettings, ResourcePlan>();

export function resourcePlan(settings: NodeSettings): ResourcePlan {
  let plan = plans.get(settings);
  if (!plan) plans.set(settings, (plan = makePlan(settings)));
  return plan;
}
