// These types are what `status --format json` prints. Every key is always present.

import type { Value } from '../base/tree.js';

export interface Readiness {
  /** Null until Karpenter has looked at the object. */
  ready: boolean | null;
  reason: string | null;
}

export interface PoolSummary {
  /** How many nodes run as each. */
  capacityTypes: { spot: number; 'on-demand': number; reserved: number };
  /** Null where a node's price is unknown. */
  monthlyCost: number | null;
  /** With each Spot node of unknown price at its on-demand price. */
  monthlyCostAtMost: number | null;
  /** What Karpenter wrote of nodes that have drifted, are blocked or do not come up. */
  reasons: { condition: string; reason: string; message: string; nodes: string[] }[];
}

export interface PoolStatus extends Readiness, PoolSummary {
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
  /** `images` has each term of `amiSelectorTerms` in short, such as `al2023@v20250101`. */
  nodeClasses: ({ name: string; inConfig: boolean; images: string[] } & Readiness)[];
  differences: DifferenceStatus[];
  /** Null where the pods were not read. `reason` is Karpenter's, where it has given one. */
  pendingPods: { pod: string; reason: string | null }[] | null;
  /** Where the costs are from. */
  prices: { from: 'shipped' | 'pricing-api' | 'spot-price-history'; region: string; date: string; currency: string }[];
  /** Null for a live cluster. `compared` tells whether there was a config to compare it with. */
  snapshot: { takenAt: string | null; unread: string[]; compared: boolean } | null;
}
