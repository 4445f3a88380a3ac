import type { InstanceTypeInfo, NetworkInfo } from '@aws-sdk/client-ec2';
import type { Device, InstanceFeature, InstanceType } from './instance-type.js';

function labelText(text: string | undefined): string {
  return (text ?? '').replaceAll(' ', '-').toLowerCase();
}

function nonEmpty<T>(list: T[] | undefined): T[] | undefined {
  return list?.length ? list : undefined;
}

/**
 * Karpenter takes this from a list of its own, made from the EC2 guide. The guide gives a fixed rate as EC2 words it,
 * the baseline of a type that can burst, and no figure for old types whose rate is "Moderate" or the like.
 */
function networkMbps({ NetworkPerformance: rate = '', NetworkCards: cards = [] }: NetworkInfo): number | undefined {
  const [, times = '1', gigabits] = /^(?:(\d+)x )?([\d.]+) Gigabit$/.exec(rate) ?? [];
  if (gigabits) return Math.round(Number(times) * Number(gigabits) * 1000);
  const baseline = cards.reduce((sum, card) => sum + (card.BaselineBandwidthInGbps ?? 0), 0);
  return rate.startsWith('Up to') && baseline > 0 ? Math.round(baseline * 1000) : undefined;
}

function features(info: InstanceTypeInfo): Set<InstanceFeature> {
  const strategies = info.PlacementGroupInfo?.SupportedStrategies;
  const has: Record<InstanceFeature, boolean | undefined> = {
    'on-demand': info.SupportedUsageClasses?.includes('on-demand'),
    spot: info.SupportedUsageClasses?.includes('spot'),
    cluster: strategies?.includes('cluster'),
    partition: strategies?.includes('partition'),
    spread: strategies?.includes('spread'),
    ena: info.NetworkInfo?.EnaSupport !== 'unsupported',
    nvme: info.InstanceStorageInfo && info.InstanceStorageInfo.NvmeSupport !== 'unsupported',
    'encryption-in-transit': info.NetworkInfo?.EncryptionInTransitSupported,
    'nested-virtualization': info.ProcessorInfo?.SupportedFeatures?.includes('nested-virtualization'),
    'no-enclaves': info.NitroEnclavesSupport !== 'supported',
  };
  return new Set((Object.keys(has) as InstanceFeature[]).filter((feature) => has[feature]));
}

function device({ Name, Manufacturer, Count }: { Name?: string; Manufacturer?: string; Count?: number }): Device {
  return { name: labelText(Name), manufacturer: labelText(Manufacturer), count: Count ?? 0 };
}

function devices(info: InstanceTypeInfo): Pick<InstanceType, 'gpus' | 'neurons' | 'inferenceAccelerators'> {
  return {
    gpus: nonEmpty(info.GpuInfo?.Gpus)?.map((gpu) => ({ ...device(gpu), memoryMiB: gpu.MemoryInfo?.SizeInMiB ?? 0 })),
    neurons: nonEmpty(info.NeuronInfo?.NeuronDevices)?.map((neuron) => ({
      ...device({ ...neuron, Manufacturer: 'AWS' }),
      cores: neuron.CoreInfo?.Count ?? 0,
    })),
    inferenceAccelerators: nonEmpty(info.InferenceAcceleratorInfo?.Accelerators)?.map(device),
  };
}

/** One entry of `DescribeInstanceTypes`. Nothing for a type that Karpenter never asks for, such as a Mac. */
export function describedType(info: InstanceTypeInfo): InstanceType | undefined {
  const { InstanceType: name, ProcessorInfo: processor, NetworkInfo: network = {}, EbsInfo: ebs } = info;
  const arch = processor?.SupportedArchitectures?.find((each) => each === 'x86_64' || each === 'arm64');
  const vcpus = info.VCpuInfo?.DefaultVCpus;
  const memoryMiB = info.MemoryInfo?.SizeInMiB;
  if (!name || !arch || !vcpus || !memoryMiB || info.SupportedVirtualizationTypes?.includes('hvm') === false) {
    return undefined;
  }
  const cards = (network.NetworkCards ?? [])
    .toSorted((a, b) => (a.NetworkCardIndex ?? 0) - (b.NetworkCardIndex ?? 0))
    .map((card) => card.MaximumNetworkInterfaces ?? 0);
  return {
    name,
    arch: arch === 'x86_64' ? 'amd64' : 'arm64',
    vcpus,
    memoryMiB,
    hypervisor: info.Hypervisor ?? '',
    cpuManufacturer: labelText(processor?.Manufacturer),
    clockMhz: Math.round((processor?.SustainedClockSpeedInGhz ?? 0) * 1000),
    ebsMbps: ebs?.EbsOptimizedSupport === 'default' ? ebs.EbsOptimizedInfo?.MaximumBandwidthInMbps : undefined,
    networkMbps: networkMbps(network),
    localDiskGB: info.InstanceStorageInfo?.TotalSizeInGB,
    interfaces: cards[network.DefaultNetworkCardIndex ?? 0] ?? network.MaximumNetworkInterfaces ?? 0,
    addressesPerInterface: network.Ipv4AddressesPerInterface ?? 0,
    efaInterfaces: network.EfaInfo?.MaximumEfaInterfaces ?? 0,
    features: features(info),
    zones: undefined,
    cards: cards.length > 1 ? cards : undefined,
    ...devices(info),
  };
}
