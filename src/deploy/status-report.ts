// These types are what `status --format json` prints. Every key is always present.

import type { Value } from '../base/tree.js';

export interface Readiness {
  /** Null until Karpenter has looked at the object. */
  ready: boolean | null;
  reason: string | null;
}

export interface PoolStatus extends Readiness {
  name: string;
  inConfig: boolean;
  nodeClass: string;
  nodes: { total: number; ready: number; drifted: number; deleting: number };
  /** CPU, memory, and whatever else has a limit. */
  resources: Record<string, { used: string; limit: string | null }>;
}

export interface DifferenceStatus {
  object: string;
  /** Null where the whole object is missing. */
  field: string | null;
  live: Value;
  config: Value;
  /** `edited` outside karpctl, or `unapplied`: the config has changed since the last apply. */
  cause: 'edited' | 'unapplied' | 'unknown';
}

export interface Health {
  healthy: boolean;
  available: number;
  wanted: number;
  image: string | null;
  reason: string | null;
}

export interface Status {
  cluster: { name: string; region: string; version: string; arn: string };
  /** Null for a user who may not read Helm's Secrets. */
  releases:
    { name: string; namespace: string; status: string; revision: number | null; version: string | null }[] | null;
  /** Null where no Deployment of it is found. */
  controller: Health | null;
  /** Null while it is off. */
  provisioner: Health | null;
  pools: PoolStatus[];
  nodeClasses: ({ name: string; inConfig: boolean } & Readiness)[];
  differences: DifferenceStatus[];
}
