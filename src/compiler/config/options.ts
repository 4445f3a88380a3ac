import type { Located } from '../../base/diagnostics/origin.js';
import type { ValueMap } from '../../base/tree.js';
import type { HelmFlags, HelmVersion } from '../../formats/helm-values/layer.js';
import type { ClusterSources } from '../../sources/clusters.js';
import type { ReadCache } from './read-cache.js';

/** The only earlier chart whose results karpctl can reproduce. */
export const DND_IT_COMPAT = 'dnd-it-1.0.3';
export type Compat = typeof DND_IT_COMPAT;

/** Silences a diagnostic's code, for one object (`NodePool/gpu`) or for all. */
export interface Ignore {
  readonly code: string;
  readonly object?: string | undefined;
}

/** Which config to read, and what the command line adds to it. */
export interface ConfigOptions extends HelmFlags {
  /** A file or a folder. The default is the working folder's config. */
  readonly config?: string | undefined;
  /** What was found of one cluster in a repository, to read in place of a config. */
  readonly found?: ClusterSources | undefined;
  /** A release of the chart, in the shape of karpctl.yaml, to read in place of a config. */
  readonly inline?: Located<ValueMap> | undefined;
  /** With no config and no flag, use the chart's defaults rather than fail. */
  readonly optional?: boolean | undefined;
  /** The release that Helm's six flags apply to. The default is `resources`. */
  readonly release?: 'resources' | 'controller' | undefined;
  /** Shared by the compilations of several environments, which then read each file once. */
  readonly cache?: ReadCache | undefined;
  /** Where to read a file that the config names by this absolute path, such as in a copy of a Git revision. */
  readonly relocate?: ((path: string) => string) | undefined;
  readonly env?: string | undefined;
  /** For `*.hbs` values files and HCL. */
  readonly vars?: Readonly<Record<string, string>> | undefined;
  /** Terraform `.tfvars` files, for HCL. */
  readonly varFiles?: readonly string[] | undefined;
  /** The address of the HCL block to read, where several fit. */
  readonly block?: string | undefined;
  /** The cluster, in place of the config's `name`. */
  readonly name?: string | undefined;
  /** In place of the config's `zones`. Any names will do. */
  readonly zones?: readonly string[] | undefined;
  readonly karpenterVersion?: string | undefined;
  readonly compat?: Compat | undefined;
  readonly helm?: HelmVersion | undefined;
  readonly ignore?: readonly Ignore[] | undefined;
}

export interface CompileOptions extends ConfigOptions {
  /** Fails on a warning too. */
  readonly strict?: boolean | undefined;
  /** `false` leaves out the rules of `check/`. The API server's verdict always applies. */
  readonly checks?: boolean | undefined;
  /** Files or folders of admission policies, beside the config's own. */
  readonly policies?: readonly string[] | undefined;
  /** Evaluates the policies even without `checks`, and only warns of what they find. */
  readonly policiesWarn?: boolean | undefined;
  /** Only the API server's verdict: no repair of unambiguous forms, and no rules. */
  readonly schemaOnly?: boolean | undefined;
}
