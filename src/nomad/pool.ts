import type { Report } from '../base/diagnostics/diagnostic.js';
import type { Locate, Site } from '../base/diagnostics/origin.js';
import type { Requirement } from '../karpenter/types.js';

/** Tags, or a special key such as `aws-ids`, each with the values of which one must match. */
export type Selector = ReadonlyMap<string, readonly string[]>;

export const IDS_KEY = 'aws-ids';

/** A requirement under its normal key. */
export interface PoolRequirement extends Requirement {
  readonly values: string[];
  /** The requirement's entry in `reqs`. */
  readonly locate: Locate;
}

/** What one instance must have. Zero asks for nothing. */
export interface Needs {
  readonly cores: number;
  readonly memoryMiB: number;
  readonly diskMiB: number;
  /** How the cores came about, for messages: `cpu 25000 / freqPerCpuCore 2500`. */
  readonly coresFrom?: string | undefined;
}

/** A pool of the scaler's `karpenter` provider, from a file or from a call to the plugin. */
export interface NomadPool {
  readonly name: string;
  readonly launchTemplate: string | undefined;
  readonly profile: string | undefined;
  readonly subnets: Selector;
  readonly securityGroups: Selector;
  readonly images: Selector;
  readonly requirements: readonly PoolRequirement[];
  readonly needs: Needs;
  /** Paths start at the pool's entry in its file. */
  readonly locate: Locate;
}

export const PARAMS = ['provider', 'params'] as const;

/** Where a key of `params` was written, or else `params` itself. */
export function paramSite({ locate }: Pick<NomadPool, 'locate'>, key: string): Site {
  return locate([...PARAMS, key], 'key');
}

/** Marks each problem as a pool's, so that `--ignore CODE:NAME` can silence it. */
export function reportFor(name: string, report: Report): Report {
  return (code, problem) => report(code, { object: `Pool/${name}`, ...problem });
}
