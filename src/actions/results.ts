// What `--format json` prints and the library returns. Every key is always present, and a key that stands here stays.

import type { DiagnosticJson } from '../base/diagnostics/json.js';
import type { Value } from '../base/tree.js';
import type { Taint } from '../karpenter/types.js';

export interface Place {
  file: string | null;
  line: number | null;
  column: number | null;
  /** The flag that set the value, where no file did. */
  flag: string | null;
}

export interface EditReport extends Place {
  object: string;
  field: string;
  old: Value;
  new: Value;
  reason: string;
  /** The side that the place is on. */
  side: 'old' | 'new';
  path: string | null;
}

export interface CauseReport extends EditReport {
  impact: PoolReport['impact'];
  caution: boolean;
}

export interface PoolReport {
  name: string;
  /** Null for the base config, and for manifests. */
  environment: string | null;
  /** The folder or file of its cluster, where the paths hold several. */
  source: string | null;
  impact: 'none' | 'some' | 'all' | 'deleted' | 'created' | 'unknown';
  causes: CauseReport[];
  harmless: CauseReport[];
  pace: { summary: string; atATime: number | null; nextWindow: string | null } | null;
  /** Null where the cluster is not known. */
  nodes: { total: number; affected: number; uncertain: number } | null;
  advice: string | null;
  /** These four are null where the cluster is not known, and `pods` where its pods were not read. */
  pods: PodsReport | null;
  blockers: BlockerReport[] | null;
  /** A cost is null where a price is unknown. */
  monthlyCost: { before: number | null; after: number | null } | null;
  roll: RollReport | null;
}

export interface PodsReport {
  /** How many get another node. */
  moved: number;
  /** An `evicted` pod is left pending. Any other keeps its node. */
  stranded: { pod: string; reason: string; node: string; evicted: boolean }[];
  /** Evicted, with no controller to make them again. */
  lost: string[];
  moves: { pod: string; from: string; to: string }[];
}

export interface BlockerReport {
  kind:
    | 'pod-disruption-budget'
    | 'do-not-disrupt'
    | 'disruption-budget'
    | 'limits'
    | 'pod-fits-nowhere'
    | 'not-initialized';
  object: string;
  reason: string;
  fix: string;
  nodes: string[];
}

export interface RollReport {
  going: string[];
  stuck: string[];
  /** How many of those are only taken to drift. */
  assumed: number;
  launched: { name: string; instanceType: string; zone: string; capacityType: string }[];
  waves: number;
  /** Until the last node that can go has gone. Null where no NodeClaim tells how long a launch takes. */
  seconds: number | null;
  /** With each Spot node of unknown price at its on-demand price. */
  monthlyCostAtMost: { before: number | null; after: number | null };
  prices: { from: string; region: string; date: string; currency: string }[];
  /** What could not be taken into account. */
  unknown: string[];
}

export interface SnapshotReport {
  /** The file's content. */
  text: string;
  nodes: number | null;
  pods: number | null;
  /** The kinds that may not be listed. */
  unread: string[];
}

export interface WhyReport {
  object: string;
  state: 'pending' | 'running' | 'starting' | 'drifted' | 'deleting' | 'unmanaged' | 'unknown';
  summary: string;
  /** For a pending pod, one for each pool that refuses it. */
  findings: (Place & { pool: string | null; reason: string; fix: string | null; path: string | null })[];
}

/** A file that may hold or alter a Karpenter object, and was not read. */
export interface UnreadReport {
  file: string;
  reason: string;
}

export interface ValidationReport {
  diagnostics: DiagnosticJson[];
  /** As `Kind/name`. */
  checked: string[];
  unread: UnreadReport[];
}

/** What stands under no pool is given once, for all the environments that share it. */
export interface SharedReport {
  environments: (string | null)[];
}

export interface DiffReport {
  changed: boolean;
  pools: PoolReport[];
  refusals: (EditReport & SharedReport & { fix: string })[];
  others: (CauseReport & SharedReport)[];
  /** Only those that changed. */
  unread: UnreadReport[];
}

export interface NodeReport {
  name: string;
  instanceType: string;
  zone: string;
  capacityType: string;
  hourlyPrice: number | null;
  nodePool: string;
  pods: string[];
  daemonSets: string[];
  labels: Record<string, string>;
  taints: Taint[];
  requested: Record<string, string>;
  allocatable: Record<string, string>;
}

export interface WorkloadReport {
  name: string;
  kind: string;
  replicas: number;
  running: number;
  afterZoneLoss: number;
  afterNodeLoss: number;
}

