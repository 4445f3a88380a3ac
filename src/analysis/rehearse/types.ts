import type { Site } from '../../base/diagnostics/origin.js';
import type { Cost } from '../../catalog/prices.js';

export type BlockerKind =
  'pod-disruption-budget' | 'do-not-disrupt' | 'disruption-budget' | 'limits' | 'pod-fits-nowhere' | 'not-initialized';

/** One thing that keeps a node from going. */
export interface Hold {
  readonly kind: BlockerKind;
  /** `PodDisruptionBudget/shop/web`, `Pod/shop/web-1`, `Node/NAME` or `NodePool/web`. */
  readonly object: string;
  /** A whole sentence. */
  readonly reason: string;
  readonly fix: string;
  readonly site?: Site | undefined;
}

/** A hold, with all the nodes that it keeps. */
export interface Blocker extends Hold {
  readonly nodes: readonly string[];
}

/** A pod that would fit nowhere once its node has gone. */
export interface StrandedPod {
  readonly pod: string;
  readonly node: string;
  readonly reason: string;
  /** It is evicted all the same, and left pending. Otherwise it keeps its node. */
  readonly isEvicted: boolean;
  readonly site?: Site | undefined;
}

export interface PodMove {
  readonly pod: string;
  readonly from: string;
  /** A running node's name, or a made-up one for a node that is launched. */
  readonly to: string;
}

export interface LaunchedNode {
  readonly name: string;
  readonly instanceType: string;
  readonly zone: string;
  readonly capacityType: string;
}

export interface RollTime {
  readonly waves: number;
  /** From now to the end of the last wave. Undefined where no node tells how long a launch takes. */
  readonly seconds: number | undefined;
  /** How much of that is spent waiting for a budget's window, a pod's protection or a grace period. */
  readonly waitingSeconds: number;
  /** What a launch has taken in this cluster: the median. */
  readonly launchSeconds: number | undefined;
}

/** What a change does to one pool's nodes, their pods and the bill. */
export interface PoolRehearsal {
  /** By name. */
  readonly going: readonly string[];
  /** They should go, and cannot. */
  readonly stuck: readonly string[];
  /** How many of these two are only taken to drift, since it cannot be told. */
  readonly assumed: number;
  /** The nodes that this pool launches, for the pods of any pool. */
  readonly launched: readonly LaunchedNode[];
  /** Undefined where the pods were not read. */
  readonly pods:
    | {
        readonly moves: readonly PodMove[];
        readonly stranded: readonly StrandedPod[];
        /** They have no controller, so nothing makes them again. */
        readonly lost: readonly string[];
      }
    | undefined;
  readonly blockers: readonly Blocker[];
  /** Undefined where no node goes. */
  readonly time: RollTime | undefined;
  /** `after` is undefined where the pods were not read. */
  readonly cost: { readonly before: Cost; readonly after: Cost | undefined };
  /** What the rehearsal could not take into account, a sentence each. */
  readonly unknown: readonly string[];
}

/** One thing that `why` has to say. */
export interface Clue {
  /** The pool that it is about, for a pod. */
  readonly pool?: string | undefined;
  readonly text: string;
  readonly fix?: string | undefined;
  readonly site?: Site | undefined;
}

export interface Diagnosis {
  readonly state: 'pending' | 'running' | 'starting' | 'drifted' | 'deleting' | 'unmanaged' | 'unknown';
  readonly summary: string;
  readonly findings: readonly Clue[];
}
