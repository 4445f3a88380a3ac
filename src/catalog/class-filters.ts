import { AMI_TRAITS, amiAlias } from '../karpenter/ami.js';
import { has } from '../karpenter/features.js';
import type { AmiFamily, EC2NodeClassSpec } from '../karpenter/types.js';
import type { Catalog, TypeSet } from './catalog.js';
import type { InstanceType } from './instance-type.js';
import type { NodeSettings } from './settings.js';
import { acceleratorOf, gpuOf } from './type-labels.js';

/** One condition on a pool's types. */
export interface Filter {
  /** For the user: `kubernetes.io/arch In [arm64]`, `Windows runs only on amd64`. */
  readonly description: string;
  /** The types that pass. */
  readonly types: TypeSet;
}

/** A condition that a class sets. */
export interface ClassFilter extends Filter {
  /** The field of the class's `spec` that causes it. */
  readonly field: keyof EC2NodeClassSpec;
}

/** An alias stands for one image for each architecture and kind of device, but not every pair has one. */
function aliasLacksArmGpuImage(family: AmiFamily | undefined, minor: number): boolean {
  return family === 'AL2' || (family === 'AL2023' && !has(minor, 'al2023ArmGpuImage'));
}

function takesInterfaces(type: InstanceType, wanted: NonNullable<EC2NodeClassSpec['networkInterfaces']>): boolean {
  const cards = type.cards ?? [type.interfaces];
  return (
    type.features.has('ena') &&
    wanted.every(({ networkCardIndex, deviceIndex }) => deviceIndex < (cards[networkCardIndex] ?? 0)) &&
    wanted.filter(({ interfaceType }) => interfaceType === 'efa-only').length <= type.efaInterfaces
  );
}

/** The conditions that a class's image and features set, whatever its pools require. */
export function classFilters(
  catalog: Catalog,
  { spec, family, minor, release, placementStrategy, isAutoMode }: NodeSettings,
): ClassFilter[] {
  const filters: ClassFilter[] = [];
  const add = (field: ClassFilter['field'], description: string, test: (type: InstanceType) => boolean): void => {
    const id = `class ${description} ${field === 'networkInterfaces' ? JSON.stringify(spec[field]) : ''}`;
    filters.push({ field, description, types: catalog.remember(id, () => catalog.where(test)) });
  };
  const image = amiAlias(spec)?.family;
  const familyField = spec.amiFamily ? 'amiFamily' : 'amiSelectorTerms';
  const { networkInterfaces } = spec;

  if ([family, image].some((each) => each && AMI_TRAITS[each].os === 'windows')) {
    add(familyField, 'Windows runs only on amd64', (type) => type.arch === 'amd64');
  }
  if (family === 'AL2023' && has(minor, 'al2023SkipsA1')) {
    add(familyField, 'AL2023 does not run on a1', (type) => !type.name.startsWith('a1.'));
  }
  if (aliasLacksArmGpuImage(image, minor)) {
    add('amiSelectorTerms', 'the alias has no arm64 image for GPUs', (type) => type.arch !== 'arm64' || !gpuOf(type));
  }
  if (image === 'Bottlerocket' && has(minor, 'neuronInfo') && !has({ minor, release }, 'bottlerocketNeuronImages')) {
    add('amiSelectorTerms', 'the alias has no image for accelerators', (type) => !acceleratorOf(type, minor));
  }
  if (isAutoMode) {
    const isLargeEnough = ({ vcpus, name }: InstanceType): boolean => vcpus > 1 && !/\.(nano|micro|small)$/.test(name);
    add(familyField, 'EKS Auto Mode needs 2 vCPUs and a size above small', isLargeEnough);
  }
  if (networkInterfaces) {
    add('networkInterfaces', "the class's networkInterfaces", (type) => takesInterfaces(type, networkInterfaces));
  }
  if (spec.cpuOptions?.nestedVirtualization === 'enabled') {
    add('cpuOptions', 'nested virtualization', (type) => type.features.has('nested-virtualization'));
  }
  if (spec.enclaveOptions?.enabled) {
    add('enclaveOptions', 'Nitro Enclaves', (type) => !type.features.has('no-enclaves'));
  }
  if (spec.connectionTracking) {
    add('connectionTracking', 'connectionTracking needs Nitro', (type) => type.hypervisor === 'nitro');
  }
  if (placementStrategy) {
    const description = `a ${placementStrategy} placement group`;
    add('placementGroupSelector', description, (type) => type.features.has(placementStrategy));
  }
  return filters;
}
