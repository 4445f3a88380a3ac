// What the actions that take several environments share.

import picomatch from 'picomatch';
import type { Environment } from '../analysis/impact/types.js';
import type { Diagnostic } from '../base/diagnostics/diagnostic.js';
import { diagnosticJson } from '../base/diagnostics/json.js';
import { listed } from '../base/diagnostics/wording.js';
import { misuse } from './codes.js';
import type { EnvironmentOptions, ProjectOptions } from './options.js';

type Choice = Pick<ProjectOptions, 'env'> & EnvironmentOptions;

/** No environment's name has one of these. */
const GLOB = /[*?[{]/;

function asked({ env, envs }: Choice): string[] {
  return [...new Set([env ?? [], envs ?? []].flat())];
}

/** Whether the options ask for a set. A glob does even where it matches one, so that the form of a result never varies. */
export function isEnvironmentSet(options: Choice): boolean {
  const names = asked(options);
  return options.allEnvs === true || names.length > 1 || names.some((name) => GLOB.test(name));
}

/**
 * The environments that were asked for, each once and in that order. `allEnvs` outranks them. A glob gives those of
 * `declared` that it matches. One that matches none stays, and so fails like any unknown name.
 */
export function chosenEnvironments(options: Choice, declared: readonly string[] = []): string[] {
  const expand = (name: string): string[] => {
    const matches = GLOB.test(name) && picomatch(name, { nonegate: true, noextglob: true, posix: true });
    const found = matches ? declared.filter((each) => matches(each)) : [];
    return found.length > 0 ? found : [name];
  };
  return options.allEnvs ? [] : [...new Set(asked(options).flatMap(expand))];
}

/** A function for one cluster would overlook a set, and act on the base config. */
export function refuseSet({ envs, allEnvs }: ProjectOptions & EnvironmentOptions, name: string): void {
  if (allEnvs || envs !== undefined) throw misuse(`${name} takes one environment.`, `Give env, or call ${name}Each.`);
}

/** `the base config, dev and prod`. */
export function listEnvironments(names: readonly Environment[], most?: number): string {
  return listed(
    names.map((name) => name ?? 'the base config'),
    'and',
    most,
  );
}

/** A list of more names than this is worth shortening. */
const FEW = 6;

/** The names, with a glob such as `prod-*` wherever three or more are exactly those that it would choose. */
function withGlobs(some: readonly Environment[], all: readonly Environment[]): Environment[] {
  if (some.length <= FEW) return [...some];
  const globFor = (name: Environment): Environment => {
    const start = name && /^[^-]+-/.exec(name)?.[0];
    const family = start ? all.filter((each) => each?.startsWith(start)) : [];
    return family.length > 2 && family.every((each) => some.includes(each)) ? `${start}*` : name;
  };
  return [...new Set(some.map(globFor))];
}

/** Some of a fleet, by the shorter way to say it: `dev and prod-*`, or `every environment but dev`. */
export function whichEnvironments(some: readonly Environment[], all: readonly Environment[], most?: number): string {
  const rest = all.filter((name) => !some.includes(name));
  if (rest.length === 0 && all.length > 3) return 'every environment';
  const [within, without] = [withGlobs(some, all), withGlobs(rest, all)];
  const isMost = some.length > FEW && without.length < within.length && without.length <= (most ?? Infinity);
  return isMost ? `every environment but ${listEnvironments(without)}` : listEnvironments(within, most);
}

/** Two problems with one key read alike. */
export function problemKey(problem: Diagnostic): string {
  return JSON.stringify(diagnosticJson(problem));
}

/** Gives a problem once, and names its environments unless all have it. */
export function saidOnce(runs: ReadonlyMap<Environment, readonly Diagnostic[]>): Diagnostic[] {
  const found = new Map<string, { problem: Diagnostic; within: Set<Environment> }>();
  for (const [name, diagnostics] of runs) {
    for (const problem of diagnostics) {
      const key = problemKey(problem);
      found.set(key, { problem, within: (found.get(key)?.within ?? new Set<Environment>()).add(name) });
    }
  }
  return [...found.values()].map(({ problem, within }) =>
    within.size === runs.size
      ? problem
      : { ...problem, message: `In ${whichEnvironments([...within], [...runs.keys()])}: ${problem.message}` },
  );
}
