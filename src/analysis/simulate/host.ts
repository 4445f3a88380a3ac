import type { Requirements } from '../../karpenter/requirements.js';
import type { Taint } from '../../karpenter/types.js';
import type { TopologyGroup } from './topology-group.js';

/** The labels and taints that some nodes share. */
export interface NodeTraits {
  readonly requirements: Requirements;
  readonly taints: readonly Taint[];
  /** A label's value, once it is settled. */
  valueOf(key: string): string | undefined;
}

/** A node that runs or is planned. It is its own domain of the hostname. */
export interface PodHost {
  readonly traits: NodeTraits;
  /** The required anti-affinities of its pods that hold for this node alone. */
  readonly repelling: Set<TopologyGroup>;
}
