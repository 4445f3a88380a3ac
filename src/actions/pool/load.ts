// What the actions that take a pool file share.

import { failure, KarpctlError } from '../../base/diagnostics/diagnostic.js';
import { didYouMean, listed } from '../../base/diagnostics/wording.js';
import { displayPath } from '../../base/files/read.js';
import { codes as catalogCodes } from '../../catalog/codes.js';
import { codes as poolCodes } from '../../nomad/codes.js';
import { analyzePools, type PoolOptions } from '../../nomad/index.js';
import type { NomadPool } from '../../nomad/pool.js';
import { misuse } from '../codes.js';
import { hasValues } from '../compiling.js';
import { reporter, type Host } from '../host.js';
import type { ValidateOptions } from '../options.js';

/** Reads a pool file and reports its warnings. Throws where it has errors, or no pool to work on. */
export function loadPools(path: string, options: PoolOptions, host: Host): readonly NomadPool[] {
  const { diagnostics, pools } = analyzePools(path, options);
  if (!pools) throw new KarpctlError(diagnostics);
  if (pools.length === 0) {
    const message = `${displayPath(path)} has no pool of the karpenter provider.`;
    throw failure(poolCodes.noPools, { message, severity: 'error' });
  }
  host.report(diagnostics);
  return pools;
}

/** The pool that `--pool` names, or all of them. */
export function choosePools(pools: readonly NomadPool[], wanted: string | undefined): readonly NomadPool[] {
  const chosen = pools.filter(({ name }) => wanted === undefined || name === wanted);
  if (wanted === undefined || chosen.length > 0) return chosen;
  const names = pools.map(({ name }) => name);
  throw failure(catalogCodes.unknownPool, {
    origin: { kind: 'flag', flag: `--pool ${wanted}` },
    message: `The file has no pool "${wanted}" of the karpenter provider.`,
    fix: didYouMean(wanted, names) ?? `Use ${listed(names, 'or', 10)}.`,
  });
}

export function chooseOnePool(pools: readonly NomadPool[], wanted: string | undefined): NomadPool {
  const [pool, ...others] = choosePools(pools, wanted);
  if (pool && others.length === 0) return pool;
  const names = pools.map(({ name }) => name);
  throw misuse('The file has several pools.', `Add --pool with ${listed(names, 'or', 10)}.`);
}

/** An empty name is real for a scaler outside a Nomad job, but more often comes from a variable that is not set. */
export function checkCluster(cluster: string, host: Host): void {
  if (cluster !== '') return;
  const problem = {
    message: "The cluster's name is empty.",
    fix: "Give the id of the scaler's Nomad job, if it has one.",
  };
  reporter(host)(poolCodes.emptyCluster, problem);
}

/** Flags that only a config can take would otherwise be dropped without a word. */
export function refuseConfigOptions(options: ValidateOptions): void {
  const { varFiles = [], vars = {}, allEnvs, env, envs = [], block, name, compat, karpenterVersion } = options;
  const hasOthers = [...varFiles, ...Object.keys(vars), ...envs, env, block, name, compat, karpenterVersion].some(
    (each) => each !== undefined,
  );
  if (!hasValues(options) && !allEnvs && !hasOthers) return;
  throw misuse(
    'A Nomad pool file is read as it is, so the flags for a config and its values do not apply to it.',
    'Of those, give only --ignore and --strict.',
  );
}

export interface PoolCommandOptions {
  /** A pool file of nomad-ondemand-scaler. */
  readonly file: string;
  readonly cluster: string;
  readonly pool?: string;
  readonly region?: string;
  readonly profile?: string;
  readonly dryRun?: boolean;
}

/** The rules are off: a pool that can no longer launch must still be listed and emptied, and `add` judges by EC2. */
export function poolsOf({ file, cluster }: PoolCommandOptions, host: Host): readonly NomadPool[] {
  checkCluster(cluster, host);
  return loadPools(file, { checks: false }, host);
}
