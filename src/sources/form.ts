// What a form is given and what it returns. A form is one way to keep Karpenter's objects in a repository.

import type { Diagnostic } from '../base/diagnostics/diagnostic.js';
import type { Located } from '../base/diagnostics/origin.js';
import type { ValueMap } from '../base/tree.js';
import type { HelmFlags } from '../formats/helm-values/layer.js';

/** The files under one path of the command line. Every path in this file is absolute. */
export interface FileTree {
  /** The folder that was named, or that of the file that was. */
  readonly root: string;
  /** Whether one file was named. It is then the only one in `files` and `candidates`. */
  readonly isFile: boolean;
  /** Every file in order, but for those of dependencies, caches and karpctl's own output. */
  readonly files: readonly string[];
  /** The files whose text names Karpenter or one of its kinds. Start from these, and read no others without a reason. */
  readonly candidates: readonly string[];
  /** The YAML and JSON files that seem to hold a workload. */
  readonly workloads: readonly string[];
}

/** Helm's flags are for a chart of the user's own. */
export interface SourceOptions extends HelmFlags {
  /** Fills `${NAME}` in YAML, and Terraform's variables. */
  readonly vars?: Readonly<Record<string, string>> | undefined;
  /** Terraform's `.tfvars` files. */
  readonly varFiles?: readonly string[] | undefined;
  /** The address of the HCL block to read, where several fit. */
  readonly block?: string | undefined;
  /** Reads the workloads of a folder, however many files hold them. */
  readonly allWorkloads?: boolean | undefined;
  /** Also finds the files that may fill the placeholders, which takes a second look at every file. */
  readonly findsSetters?: boolean | undefined;
  /** Enters no folder below the one that was named. */
  readonly isShallow?: boolean | undefined;
}

export interface FormContext extends SourceOptions {
  /** The files that earlier forms accounted for. A form starts from none of them, but may include one. */
  readonly accounted: ReadonlySet<string>;
}

/** The release of Karpenter's controller, as far as a source states it. Either part may hold unknown values. */
export interface ControllerRelease {
  /** As written: `1.8.1`, `v1.8.1` or a range. */
  readonly version?: Located<string> | undefined;
  /** The user's values, merged, without the chart's defaults. */
  readonly values?: Located<ValueMap> | undefined;
}

/** Objects that are installed together, and so in one cluster: a Terraform root, an overlay, a release, a file. */
export interface Source {
  /** Its file or folder. With `variant`, this pairs it with the same source of another revision. */
  readonly path: string;
  /** Tells apart the sources of one path that are for different clusters, such as `values-prod.yaml`. */
  readonly variant?: string | undefined;
  /** Kubernetes objects of any kind, as the API server would get them. See base/unknown.ts for what is not known. */
  readonly documents: readonly Located<ValueMap>[];
  readonly controller?: ControllerRelease | undefined;
  /** In place of documents: `path` is a config for the compiler, and `block` the address of its HCL block. */
  readonly config?: { readonly block?: string | undefined } | undefined;
  /** The paths that it installs as its own parts, such as an overlay's bases. Each could be a source by itself. */
  readonly includes?: readonly string[] | undefined;
  /** It is plain manifests. Nothing records which folder installed them, so they can move without an effect. */
  readonly isPlain?: boolean | undefined;
  /** It is what its path would install with a switch turned on that the repository leaves off. */
  readonly isAssumed?: boolean | undefined;
  /** Helm's flags were applied to it. */
  readonly takesValues?: boolean | undefined;
  /** Mistakes in the source that its own tool would refuse too, and warnings from reading it. */
  readonly diagnostics?: readonly Diagnostic[] | undefined;
}

/** A file that may hold or alter a Karpenter object, and was not read, or not all of it. */
export interface Unread {
  readonly file: string;
  /** Whole sentences: why, and then how to give karpctl its objects. */
  readonly reason: string;
  /** Other files that decide what it yields, such as a chart's values. In `diff`, a change to one counts too. */
  readonly inputs?: readonly string[] | undefined;
  /** The identity of the part that was not read. Where both sides of a `diff` have it, that part has not changed. */
  readonly digest?: string | undefined;
  /** It holds no object, but may alter one, as a `.tfvars` file that nothing loads. Only `diff` names it, if it changed. */
  readonly onlyIfChanged?: boolean | undefined;
  /** It casts no doubt where only the new side has it. */
  readonly isHarmlessIfNew?: boolean | undefined;
  /** A global pattern of the only parts of it that count. */
  readonly lines?: RegExp | undefined;
  /** Where the file is broken. They fail `validate`, and `diff` if the change touches the file. */
  readonly errors?: readonly Diagnostic[] | undefined;
}

export interface FormResult {
  readonly sources: readonly Source[];
  /** The files that it read, or proved to be of no concern. Later forms leave these and the unread ones alone. */
  readonly accounted: readonly string[];
  readonly unread: readonly Unread[];
  /** The same, for files that later forms may still read. */
  readonly doubts?: readonly Unread[];
}

/** A form never throws for what a file holds. It loads a heavy library only once a candidate needs it. */
export type Form = (tree: FileTree, context: FormContext) => FormResult | Promise<FormResult>;
