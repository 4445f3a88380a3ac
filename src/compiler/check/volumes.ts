import { AMI_TRAITS } from '../../karpenter/ami.js';
import { parseQuantity, quantityValue } from '../../karpenter/quantity.js';
import type { AmiFamily, BlockDeviceMapping } from '../../karpenter/types.js';

/** Karpenter's own default for the pods' disk is 20Gi. */
const SMALLEST_USUAL_BYTES = 20e9;

/** Whether a `volumeSize` is too small to hold images and pods. One that is absent is not. */
export function isSmall(size: string | undefined): boolean {
  const quantity = size === undefined ? undefined : parseQuantity(size);
  return quantity !== undefined && quantityValue(quantity) < SMALLEST_USUAL_BYTES;
}

/** A volume's size as Karpenter asks EC2 for it: in GiB, rounded up. */
export function gibibytesOf(mapping: BlockDeviceMapping | undefined): number | undefined {
  const size = mapping?.ebs?.volumeSize;
  const quantity = size === undefined ? undefined : parseQuantity(size);
  return quantity && Math.ceil(quantityValue(quantity) / 2 ** 30);
}

/** The size of the root snapshot of EKS's images, where all of a family have the same. */
export function snapshotGibibytes(family: AmiFamily): number | undefined {
  if (AMI_TRAITS[family].os === 'windows') return 50;
  return family === 'AL2023' ? 20 : undefined;
}

/** EC2 takes a device's name with or without `/dev/`. */
export function deviceOf({ deviceName }: BlockDeviceMapping): string | undefined {
  return deviceName ? deviceName.replace(/^(\/dev\/)?/, '/dev/') : undefined;
}

/** The device that AWS's images of a family boot from. */
export function rootDevice(family: AmiFamily): string | undefined {
  return family === 'Bottlerocket' ? '/dev/xvda' : AMI_TRAITS[family].storageDevice;
}
