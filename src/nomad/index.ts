// Pools of nomad-ondemand-scaler: EC2 instances chosen by Karpenter's requirements, with no Kubernetes.
// This file loads neither the AWS SDK nor gRPC.

import { shippedCatalog } from '../catalog/store.js';
import { inReadingOrder, isIgnored } from '../compiler/check/present.js';
import type { CompileOptions } from '../compiler/config/options.js';
import { fails } from '../base/diagnostics/collect.js';
import { attempt, reportTo, type Diagnostic } from '../base/diagnostics/diagnostic.js';
import { readSource } from '../base/files/read.js';
import { checkPool } from './check.js';
import { codes } from './codes.js';
import { readPools } from './file/read.js';
import { reportFor, type NomadPool } from './pool.js';

export type PoolOptions = Pick<CompileOptions, 'ignore' | 'strict' | 'checks'>;

export interface PoolAnalysis {
  readonly diagnostics: readonly Diagnostic[];
  /** Absent where there is an error, or a warning under `strict`. */
  readonly pools?: readonly NomadPool[];
}

/** The table can be wrong about an account, so this error can be silenced. */
const RULES = new Set([codes.nothingFits.name]);

/** Reads and checks a pool file, and returns every problem rather than throw. */
export function analyzePools(path: string, { ignore = [], strict, checks }: PoolOptions = {}): PoolAnalysis {
  const found: Diagnostic[] = [];
  const report = reportTo(found);
  const pools = attempt(report, () => readPools(readSource(path), report)) ?? [];
  for (const pool of checks === false ? [] : pools) checkPool(shippedCatalog(), pool, reportFor(pool.name, report));
  const diagnostics = inReadingOrder(found.filter((each) => !isIgnored(each, { ignore }, RULES)));
  return fails(diagnostics, strict) ? { diagnostics } : { diagnostics, pools };
}
