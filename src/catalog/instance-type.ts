import type { Prices } from './prices.js';

/**
 * What EC2 says a type can do: how it is bought, the placement groups that take it, and the rest by name.
 * `nvme` is about its local disks, and `ena` about the Elastic Network Adapter. Nitro Enclaves are marked where they
 * are missing, so that a table saved before karpctl read them rules out no type.
 */
export type InstanceFeature =
  | 'on-demand'
  | 'spot'
  | 'cluster'
  | 'partition'
  | 'spread'
  | 'ena'
  | 'nvme'
  | 'encryption-in-transit'
  | 'nested-virtualization'
  | 'no-enclaves';

/** A type's GPUs or accelerators of one model. Names are in lower case with hyphens, as in labels. */
export interface Device {
  readonly name: string;
  readonly manufacturer: string;
  readonly count: number;
  /** Of one GPU. */
  readonly memoryMiB?: number;
  /** Of one Neuron device. */
  readonly cores?: number;
}

/** The facts about an EC2 instance type that Karpenter's labels and formulas use. */
export interface InstanceType {
  readonly name: string;
  readonly arch: 'amd64' | 'arm64';
  readonly vcpus: number;
  readonly memoryMiB: number;
  /** `nitro`, `xen`, or empty for bare metal. */
  readonly hypervisor: string;
  readonly cpuManufacturer: string;
  readonly clockMhz: number;
  readonly ebsMbps: number | undefined;
  readonly networkMbps: number | undefined;
  /** The total size of the local disks. */
  readonly localDiskGB: number | undefined;
  /** The network interfaces of the default card, which is the only one that the VPC CNI uses. */
  readonly interfaces: number;
  readonly addressesPerInterface: number;
  readonly efaInterfaces: number;
  readonly features: ReadonlySet<InstanceFeature>;
  /** The zones that offer it. Only a refreshed table knows them. */
  readonly zones: ReadonlySet<string> | undefined;
  /** The network interfaces of each card, where there are several cards. */
  readonly cards?: readonly number[] | undefined;
  readonly gpus?: readonly Device[] | undefined;
  readonly neurons?: readonly Device[] | undefined;
  readonly inferenceAccelerators?: readonly Device[] | undefined;
}

/** A table of instance types, as it is fetched and stored. */
export interface Table {
  /** Absent in the shipped table, which stands for every region. */
  readonly region?: string | undefined;
  /** The region's zones, each with its id (`euw1-az2`) where that could be read. */
  readonly zones?: ReadonlyMap<string, string | undefined> | undefined;
  /** By family, and in a family from small to large. */
  readonly types: readonly InstanceType[];
  /** Those that a refresh could read. */
  readonly prices?: Partial<Prices> | undefined;
}

/** What Karpenter reads from a name. */
export interface NameParts {
  readonly family: string | undefined;
  readonly size: string | undefined;
  readonly category: string | undefined;
  readonly generation: string | undefined;
}

/** `m7i-flex.large` is category `m` and generation 7. `u-6tb1.metal` is category `u` and generation 1. */
export function nameParts(name: string): NameParts {
  const scheme = /^([a-z]+)(?:-\d+tb)?(\d+).*\./.exec(name);
  const halves = /^([^.]*)\.([^.]*)$/.exec(name);
  return { family: halves?.[1], size: halves?.[2], category: scheme?.[1], generation: scheme?.[2] };
}
