import type { Locate, Located, Site } from '../../base/diagnostics/origin.js';
import type { ValueMap } from '../../base/tree.js';
import type { HelmVersion, Layer } from '../../formats/helm-values/layer.js';
import type { Document } from './documents/read.js';
import type { Compat, Ignore } from './options.js';
import type { ProvisionerSettings } from './provisioner-settings.js';
import type { TerraformSettings } from './terraform-settings.js';

/** A file or folder of admission policies. */
export interface PolicySource {
  readonly path: string;
  readonly namedAt: Site;
}

/** A config with its environment and flags applied, and every file that it names read. */
export interface Config {
  /** The config's file or folder, as shown to the user. Absent where there are only flags. */
  readonly path: string | undefined;
  /** The absolute folder that the config's relative paths start from. */
  readonly folder: string;
  /**
   * `module`: a config, which gets the module layer. `chart`: a Helm block or flags alone, which do not.
   * `manifests`: Kubernetes documents given in place of a config.
   */
  readonly form: 'module' | 'chart' | 'manifests';
  readonly syntax: 'yaml' | 'hcl' | undefined;
  /** The address of the HCL block that was read. */
  readonly block?: string | undefined;
  /** What that block installs, and under which name. */
  readonly blockArguments?: Located<ValueMap> | undefined;
  /** The EKS cluster. A `module` always has one. */
  readonly name: string | undefined;
  readonly environment: string | undefined;
  /** The names of all the environments that the config declares. */
  readonly environments: readonly string[];
  readonly region: string | undefined;
  readonly kubernetesVersion: string | undefined;
  readonly zones: readonly string[] | undefined;
  readonly karpenterVersion: string | undefined;
  readonly compat: Compat | undefined;
  readonly deletionProtection: boolean;
  readonly helm: HelmVersion;
  readonly ignore: readonly Ignore[];
  readonly terraform: TerraformSettings;
  readonly provisioner: ProvisionerSettings;
  /** The user's layers of each release, lowest first, without the module layer and the documents. */
  readonly layers: { readonly controller: readonly Layer[]; readonly resources: readonly Layer[] };
  /** The Kubernetes-style documents under `resources`. */
  readonly documents: readonly Document[];
  /** These alone are not read yet, since only some commands need them. */
  readonly policies: readonly PolicySource[];
  /** Finds a key of the config itself, such as `['karpenter', 'version']`. */
  readonly locate: Locate;
}

/** Whether any layer is a `set_sensitive` entry. Without one, nothing needs to be searched for secrets. */
export function hasSecrets({ layers }: Config): boolean {
  return [...layers.controller, ...layers.resources].some((layer) => layer.kind === 'set' && layer.origin.sensitive);
}
