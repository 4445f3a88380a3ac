// A command that knows one environment, run for a set of them.

import { eachEnvironment } from '../actions/compiling.js';
import { outcomeJson } from '../actions/fleet/json.js';
import { findingsOf, survey, type Outcome } from '../actions/fleet/survey.js';
import type { Host } from '../actions/host.js';
import { writeJson } from '../base/json.js';
import { optionsOf } from './compiling.js';
import type { SetFlags } from './environments.js';
import { hostOf, type Io, type Stream } from './io.js';
import { sharedTexts } from './views/fleet.js';

interface Printed {
  out: string;
  err: string;
  exitCode: number;
}

async function recorded(io: Io, host: Host, action: (own: Io) => Promise<void>): Promise<Printed> {
  const printed = { out: '', err: '' };
  const stream = (name: 'out' | 'err'): Stream => ({ ...io[name], write: (text) => void (printed[name] += text) });
  const own: Io = { out: stream('out'), err: stream('err'), ask: undefined, host, exitCode: 0 };
  await action(own);
  return { ...printed, exitCode: own.exitCode };
}

function hasFailed({ result }: Outcome<Printed>): boolean {
  return result === undefined || result.exitCode === 1;
}

/** Each result goes in as the text that it is, since parsing would round a large integer. */
function asJson(outcomes: readonly Outcome<Printed>[]): string {
  const environments = outcomes.map((outcome) => outcomeJson(outcome, () => null, hasFailed(outcome)));
  const results = outcomes.map(({ result }) => result?.out.trimEnd() || 'null');
  return writeJson({ failed: outcomes.some(hasFailed), environments }).replace(
    /^( {6})"result": null/gm,
    (_, indent: string) => `${indent}"result": ${results.shift()?.replaceAll('\n', `\n${indent}`)}`,
  );
}

export async function runEach<Flags extends SetFlags & { readonly format?: string }>(
  config: string | undefined,
  flags: Flags,
  io: Io,
  action: (flags: Flags, io: Io) => Promise<void>,
): Promise<void> {
  const host = hostOf(io);
  const runs = await eachEnvironment(optionsOf(config, flags));
  // One at a time and with no shared reads, since `ami --write` edits what the next one reads.
  const run = ({ env }: { env: string }, own: Host): Promise<Printed> =>
    recorded(io, own, (recording) => action({ ...flags, env, envs: undefined, allEnvs: undefined }, recording));
  const outcomes = await survey(runs, host, run, 1);
  host.report(findingsOf(outcomes));
  const textsOf = (name: 'out' | 'err'): Map<string, string[]> =>
    new Map(outcomes.map(({ environment, result }) => [environment, [result?.[name] ?? '']]));
  const legends = new Set(outcomes.map(({ result }) => result?.err ?? ''));
  io.err.write(legends.size === 1 ? [...legends].join('') : sharedTexts(textsOf('err'), (names) => `${names}:`));
  const heading = (names: string): string =>
    flags.format === 'yaml' ? `---\n# In ${names}` : io.out.paint('bold', `In ${names}:`);
  io.out.write(flags.format === 'json' ? asJson(outcomes) : sharedTexts(textsOf('out'), heading));
  io.exitCode = outcomes.some(hasFailed) ? 1 : Math.max(...outcomes.map(({ result }) => result?.exitCode ?? 0));
}
