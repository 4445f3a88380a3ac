// What `plan`, `apply` and `destroy` share: their arguments.

import { Option, type Command } from 'commander';
import type { DeployOptions, EnvironmentOptions } from '../actions/options.js';
import { optionsOf, type CompileFlags } from './compiling.js';

export function addDeployOptions(command: Command, input = "a config's file or folder"): Command {
  return command
    .usage('[options] [config] [-- terraform-args...]')
    .argument('[config]', `${input} (default: this folder's config)`)
    .argument('[terraform-args...]', 'after "--": options for Terraform, such as -target=ADDRESS')
    .option('-o, --output <dir>', 'the output folder (default: karpctl.out beside the config)')
    .addOption(
      new Option('--engine <program>', 'terraform, tofu or a path (default: the one on PATH)').env('KARPCTL_ENGINE'),
    )
    .option('--verbose', "show Terraform's own plan too, and every node and pod that moves");
}

/** Commander drops the `--`. Only what came after it can start with a dash, and that tells the two apart. */
export function deployOptions(command: Command): DeployOptions & EnvironmentOptions {
  const [first, ...rest] = command.args;
  const hasConfig = first !== undefined && !/^-./.test(first);
  const options = optionsOf(hasConfig ? first : undefined, command.opts<CompileFlags>());
  return { ...options, terraformArgs: hasConfig ? rest : command.args };
}
