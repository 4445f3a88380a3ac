// The options that the library publishes: the command line's flags, in camel case. A name that stands here stays.

import type { PoolReport } from './results.js';

/** Which config to read, and what to lay over it. */
export interface ProjectOptions {
  /** A file or a folder. The default is the working folder's config. */
  readonly config?: string | undefined;
  readonly env?: string | undefined;
  /** Values files, as for `-f`. */
  readonly values?: readonly string[] | undefined;
  readonly set?: readonly string[] | undefined;
  readonly setString?: readonly string[] | undefined;
  readonly setJson?: readonly string[] | undefined;
  readonly setFile?: readonly string[] | undefined;
  readonly setLiteral?: readonly string[] | undefined;
  /** For `*.hbs` values files and HCL. */
  readonly vars?: Readonly<Record<string, string>> | undefined;
  readonly varFiles?: readonly string[] | undefined;
  /** The address of the HCL block to read, where several fit. */
  readonly block?: string | undefined;
  /** The cluster, in place of the config's `name`. */
  readonly name?: string | undefined;
  readonly karpenterVersion?: string | undefined;
  readonly compat?: 'dnd-it-1.0.3' | undefined;
  readonly helm?: 3 | 4 | undefined;
  /** Silences a code, for one object (`NodePool/gpu`) or for all. */
  readonly ignore?: readonly { readonly code: string; readonly object?: string | undefined }[] | undefined;
  /** Fails on a warning too. */
  readonly strict?: boolean | undefined;
}

export interface Options extends ProjectOptions {
  /** Plain manifests (files, folders or `-`) to read in place of a config. */
  readonly manifests?: readonly string[] | undefined;
  /** Only the API server's verdict: no repairs and no other checks. */
  readonly schemaOnly?: boolean | undefined;
}

export interface EnvironmentOptions {
  /** Several environments, by name or by glob, as for a repeated `--env`. */
  readonly envs?: readonly string[] | undefined;
  readonly allEnvs?: boolean | undefined;
}

export interface ValidateOptions extends Options, EnvironmentOptions {
  /** Configs, Nomad pool files and manifests, in any mix. The manifests' workloads are checked against each config. */
  readonly paths?: readonly string[] | undefined;
  /** Files or folders of ValidatingAdmissionPolicy, as for `--policy`. */
  readonly policies?: readonly string[] | undefined;
}

export interface SnapshotSource {
  /** The cluster's state, as the file of `snapshot` or as what `kubectl get` printed. */
  readonly snapshot?: string | readonly string[] | undefined;
}

/** With either of these, or without a config, the cluster is kubectl's. */
export interface ClusterOptions extends ProjectOptions {
  readonly kubeconfig?: string | undefined;
  readonly context?: string | undefined;
}

export interface SnapshotOptions extends ClusterOptions {
  /** The file to write. */
  readonly output?: string | undefined;
}

export interface WhyOptions extends ClusterOptions, SnapshotSource {
  /** `pod/NAMESPACE/NAME` or `node/NAME`. */
  readonly object: string;
}

export interface StatusOptions extends ProjectOptions, SnapshotSource {
  /** First waits until no node is drifted. */
  readonly wait?: boolean | undefined;
  /** How long. The default is an hour. */
  readonly timeoutMs?: number | undefined;
}

/** A side is a config, an output folder or manifests. Without `env` or `envs`, every environment is compared. */
export interface DiffOptions extends ProjectOptions, EnvironmentOptions, SnapshotSource {
  readonly old?: string | undefined;
  /** The default is `config`. */
  readonly new?: string | undefined;
  /** A Git revision. The old side is then the new one as it is there. */
  readonly against?: string | undefined;
  /** A file, or `-`, with what `terraform show -json PLAN` prints. It holds both sides. */
  readonly terraformPlan?: string | undefined;
  /** The result is `failed` where a pool has one of these impacts. */
  readonly failOn?: readonly PoolReport['impact'][] | undefined;
}

export interface SimulateOptions extends ProjectOptions {
  /** Manifests, as files or folders. The default is the config's own workloads. */
  readonly workloads?: readonly string[] | undefined;
  readonly zones?: readonly string[] | undefined;
  /** The cluster to start from, as the files of `snapshot` or of `kubectl get`. The default is an empty one. */
  readonly snapshot?: string | readonly string[] | undefined;
}

export interface InstancesOptions extends ProjectOptions {
  readonly pool?: string | undefined;
  /** Lists every type as an AL2023 node, which needs no config. */
  readonly all?: boolean | undefined;
  /** The default is `price`. */
  readonly sort?: 'price' | 'name' | undefined;
}

export interface ValuesOptions extends ProjectOptions {
  readonly release?: 'resources' | 'controller' | undefined;
  /** Any chart's values.yaml, in place of the defaults and the module layer. */
  readonly defaults?: string | undefined;
}

export interface ExplainOptions extends ValuesOptions {
  /** A value, named as for `set`. */
  readonly path: string;
}

export interface ImportConfigOptions {
  /** Files or folders, in any form that `validate` reads. */
  readonly sources?: readonly string[] | undefined;
  /** For placeholders and Terraform's variables. */
  readonly vars?: Readonly<Record<string, string>> | undefined;
  readonly varFiles?: readonly string[] | undefined;
  /** Reads a running cluster in place of `sources`. */
  readonly cluster?: boolean | undefined;
  readonly kubeconfig?: string | undefined;
  readonly context?: string | undefined;
  /** The folder to write karpctl.yaml into. The default is the working folder. */
  readonly output?: string | undefined;
  readonly name?: string | undefined;
  readonly region?: string | undefined;
  readonly karpenterVersion?: string | undefined;
  readonly force?: boolean | undefined;
}

export interface DeployOptions extends ProjectOptions {
  /** The output folder. The default is `karpctl.out` beside the config. */
  readonly output?: string | undefined;
  /** `terraform`, `tofu` or a path. */
  readonly engine?: string | undefined;
  /** What follows `--` on the command line. */
  readonly terraformArgs?: readonly string[] | undefined;
  /** Gives Terraform's own plan as progress. */
  readonly verbose?: boolean | undefined;
}

export interface PlanOptions extends DeployOptions {
  /** The file to save the plan in. `apply` takes it as its `config`. */
  readonly out?: string | undefined;
  readonly revertEdits?: boolean | undefined;
}

export interface ApplyOptions extends DeployOptions {
  readonly autoApprove?: boolean | undefined;
  readonly allowNodeReplacement?: boolean | undefined;
  readonly allowPoolDeletion?: boolean | undefined;
  readonly adopt?: boolean | undefined;
  /** Afterwards waits until no node is drifted. */
  readonly waitForNodes?: boolean | undefined;
  /** How long. The default is an hour. */
  readonly timeoutMs?: number | undefined;
  readonly revertEdits?: boolean | undefined;
  /** False does not wait until the controller, the classes and the pools are Ready. */
  readonly wait?: boolean | undefined;
}

export interface DestroyOptions extends DeployOptions {
  readonly autoApprove?: boolean | undefined;
  readonly allowPoolDeletion?: boolean | undefined;
  /** How long to wait for the nodes. */
  readonly timeoutMs?: number | undefined;
}

export interface AmiOptions extends ProjectOptions {
  /** Pins each class to the newest release, in the user's own files. */
  readonly write?: boolean | undefined;
  /** The default is the config's, or else the running cluster's. */
  readonly kubernetesVersion?: string | undefined;
  readonly region?: string | undefined;
}
