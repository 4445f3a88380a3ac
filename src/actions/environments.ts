// What the actions that take several environments share.

import type { Environment } from '../analysis/impact/types.js';
import type { Diagnostic } from '../base/diagnostics/diagnostic.js';
import { diagnosticJson } from '../base/diagnostics/json.js';
import { listed } from '../base/diagnostics/wording.js';
import type { EnvironmentOptions, ProjectOptions } from './options.js';

/** The environments that were asked for by name, each once. `allEnvs` outranks them. */
export function chosenEnvironments({ env, envs, allEnvs }: ProjectOptions & EnvironmentOptions): string[] {
  return allEnvs ? [] : [...new Set([env ?? [], envs ?? []].flat())];
}

/** `the base config, dev and prod`. */
export function listEnvironments(names: readonly Environment[], most?: number): string {
  return listed(
    names.map((name) => name ?? 'the base config'),
    'and',
    most,
  );
}

/** Gives a problem once, and names its environments unless all have it. */
export function saidOnce(runs: ReadonlyMap<Environment, readonly Diagnostic[]>): Diagnostic[] {
  const found = new Map<string, { problem: Diagnostic; within: Set<Environment> }>();
  for (const [name, diagnostics] of runs) {
    for (const problem of diagnostics) {
      const key = JSON.stringify(diagnosticJson(problem));
      found.set(key, { problem, within: (found.get(key)?.within ?? new Set<Environment>()).add(name) });
    }
  }
  return [...found.values()].map(({ problem, within }) =>
    within.size === runs.size
      ? problem
      : { ...problem, message: `In ${listEnvironments([...within])}: ${problem.message}` },
  );
}
