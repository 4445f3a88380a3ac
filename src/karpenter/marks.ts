// The labels and annotations that karpctl puts on Karpenter's objects. Clusters store them, so they never change.

import { getPath } from '../base/tree.js';
import type { Metadata, NodePool } from './types.js';

/** The node label that names the pool which a variant was split from. The original pool never has it. */
export const ORIGIN_POOL_LABEL = 'karpctl/origin-pool';

/** The template annotation of a retired pool. Adding it drifts every node of the pool. */
export const RETIRED_ANNOTATION = 'karpctl/retired';

export const RETIRED_PATH = ['spec', 'template', 'metadata', 'annotations', RETIRED_ANNOTATION];

export function isRetired(pool: NodePool): boolean {
  return getPath(pool, RETIRED_PATH) !== undefined;
}

/** The annotation that tells which render a pool or class came from. It is set only while the provisioner is on. */
export const REVISION_ANNOTATION = 'karpctl/revision';

/** The annotation of a pool or class whose spec an `apply` has yet to write. The provisioner leaves it alone. */
export const UNSETTLED_ANNOTATION = 'karpctl/unsettled';

/** The label of the policies and bindings that `deletionProtection` adds, and the start of their names. */
export const PROTECTION = { label: 'karpctl/deletion-protection', name: 'karpctl-deletion-protection' } as const;

/** The annotation that lifts `deletionProtection` for one pool, class or CRD. */
export const LIFT_ANNOTATION = 'karpctl/allow-deletion';

/** Who lifted it. karpctl removes only its own lifts, including those that a killed run left. */
export const LIFTED_BY = { user: 'true', karpctl: 'while-karpctl-runs' } as const;

/** Helm keeps an object with this annotation out of the release, and deletes it before each time that it runs it. */
export const HOOK = 'helm.sh/hook';

export function isHook({ annotations }: Metadata): boolean {
  return annotations?.[HOOK] !== undefined;
}

/** The resource in which a rendered child module keeps its pools and classes, so that a Terraform plan shows them. */
export const RECORD = 'terraform_data.karpctl_objects';
