import type { HelmFlags, HelmVersion } from '../values/layer.js';
import type { Compat, Ignore } from './config.js';

/** Which config to read, and what the command line adds to it. */
export interface ConfigOptions extends HelmFlags {
  /** A file or a folder. The default is the working folder's config. */
  readonly config?: string | undefined;
  readonly env?: string | undefined;
  /** For `*.hbs` values files and HCL. */
  readonly vars?: Readonly<Record<string, string>> | undefined;
  /** The address of the HCL block to read, where several fit. */
  readonly block?: string | undefined;
  /** The cluster, in place of the config's `name`. */
  readonly name?: string | undefined;
  readonly karpenterVersion?: string | undefined;
  readonly compat?: Compat | undefined;
  readonly helm?: HelmVersion | undefined;
  readonly ignore?: readonly Ignore[] | undefined;
}