export interface PriceSourceReport {
  from: 'shipped' | 'pricing-api' | 'spot-price-history';
  region: string;
  date: string;
  currency: string;
}

export interface SimulationReport {
  estimate: true;
  zones: string[];
  /** The new ones. */
  nodes: NodeReport[];
  /** Of the new nodes. Null where one's price is unknown. */
  monthlyCost: number | null;
  /** With each Spot node of unknown price at its on-demand price. */
  monthlyCostAtMost: number | null;
  prices: PriceSourceReport[];
  /** The pods that go to nodes of the snapshot. */
  onRunningNodes: { pod: string; workload: string; node: string }[];
  unschedulable: { pod: string; workload: string; reason: string }[];
  workloads: WorkloadReport[];
  ignored: { feature: string; objects: string[] }[];
}

export interface InstanceReport {
  name: string;
  pool: string | null;
  variant: string | null;
  /** The instance type setting that won each field. */
  settings: Record<string, string>;
  labels: Record<string, string>;
  allocatable: Record<string, string>;
  zones: string[] | null;
  /** On demand. */
  hourlyPrice: number | null;
  monthlyCost: number | null;
  /** In the cheapest zone that the pool allows. */
  spotHourlyPrice: number | null;
}

export interface InstancesReport {
  prices: PriceSourceReport[];
  instances: InstanceReport[];
  removals: { pool: string | null; requirement: string; removes: number; left: number; leftWithout: number }[];
  catalog: { region: string | null; types: number };
}

export interface StepReport extends Place {
  layer: string;
  action: 'set' | 'replaced' | 'merged' | 'deleted' | 'default';
  value: Value;
  winner: boolean;
}

export interface ExplanationReport {
  path: string;
  /** Tells a deleted value from a null. */
  exists: boolean;
  value: Value;
  steps: StepReport[];
}

export interface ImportReport {
  /** The config that was written. */
  file: string;
  cluster: string | null;
  pools: string[];
  nodeClasses: string[];
  /** As `Kind/name`. */
  others: string[];
  /** How many warnings `validate` has about the config. */
  warnings: number;
}

export interface ResourceReport {
  address: string;
  action: 'create' | 'update' | 'replace' | 'delete' | 'forget' | 'none';
  imported: boolean;
}

export interface PlanReport extends DiffReport {
  /** The cluster's ARN. */
  cluster: string;
  clusterRead: boolean;
  resources: ResourceReport[];
  retainedPlacementGroups: string[];
  /** What karpctl does itself, around Terraform. */
  steps: string[];
  /** The flags that an apply needs, such as `--allow-node-replacement`. */
  needs: string[];
  diagnostics: DiagnosticJson[];
}

/** One environment of a set. */
export interface EnvironmentReport<Result> {
  environment: string;
  failed: boolean;
  /** What the command gives for this environment alone. Null where it could not go on. */
  result: Result | null;
  diagnostics: DiagnosticJson[];
}

export interface FleetReport<Result> {
  /** Whether any environment failed. */
  failed: boolean;
  environments: EnvironmentReport<Result>[];
}

export interface FleetPlanReport extends DiffReport, FleetReport<PlanReport> {
  needs: string[];
}

export interface TeardownReport {
  /** The cluster's ARN. */
  cluster: string;
  changed: boolean;
  resources: ResourceReport[];
  /** Each with the number of its nodes, which no budget protects. */
  pools: { name: string; nodes: number }[];
  nodeClasses: string[];
  /** Helm releases whose first install never finished, as `namespace/name`. */
  unfinishedReleases: string[];
}

export interface AdoptedRelease {
  name: string;
  namespace: string;
  /** What became of Helm's record of it. */
  record: 'removed' | 'trimmed' | 'imported';
  /** The file with its records as they were. */
  backup: string;
}

/** One AMI selector term. From `release` on, all is null where it does not name one of AWS's releases. */
export interface PinReport {
  nodeClass: string;
  pin: string;
  /** What `write` replaced. */
  previous: string | null;
  file: string | null;
  line: number | null;
  /** Such as `v20250915`, or `latest`. */
  release: string | null;
  /** As `2025-09-15`. */
  published: string | null;
  ageDays: number | null;
  newest: string | null;
  /** Whether the release has all images that the class needs, for this Kubernetes version and for the next. */
  exists: boolean | null;
  existsNext: boolean | null;
}

export interface AmiReport {
  region: string;
  kubernetesVersion: string;
  nextKubernetesVersion: string;
  pins: PinReport[];
}
