import type { Path } from '../../base/diagnostics/path.js';
import type { Scalar, ValueMap } from '../../base/tree.js';

/** One file of the output folder. */
export interface OutputFile {
  /** Relative to the output folder, with `/` between its parts on every system: `terraform/main.tf`. */
  readonly path: string;
  readonly text: string;
}

/** A `set_sensitive` value. Rendered values hold a placeholder at its path, and Terraform sets it from a variable. */
export interface Secret {
  readonly release: 'controller' | 'resources' | 'workloads';
  /** In the release's final values, which hold every list that the path indexes. */
  readonly path: Path;
  readonly value: Scalar;
  /** The name of the sensitive Terraform variable, which `plan` and `apply` fill. */
  readonly variable: string;
}

/** All that a render gives. */
export interface Output {
  readonly files: readonly OutputFile[];
  readonly secrets: readonly Secret[];
  readonly cluster?: string | undefined;
  /** The release that it was rendered for, which `diff` needs of an output folder. */
  readonly karpenterVersion: string;
  /** The config's effective settings, also for `diff`. */
  readonly settings?: ValueMap | undefined;
}
