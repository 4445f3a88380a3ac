// What the blocks of a root module turn out to be.

import type { Diagnostic } from '../../base/diagnostics/diagnostic.js';
import { describeOrigin, type FileOrigin, type Located } from '../../base/diagnostics/origin.js';
import { listed } from '../../base/diagnostics/wording.js';
import type { ValueMap } from '../../base/tree.js';
import type { Gap } from '../../formats/hcl/language/value.js';
import type { ControllerRelease } from '../form.js';
import type { ChartRelease } from '../helm.js';

/** What one instance of a block gives. */
export interface Yield {
  readonly documents?: readonly Located<ValueMap>[];
  readonly controller?: ControllerRelease;
  /** A local chart that is still to be rendered. */
  readonly chart?: ChartRelease;
  /** The folder of the controller's chart, where that is local. */
  readonly vendored?: string;
  /** The compiler reads it. */
  readonly isConfig?: boolean;
  readonly diagnostics?: readonly Diagnostic[];
  /** It is switched off, and these variables that are false stand in its `count` or `for_each`. */
  readonly switches?: readonly string[];
  /** Why some or all of it was not read, in whole sentences. */
  readonly unread?: string | undefined;
  /** Mistakes that Terraform would refuse too. */
  readonly errors?: readonly Diagnostic[] | undefined;
  /** What was not read is only a part, or nothing shows that it is Karpenter's. It counts only where it changes. */
  readonly onlyIfChanged?: boolean;
  /** The identity of what was not read. */
  readonly digest?: string | undefined;
}

export interface BlockYield extends Yield {
  /** From the root: `module.eks.kubectl_manifest.pool["web"]`. */
  readonly address: string;
  readonly origin: FileOrigin;
}

export const USE_PLAN = 'Use "karpctl diff --terraform-plan" to judge a change to it.';

/** Why a value is unknown, and what would make it known. */
export function explain(gaps: readonly Gap[]): string {
  const problem = gaps.find((gap) => gap.kind === 'problem')?.diagnostic;
  const names = [...new Set(gaps.flatMap((gap) => (gap.kind === 'missing' ? gap.name : [])))];
  const place = problem?.origin ? `At ${describeOrigin(problem.origin)}: ` : '';
  const flags = names.map((name) => `--var ${name}=VALUE`);
  const cause = problem ? place + problem.message : 'It depends on what only Terraform knows.';
  return `${cause} ${flags.length > 0 ? `Give ${listed(flags, 'and', 3)}, or use "karpctl diff --terraform-plan".` : USE_PLAN}`;
}
