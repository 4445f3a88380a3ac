import type { Catalog } from '../../catalog/catalog.js';
import type { Located, Site } from '../../base/diagnostics/origin.js';
import type { EC2NodeClass, KubeObject, NodePool, StringMap } from '../../karpenter/types.js';
import type { KarpenterVersion } from '../../karpenter/version.js';
import type { Value, ValueMap } from '../../base/tree.js';
import type { PoolRehearsal } from '../rehearse/types.js';

/**
 * What a change does to a pool's nodes. `some` and `all` are replaced within budgets, `deleted` go all at once, and
 * `unknown` depends on something that was not at hand, such as what a selector resolves to.
 */
export type Impact = 'none' | 'some' | 'all' | 'deleted' | 'created' | 'unknown';

/** An environment's name. Null is the config without any, or a side that has none. */
export type Environment = string | null;

/** An image that a class selects, with the labels of the instance types that it suits. */
export interface ResolvedImage {
  readonly id: string;
  readonly requirements?: readonly { key: string; operator: string; values?: string[] }[] | undefined;
}

/** What a class's selectors match in AWS. A key is absent where that is not known. */
export interface ResolvedSelectors {
  readonly subnets?: readonly string[] | undefined;
  readonly securityGroups?: readonly string[] | undefined;
  /** As in a class's `status.amis`: the newest first, and a node takes the first that suits it. */
  readonly amis?: readonly ResolvedImage[] | undefined;
  readonly capacityReservations?: readonly string[] | undefined;
}

/** The pools and classes before a change, or after it. A `Fleet` with a version is one. */
export interface Side {
  readonly nodePools: readonly Located<NodePool>[];
  readonly nodeClasses: readonly Located<EC2NodeClass>[];
  /** The controller's version. Absent where it is not known, as for manifests: it is then taken not to change. */
  readonly version?: KarpenterVersion | undefined;
  /** Where the version was set. */
  readonly versionSite?: Site | undefined;
  /** The cluster's Kubernetes version, which an AMI alias resolves with. */
  readonly kubernetesVersion?: string | undefined;
  /** The cluster's name and region, where a config gives them. */
  readonly cluster?: { readonly name: string | undefined; readonly region: string | undefined } | undefined;
  /** The keys of a config that act other than through its objects. They are compared only where both sides have them. */
  readonly settings?: Located<ValueMap> | undefined;
  /** The cluster's zones. */
  readonly zones?: readonly string[] | undefined;
  /** The values of the controller's release. They are compared only where both sides have them. */
  readonly controller?: Located<ValueMap> | undefined;
  /** Objects of other kinds, such as NodeOverlays and workloads. */
  readonly extras?: readonly Located<KubeObject>[] | undefined;
  /** By the name of the class. */
  readonly resolved?: ReadonlyMap<string, ResolvedSelectors> | undefined;
}

/** The parts of a live NodeClaim that tell whether it drifts. The API server's object fits as it is. */
export interface NodeClaim {
  readonly metadata: { readonly name: string; readonly labels?: StringMap; readonly deletionTimestamp?: string };
  readonly status?: { readonly imageID?: string; readonly providerID?: string };
}

export interface ImpactOptions {
  /** Tells a narrowing that removes no real instance type from one that does. Without it, both count as `some`. */
  readonly catalog?: Catalog | undefined;
  /** Every NodeClaim of the cluster. With them, each pool gets `nodes`, and a narrowing is judged node by node. */
  readonly nodeClaims?: readonly NodeClaim[] | undefined;
  /** The subnet of each NodeClaim's instance, by the claim's name. */
  readonly subnetOfClaim?: ReadonlyMap<string, string> | undefined;
  /** With a time, `pace.now` says what the budgets allow at it. */
  readonly now?: Date | undefined;
}

/** One edit, and what it alone would do to the pool's nodes. */
export interface Cause {
  /** `NodePool/default`, `EC2NodeClass/default`, or `Karpenter` for the controller. */
  readonly object: string;
  /** The path in the object, such as `spec.userData`. Empty for the object as a whole. */
  readonly field: string;
  /** Undefined where the field is absent. Sensitive values are already masked. */
  readonly old: Value | undefined;
  readonly new: Value | undefined;
  readonly impact: Impact;
  /** Why, as a full sentence. It never holds a sensitive value. */
  readonly reason: string;
  /** The edit drifts no node, and yet nodes may go, as with fewer replicas. */
  readonly caution?: boolean | undefined;
  /** The line that set the new value, or the old one where it was removed. */
  readonly site: Site;
  /** Which side `site` is on. */
  readonly side: 'old' | 'new';
  /** For an edit that stands under no pool: the environments that share it. */
  readonly environments?: readonly Environment[] | undefined;
}

/** An edit that the API server refuses, so the apply fails. */
export interface RefusedEdit extends Omit<Cause, 'impact'> {
  readonly fix: string;
}

/** How fast the new budgets let drifted nodes be replaced. */
export interface Pace {
  /** Such as `10% at a time; none for 8h from "0 9 * * mon-fri" (UTC)`. */
  readonly summary: string;
  /** Where the nodes and the time are known. */
  readonly now?: {
    /** How many at a time in the current window, or in the next open one. Absent where no budget limits them. */
    readonly atATime: number | undefined;
    /** Set where the budgets allow none now: when they next allow some, or `never`. */
    readonly nextWindow?: Date | 'never' | undefined;
  };
}

export interface PoolImpact {
  readonly name: string;
  readonly environment?: Environment | undefined;
  /** The folder or file of its cluster, where the compared paths hold several. */
  readonly source?: string | undefined;
  readonly impact: Impact;
  /** The edits that replace or delete nodes, or may. Empty for `none` and `created`. */
  readonly causes: readonly Cause[];
  /** The edits that replace nothing. */
  readonly harmless: readonly Cause[];
  /** For `some`, `all` and `unknown`. */
  readonly pace?: Pace | undefined;
  /** Where NodeClaims were given. `affected` are surely replaced or deleted, and `uncertain` more may be. */
  readonly nodes?: { readonly total: number; readonly affected: number; readonly uncertain: number } | undefined;
  /** The names of the NodeClaims that drift or are deleted, and of those that may. A static pool's surplus is in neither. */
  readonly claims?: { readonly affected: readonly string[]; readonly uncertain: readonly string[] } | undefined;
  /** Where the cluster's state was given. */
  readonly rehearsal?: PoolRehearsal | undefined;
  /** What to do instead, such as `retire: true` for a deleted pool. */
  readonly advice?: string | undefined;
}

export interface FleetImpact {
  /** The environments that were compared. */
  readonly environments?: readonly Environment[] | undefined;
  /** Present where a snapshot stood in for the cluster. */
  readonly snapshot?:
    | {
        readonly takenAt: Date | undefined;
        /** What the rehearsed config silences. */
        readonly ignore: readonly { readonly code: string; readonly object?: string | undefined }[];
      }
    | undefined;
  /** Every pool of either side, by environment and name. */
  readonly pools: readonly PoolImpact[];
  readonly refusals: readonly RefusedEdit[];
  /** Changes that reach no pool, such as to a class that none uses. */
  readonly others: readonly Cause[];
  /** Whether any object differs in more than spelling, even where no node is touched. */
  readonly changed: boolean;
  /** The changed files that were not read. With any, the impact is unknown, even where no pool was seen. */
  readonly unread?: readonly { readonly file: string; readonly reason: string }[] | undefined;
}
