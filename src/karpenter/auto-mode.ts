// EKS Auto Mode runs a closed Karpenter of AWS's own. Its pools are Karpenter's, but its class and its labels are not.

import { getPath, type ValueMap } from '../base/tree.js';
import type { EC2NodeClassSpec, KubeObject } from './types.js';

export const AUTO_MODE_GROUP = 'eks.amazonaws.com';
export const AUTO_MODE_KIND = 'NodeClass';
/** Every node of Auto Mode has this label, with the value `auto`. */
export const COMPUTE_TYPE_LABEL = `${AUTO_MODE_GROUP}/compute-type`;
export const AUTO_MODE_CLASS_LABEL = `${AUTO_MODE_GROUP}/nodeclass`;
/** EKS makes this class for its built-in pools. */
export const BUILT_IN_CLASS = 'default';
export const AUTO_MODE_EXPIRY = '336h';
export const NOT_DEPLOYED = 'karpctl does not deploy EKS Auto Mode';

/** The fields that decide what a pool launches. */
export type AutoModeClassSpec = Pick<EC2NodeClassSpec, 'capacityReservationSelectorTerms'> & {
  ephemeralStorage?: { size?: string };
};

export function isAutoModeClass({ apiVersion, kind }: ValueMap): boolean {
  return kind === AUTO_MODE_KIND && apiVersion === `${AUTO_MODE_GROUP}/v1`;
}

export function isAutoModePool(object: ValueMap): boolean {
  return (
    object.kind === 'NodePool' &&
    getPath(object, ['spec', 'template', 'spec', 'nodeClassRef', 'group']) === AUTO_MODE_GROUP
  );
}

/** The Auto Mode class that a pool names, among objects of any kind. */
export function autoModeClassOf<T extends { value: KubeObject }>(
  pool: ValueMap,
  objects: readonly T[] = [],
): T | undefined {
  const name = getPath(pool, ['spec', 'template', 'spec', 'nodeClassRef', 'name']);
  return isAutoModePool(pool)
    ? objects.findLast(({ value }) => isAutoModeClass(value) && value.metadata.name === name)
    : undefined;
}

const OWN = `${AUTO_MODE_GROUP}/`;
const STOCK = 'karpenter.k8s.aws/';

/**
 * The key that plays a label's part in open-source Karpenter. Under Auto Mode the two domains trade places, so the same
 * call leads back.
 */
export function stockLabel(key: string, { isAutoMode }: { readonly isAutoMode?: boolean | undefined }): string {
  if (!isAutoMode) return key;
  if (key.startsWith(OWN)) return STOCK + key.slice(OWN.length);
  return key.startsWith(STOCK) ? OWN + key.slice(STOCK.length) : key;
}
