// One environment after the other, each only once the one before it has succeeded.

import { diagnostic, KarpctlError, type Diagnostic } from '../../base/diagnostics/diagnostic.js';
import { analyze, type CompileOptions } from '../../compiler/compile.js';
import type { Config } from '../../compiler/config/config.js';
import { codes, misuse } from '../codes.js';
import { chosenEnvironments, listEnvironments, problemKey, saidOnce } from '../environments.js';
import type { Host } from '../host.js';
import type { DeployOptions, EnvironmentOptions } from '../options.js';
import { checkDistinct, deployRuns } from './clusters.js';
import type { Turn } from './turn.js';

export interface RollOutHost<T> extends Host {
  readonly onStart: (turn: Turn) => void;
  readonly onDone: (turn: Turn, result: T) => void;
}

const MOST_NAMES = 6;

/** A mistake in the last environment must not come to light with the first ones already changed. */
async function compileAll(
  runs: readonly (CompileOptions & { env: string })[],
  checks: boolean,
): Promise<{ configs: Config[]; found: Map<string, readonly Diagnostic[]> }> {
  const configs: Config[] = [];
  const found = new Map<string, readonly Diagnostic[]>();
  const invalid: string[] = [];
  for (const run of runs) {
    const { compilation, diagnostics } = await analyze({ ...run, checks, found: undefined, schemaOnly: false });
    found.set(run.env, diagnostics);
    if (compilation) configs.push(compilation.config);
    else invalid.push(run.env);
  }
  if (invalid.length === 0) return { configs, found };
  const message = `Nothing was changed, because ${listEnvironments(invalid, MOST_NAMES)} did not compile.`;
  throw new KarpctlError([...saidOnce(found), diagnostic(codes.rollOutStopped, { message })]);
}

function stopped(names: readonly string[], at: number): Diagnostic {
  const part = (label: string, some: readonly string[]): string =>
    some.length > 0 ? ` ${label}: ${listEnvironments(some, MOST_NAMES)}.` : '';
  return diagnostic(codes.rollOutStopped, {
    message: `The run stopped at ${names[at]}.${part('Done', names.slice(0, at))}${part('Not touched', names.slice(at + 1))}`,
    fix: 'Fix the cause, and run the same command again. It carries on from there.',
  });
}

/** Runs `step` for each environment in order, and throws at the first that fails. It keeps no record: the clusters are that. */
export async function rollOut<O extends DeployOptions & EnvironmentOptions, T>(
  options: O,
  host: RollOutHost<T>,
  step: (run: O & { env: string }, own: Host) => Promise<T>,
  { checks = true } = {},
): Promise<{ environment: string; result: T }[]> {
  if (!options.allEnvs && chosenEnvironments(options).length === 0)
    throw misuse('No environment is chosen.', 'Give envs, or allEnvs.');
  const runs = await deployRuns(options);
  const { configs, found } = await compileAll(runs, checks);
  checkDistinct(configs);
  host.report(saidOnce(found));
  const done: { environment: string; result: T }[] = [];
  for (const [index, run] of runs.entries()) {
    const turn = { environment: run.env, place: index + 1, of: runs.length };
    const said = new Set(found.get(run.env)?.map(problemKey));
    const own: Host = {
      report: (diagnostics) => host.report(diagnostics.filter((each) => !said.has(problemKey(each)))),
      progress: host.progress,
      confirm: (question) => host.confirm(`${run.env}: ${question}`),
    };
    host.onStart(turn);
    const result = await step(run, own).catch((error: unknown) => {
      if (!(error instanceof KarpctlError)) throw error;
      const names = runs.map(({ env }) => env);
      throw new KarpctlError([...error.diagnostics, stopped(names, index)]);
    });
    host.onDone(turn, result);
    done.push({ environment: run.env, result });
  }
  return done;
}
