import { parseQuantity, quantityValue } from '../../karpenter/quantity.js';

/** Karpenter's own default for the pods' disk is 20Gi. */
const SMALLEST_USUAL_BYTES = 20e9;

/** Whether a `volumeSize` is too small to hold images and pods. One that is absent is not. */
export function isSmall(size: string | undefined): boolean {
  const quantity = size === undefined ? undefined : parseQuantity(size);
  return quantity !== undefined && quantityValue(quantity) < SMALLEST_USUAL_BYTES;
}
