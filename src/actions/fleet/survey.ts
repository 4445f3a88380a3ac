// One action over a set of environments, none of which depends on another.

import { diagnostic, KarpctlError, type Diagnostic } from '../../base/diagnostics/diagnostic.js';
import { codes as engineCodes } from '../../clients/terraform/codes.js';
import { listEnvironments, saidOnce } from '../environments.js';
import type { Host } from '../host.js';

/** How many clusters are read side by side. Each of Terraform's runs takes most of a gigabyte. */
export const AT_A_TIME = 4;

export interface Outcome<T> {
  readonly environment: string;
  /** Absent where the action could not go on. */
  readonly result?: T;
  readonly diagnostics: readonly Diagnostic[];
}

/** Each problem once, with the environments that share it. */
export function findingsOf(outcomes: readonly Outcome<unknown>[]): Diagnostic[] {
  return saidOnce(new Map(outcomes.map(({ environment, diagnostics }) => [environment, diagnostics])));
}

async function outcomeOf<T>(environment: string, host: Host, work: (own: Host) => Promise<T>): Promise<Outcome<T>> {
  const diagnostics: Diagnostic[] = [];
  const own: Host = {
    report: (found) => void diagnostics.push(...found),
    progress: (line) => host.progress(line.replace(/^(?=.)/gm, `${environment}: `)),
    confirm: () => Promise.resolve(undefined),
  };
  try {
    return { environment, result: await work(own), diagnostics };
  } catch (error) {
    if (!(error instanceof KarpctlError)) throw error;
    return { environment, diagnostics: [...diagnostics, ...error.diagnostics] };
  }
}

function wasInterrupted({ diagnostics }: Outcome<unknown>): boolean {
  return diagnostics.some(({ code }) => code === engineCodes.interrupted.name);
}

/** Gives every environment's outcome, in the order of `runs`. A failure ends only its own, but Ctrl-C starts no more. */
export async function survey<Run extends { readonly env: string }, T>(
  runs: readonly Run[],
  host: Host,
  work: (run: Run, own: Host) => Promise<T>,
  atATime: number,
): Promise<Outcome<T>[]> {
  const outcomes = new Map<Run, Outcome<T>>();
  const waiting = [...runs];
  let goesOn = true;
  const worker = async (): Promise<void> => {
    while (goesOn && waiting.length > 0) {
      const run = waiting.shift() as Run;
      const outcome = await outcomeOf(run.env, host, (own) => work(run, own));
      outcomes.set(run, outcome);
      if (wasInterrupted(outcome)) goesOn = false;
    }
  };
  // Even after a bug, those that have started must end, so that they give up their locks.
  const ended = await Promise.allSettled(Array.from({ length: atATime }, worker));
  for (const each of ended) if (each.status === 'rejected') throw each.reason;
  const skipped = diagnostic(engineCodes.interrupted, {
    message: `The run was stopped before it came to ${listEnvironments(
      waiting.map(({ env }) => env),
      6,
    )}.`,
  });
  return runs.map((run) => outcomes.get(run) ?? { environment: run.env, diagnostics: [skipped] });
}
