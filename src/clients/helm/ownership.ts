import type { Metadata } from '../../karpenter/types.js';

const NAME = 'meta.helm.sh/release-name';
const NAMESPACE = 'meta.helm.sh/release-namespace';
const MANAGED_BY = 'app.kubernetes.io/managed-by';

/** A release's name is unique only in its namespace. */
export interface ReleaseName {
  readonly name: string;
  readonly namespace: string;
}

export function releaseId({ name, namespace }: ReleaseName): string {
  return `${namespace}/${name}`;
}

export function sameRelease(a: ReleaseName | undefined, b: ReleaseName | undefined): boolean {
  return a !== undefined && b !== undefined && releaseId(a) === releaseId(b);
}

/** The release that an object says it belongs to. Helm takes an existing object only if it says so. */
export function ownerOf({ labels, annotations }: Metadata): ReleaseName | undefined {
  const { [NAME]: name, [NAMESPACE]: namespace } = annotations ?? {};
  return name && namespace && labels?.[MANAGED_BY] === 'Helm' ? { name, namespace } : undefined;
}

export function ownershipMarks({ name, namespace }: ReleaseName): Required<Pick<Metadata, 'labels' | 'annotations'>> {
  return { labels: { [MANAGED_BY]: 'Helm' }, annotations: { [NAME]: name, [NAMESPACE]: namespace } };
}

/** Whether Helm leaves the object behind when it would otherwise delete it. */
export function isKept({ annotations }: Metadata): boolean {
  return annotations?.['helm.sh/resource-policy'] === 'keep';
}
