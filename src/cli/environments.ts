// What the commands that take a set of environments share: their flags, and one run for each.

import { Command, Option } from 'commander';
import { misuse } from '../actions/codes.js';
import { isEnvironmentSet } from '../actions/environments.js';
import type { EnvironmentOptions } from '../actions/options.js';
import { addCompileOptions, repeatedEnvOption, type CompileFlags } from './compiling.js';
import type { Io } from './io.js';

export type SetFlags = CompileFlags & EnvironmentOptions;

/** With one of these, every environment would be shown the same cluster. */
const ONE_CLUSTER = ['snapshot', 'kubeconfig', 'context'];

/**
 * The compile flags, or only those that `only` names, with `--all-envs`. One plain name stays under `env`, and any
 * other set goes under `envs`.
 */
export function addSetOptions(command: Command, only?: readonly string[]): Command {
  const all = new Option('--all-envs', 'take every environment of the config, in its order').conflicts('env');
  const env = repeatedEnvOption("lay this environment over the config; repeat it, or give a glob such as 'prod-*'");
  command.addOption(all.helpGroup('Config and values:'));
  for (const option of addCompileOptions(new Command(), env).options)
    if (only?.includes(option.name()) ?? true) command.addOption(option);
  return command.hook('preAction', () => {
    const envs = command.getOptionValue('env') as string[] | undefined;
    const isSet = isEnvironmentSet({ envs, allEnvs: command.getOptionValue('allEnvs') as boolean | undefined });
    command.setOptionValue('env', isSet ? undefined : envs?.[0]);
    if (!isSet) return;
    command.setOptionValue('envs', envs);
    const flag = ONE_CLUSTER.find((name) => command.getOptionValue(name) !== undefined);
    if (flag) throw misuse(`--${flag} is for one cluster.`, `Name one environment with --env, or leave out --${flag}.`);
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
