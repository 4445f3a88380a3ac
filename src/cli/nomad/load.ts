// What the commands that take a pool file share.

import { codes } from '../../actions/codes.js';
import { diagnostic, failure, KarpctlError } from '../../base/diagnostics/diagnostic.js';
import { didYouMean, listed } from '../../base/diagnostics/wording.js';
import { displayPath } from '../../base/files/read.js';
import { codes as catalogCodes } from '../../catalog/codes.js';
import type { CompileOptions } from '../../compiler/config/options.js';
import { codes as poolCodes } from '../../nomad/codes.js';
import { analyzePools, type PoolOptions } from '../../nomad/index.js';
import type { NomadPool } from '../../nomad/pool.js';
import { printDiagnostics } from '../compiling.js';
import type { Io } from '../io.js';

/** Reads a pool file and prints its warnings. Throws where it has errors, or no pool to work on. */
export function loadPools(path: string, options: PoolOptions, io: Io): readonly NomadPool[] {
  const { diagnostics, pools } = analyzePools(path, options);
  if (!pools) throw new KarpctlError(diagnostics);
  if (pools.length === 0) {
    const message = `${displayPath(path)} has no pool of the karpenter provider.`;
    throw failure(poolCodes.noPools, { message, severity: 'error' });
  }
  printDiagnostics(diagnostics, io);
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
  throw failure(codes.usage, {
    message: 'The file has several pools.',
    fix: `Add --pool with ${listed(names, 'or', 10)}.`,
  });
}

/** An empty name is real for a scaler outside a Nomad job, but more often comes from a variable that is not set. */
export function checkCluster(cluster: string, io: Io): void {
  if (cluster !== '') return;
  const problem = {
    message: "The cluster's name is empty.",
    fix: "Give the id of the scaler's Nomad job, if it has one.",
  };
  printDiagnostics([diagnostic(poolCodes.emptyCluster, problem)], io);
}

/** Flags that only a config can take would otherwise be dropped without a word. */
export function refuseConfigOptions(options: CompileOptions & { readonly allEnvs?: boolean | undefined }): void {
  const { values, set, setJson, setString, setFile, setLiteral, varFiles, vars = {} } = options;
  const { env, allEnvs, block, name, compat, karpenterVersion } = options;
  const lists = [values, set, setJson, setString, setFile, setLiteral, varFiles, Object.keys(vars)];
  const others = [env, allEnvs, block, name, compat, karpenterVersion];
  if (!lists.some((list) => list?.length) && others.every((each) => each === undefined)) return;
  throw failure(codes.usage, {
    message: 'A Nomad pool file is read as it is, so the flags for a config and its values do not apply to it.',
    fix: 'Of those, give only --ignore and --strict.',
  });
}
