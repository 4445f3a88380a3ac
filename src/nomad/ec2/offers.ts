// What to ask EC2 for, and what to ask for next. These functions call nothing.

import type { _InstanceType, CreateFleetError, CreateFleetRequest } from '@aws-sdk/client-ec2';
import { nameParts, type InstanceType } from '../../catalog/instance-type.js';
import type { StringMap } from '../../karpenter/types.js';
import { byText } from '../../base/tree.js';
import type { CapacityType } from '../fit.js';
import { LAUNCH_TAG, type Owner } from '../tags.js';
import type { Subnet } from './selectors.js';
import { tagList, type Template } from './templates.js';

/** One way to get an instance. */
export interface Offer {
  readonly capacityType: CapacityType;
  readonly type: InstanceType;
  readonly subnet: Subnet;
}

export interface LaunchPlan {
  readonly owner: Owner;
  readonly tags: StringMap;
  readonly templates: readonly Template[];
  /** The most wanted first. */
  readonly offers: readonly Offer[];
}

/** Karpenter's limit, which keeps a request within EC2's. */
const TYPES_PER_REQUEST = 60;
const INSTANCES_PER_REQUEST = 1000;

/** Errors that say nothing about the offer that they name. */
const TRANSIENT =
  /^(RequestLimitExceeded|InternalError|ServiceUnavailable|Unavailable|InvalidLaunchTemplate\w+\.NotFound)/;
const SUBNET_FULL = 'InsufficientFreeAddressesInSubnet';
/** Every spot offer fails alike. */
const NO_SPOT = /^(MaxSpotInstanceCountExceeded|AuthFailure\.ServiceLinkedRoleCreationNotPermitted)$/;

function isSpecial({ gpus, neurons, inferenceAccelerators, name }: InstanceType): boolean {
  return Boolean(gpus ?? neurons ?? inferenceAccelerators) || name.includes('.metal');
}

/**
 * Smallest first, then newest. The table has no prices: a vCPU is weighed as 8 GiB, and EC2 picks by price within a
 * request. As in Karpenter, bare metal and accelerators are offered only where nothing plain fits.
 */
export function preferredTypes(types: readonly InstanceType[]): InstanceType[] {
  const size = ({ vcpus, memoryMiB }: InstanceType): number => vcpus * 8 + memoryMiB / 1024;
  const generation = ({ name }: InstanceType): number => Number(nameParts(name).generation ?? 0);
  const plain = types.filter((type) => !isSpecial(type));
  return (plain.length > 0 ? plain : types).toSorted(
    (a, b) => size(a) - size(b) || generation(b) - generation(a) || byText(a.name, b.name),
  );
}

/** The offers of the next request: one capacity type, and for each type one subnet a zone, as EC2 wants. */
export function nextBatch(offers: readonly Offer[]): Offer[] {
  const zonesByType = new Map<InstanceType, Set<string>>();
  return offers.filter(({ capacityType, type, subnet }) => {
    const zones = zonesByType.get(type) ?? new Set<string>();
    const isFull = zones.size === 0 && zonesByType.size === TYPES_PER_REQUEST;
    if (capacityType !== offers[0]?.capacityType || isFull || zones.has(subnet.zone)) return false;
    zonesByType.set(type, zones.add(subnet.zone));
    return true;
  });
}

/** The templates that a batch launches from. */
export function templatesFor({ templates }: LaunchPlan, batch: readonly Offer[]): Template[] {
  return templates.filter(({ arch }) => batch.some(({ type }) => type.arch === arch));
}

/** An instant fleet. EC2 answers a repeat of the same token with the first result, and launches nothing more. */
export function fleetRequest(
  plan: LaunchPlan,
  batch: readonly Offer[],
  wanted: number,
  token: string,
): CreateFleetRequest {
  const capacityType = batch[0]?.capacityType;
  const Tags = tagList({ ...plan.tags, [LAUNCH_TAG]: token });
  return {
    Type: 'instant',
    ClientToken: token,
    TargetCapacitySpecification: {
      TotalTargetCapacity: Math.min(wanted, INSTANCES_PER_REQUEST),
      DefaultTargetCapacityType: capacityType,
    },
    ...(capacityType === 'spot'
      ? { SpotOptions: { AllocationStrategy: 'price-capacity-optimized' } }
      : { OnDemandOptions: { AllocationStrategy: 'lowest-price' } }),
    LaunchTemplateConfigs: templatesFor(plan, batch).map(({ name, version, arch }) => ({
      LaunchTemplateSpecification: { LaunchTemplateName: name, Version: version },
      Overrides: batch
        .filter(({ type }) => type.arch === arch)
        // The SDK's list of names lags EC2's.
        .map(({ type, subnet }) => ({ InstanceType: type.name as _InstanceType, SubnetId: subnet.id })),
    })),
    TagSpecifications: (['instance', 'volume', 'fleet'] as const).map((ResourceType) => ({ ResourceType, Tags })),
  };
}

export function isTransient({ ErrorCode = '' }: CreateFleetError): boolean {
  return TRANSIENT.test(ErrorCode);
}

function rulesOut(error: CreateFleetError, offer: Offer, batch: ReadonlySet<Offer>): boolean {
  const { InstanceType: type, SubnetId, AvailabilityZone } = error.LaunchTemplateAndOverrides?.Overrides ?? {};
  if (error.ErrorCode === SUBNET_FULL && SubnetId) return offer.subnet.id === SubnetId;
  if (NO_SPOT.test(error.ErrorCode ?? '')) return offer.capacityType === 'spot';
  const isThere = SubnetId ? offer.subnet.id === SubnetId : !AvailabilityZone || offer.subnet.zone === AvailabilityZone;
  return batch.has(offer) && isThere && (!type || offer.type.name === type);
}

/** The offers that are still worth a request, after a batch got these errors. One that names no offer means all. */
export function offersLeft(
  offers: readonly Offer[],
  batch: readonly Offer[],
  errors: readonly CreateFleetError[],
): Offer[] {
  const asked = new Set(batch);
  const lasting = errors.filter((error) => !isTransient(error));
  return offers.filter((offer) => !lasting.some((error) => rulesOut(error, offer, asked)));
}
