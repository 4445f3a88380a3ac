import type { Config } from '../config/config.js';
import type { Report } from '../../base/diagnostics/diagnostic.js';
import type { Located } from '../../base/diagnostics/origin.js';
import type { PlacementGroup } from '../../karpenter/placement.js';
import type { Workloads } from '../../karpenter/pods/workload.js';
import type { EC2NodeClass, KubeObject, NodePool } from '../../karpenter/types.js';
import type { KarpenterVersion } from '../../karpenter/version.js';
import type { MergedValues } from '../../formats/helm-values/layer.js';
import type { ValueMap } from '../../base/tree.js';

/**
 * Everything that a config asks for, as stock objects that the API server accepts. An object's `locate` takes a path
 * in the object, such as `['spec', 'limits', 'cpu']`, and gives the user's own line and value path.
 */
export interface Fleet {
  readonly nodePools: readonly Located<NodePool>[];
  readonly nodeClasses: readonly Located<EC2NodeClass>[];
  /** Other Karpenter kinds, such as NodeOverlay, which pass through as written. */
  readonly extras: readonly Located<KubeObject>[];
  readonly placementGroups: readonly PlacementGroup[];
  /** The objects of the `workloads/` chart: Deployments, disruption budgets and spread policies. */
  readonly workloads: readonly Located<KubeObject>[];
  /** For each class that instance type settings have shaped: the setting that won each field. */
  readonly settingsByClass?: ReadonlyMap<string, Readonly<Record<string, string>>>;
  /** Values that the controller's release needs for this fleet. They go under the user's own. */
  readonly controllerValues: ValueMap;
  /**
   * What has errors: objects, as `Kind/name`, which are left out and must not be reported as missing, and top-level
   * keys of the values, such as `workloads`, which their pass must skip.
   */
  readonly refused: ReadonlySet<string>;
}

/** What every lowering pass may read. */
export interface LoweringContext {
  readonly config: Config;
  readonly version: KarpenterVersion;
  /** The `karpenter-resources` values: merged, with unambiguous forms in their standard spelling and no null in a map. */
  readonly values: Located<ValueMap>;
  /** The same values straight after the merge. */
  readonly merged: MergedValues;
  /** The user's values for the controller's release, without that chart's defaults. */
  readonly controller: MergedValues;
}

/** One lowering step. It returns what it leaves alone as the same objects, and never changes its input. */
export type Pass = (fleet: Fleet, context: LoweringContext, report: Report) => Fleet;

/** A config, lowered. */
export interface Lowered extends LoweringContext {
  /** The pools and classes as the user wrote them, with their placement groups, before any is retired or split. */
  readonly declared: Fleet;
  /** What is rendered. It holds the real `set_sensitive` values, whose origins are marked `sensitive`. */
  readonly fleet: Fleet;
  /** The workloads that `validate` was given beside the config. */
  readonly outside?: Workloads | undefined;
}
