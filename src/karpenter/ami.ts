import type { AmiFamily, EC2NodeClassSpec } from './types.js';

/** What Karpenter assumes about the nodes of an AMI family. */
export interface AmiTraits {
  readonly os: 'linux' | 'windows';
  /** The value of the `windows-build` label. */
  readonly windowsBuild?: string;
  /** The device that holds the pods' storage. A custom image has none that Karpenter knows. */
  readonly storageDevice?: string;
  /** The storage device's size where the class does not give one. */
  readonly defaultStorage: string;
  /** Whether the type's addresses cap the pods, in place of the kubelet's 110. */
  readonly podsLimitedByAddresses: boolean;
  /** Whether memory is reserved for as many pods as there are addresses, whatever `maxPods` says. */
  readonly reservesByAddresses: boolean;
  readonly supportsPodsPerCore: boolean;
  readonly supportsEvictionSoft: boolean;
}

const CUSTOM: AmiTraits = {
  os: 'linux',
  defaultStorage: '20Gi',
  podsLimitedByAddresses: true,
  reservesByAddresses: true,
  supportsPodsPerCore: true,
  supportsEvictionSoft: true,
};
const AMAZON_LINUX: AmiTraits = { ...CUSTOM, storageDevice: '/dev/xvda' };
const WINDOWS: AmiTraits = {
  ...CUSTOM,
  os: 'windows',
  storageDevice: '/dev/sda1',
  defaultStorage: '50Gi',
  podsLimitedByAddresses: false,
  reservesByAddresses: false,
};

export const AMI_TRAITS: Readonly<Record<AmiFamily, AmiTraits>> = {
  AL2: AMAZON_LINUX,
  AL2023: AMAZON_LINUX,
  Bottlerocket: {
    ...CUSTOM,
    storageDevice: '/dev/xvdb',
    reservesByAddresses: false,
    supportsPodsPerCore: false,
    supportsEvictionSoft: false,
  },
  Custom: CUSTOM,
  Windows2019: { ...WINDOWS, windowsBuild: '10.0.17763' },
  Windows2022: { ...WINDOWS, windowsBuild: '10.0.20348' },
  Windows2025: { ...WINDOWS, windowsBuild: '10.0.26100' },
};

export const AMI_FAMILIES = Object.keys(AMI_TRAITS) as readonly AmiFamily[];

/** An `alias` term, such as `al2023@v20240807`. */
export interface AmiAlias {
  readonly family: AmiFamily;
  /** `latest` or a release. */
  readonly version: string;
  /** The term's place in `amiSelectorTerms`. */
  readonly index: number;
}

type AmiChoice = Partial<Pick<EC2NodeClassSpec, 'amiFamily' | 'amiSelectorTerms'>>;

/** By the name that an alias starts with. */
export const ALIAS_FAMILIES = new Map(
  AMI_FAMILIES.filter((each) => each !== 'Custom').map((each) => [each.toLowerCase(), each]),
);

export function amiAlias({ amiSelectorTerms = [] }: AmiChoice): AmiAlias | undefined {
  const index = amiSelectorTerms.findIndex(({ alias }) => alias);
  const alias = amiSelectorTerms[index]?.alias ?? '';
  const at = alias.indexOf('@');
  const family = at < 0 ? undefined : ALIAS_FAMILIES.get(alias.slice(0, at));
  return family && { family, version: alias.slice(at + 1), index };
}

/** The family that Karpenter uses, and hashes: `amiFamily`, or else the alias's. */
export function effectiveAmiFamily(spec: AmiChoice): AmiFamily {
  return spec.amiFamily ?? amiAlias(spec)?.family ?? 'Custom';
}
