// What the commands that take a set of environments share: their flags, and one run for each.

import { Option, type Command } from 'commander';
import { isEnvironmentSet } from '../actions/environments.js';
import type { EnvironmentOptions } from '../actions/options.js';
import { addCompileOptions, repeatedEnvOption, type CompileFlags } from './compiling.js';
import type { Io } from './io.js';

export type SetFlags = CompileFlags & EnvironmentOptions;

/** The compile flags with `--all-envs`. One plain name stays under `env`, and any other set goes under `envs`. */
export function addSetOptions(command: Command): Command {
  const all = new Option('--all-envs', 'take every environment of the config, in its order').conflicts('env');
  const env = repeatedEnvOption("lay this environment over the config; repeat it, or give a glob such as 'prod-*'");
  return addCompileOptions(command.addOption(all.helpGroup('Config and values:')), env).hook('preAction', () => {
    const envs = command.getOptionValue('env') as string[] | undefined;
    if (envs === undefined) return;
    const isSet = isEnvironmentSet({ envs });
    command.setOptionValue('env', isSet ? undefined : envs[0]);
    if (isSet) command.setOptionValue('envs', envs);
  });
}

/** Runs a command that only reads. With a set it runs for each environment, and equal results are printed once. */
export async function inEachEnvironment<Flags extends SetFlags & { readonly format?: string }>(
  config: string | undefined,
  flags: Flags,
  io: Io,
  action: (flags: Flags, io: Io) => Promise<void>,
): Promise<void> {
  if (!isEnvironmentSet(flags)) return action(flags, io);
  await (await import('./each.js')).runEach(config, flags, io, action);
}
