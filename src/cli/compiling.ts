// What the commands that compile a config share: their flags.

import { InvalidArgumentError, Option, type Command } from 'commander';
import type { EnvironmentOptions, ProjectOptions } from '../actions/options.js';
import { DND_IT_COMPAT, type Compat, type Ignore } from '../compiler/config/options.js';
import type { HelmFlags } from '../formats/helm-values/layer.js';
import { collect } from './options.js';

export interface CompileFlags extends HelmFlags {
  readonly var?: readonly (readonly [string, string])[];
  readonly varFile?: readonly string[];
  readonly env?: string;
  readonly helm?: '3' | '4';
  readonly block?: string;
  readonly name?: string;
  readonly compat?: Compat;
  readonly karpenterVersion?: string;
  readonly ignore?: readonly Ignore[];
  readonly strict?: boolean;
}

const HELMS = { '3': 3, '4': 4 } as const;

export function collectVariable(text: string, earlier: [string, string][] = []): [string, string][] {
  const at = text.indexOf('=');
  if (at < 1) throw new InvalidArgumentError('Write it as NAME=VALUE.');
  return [...earlier, [text.slice(0, at), text.slice(at + 1)]];
}

function collectIgnore(text: string, earlier: Ignore[] = []): Ignore[] {
  const items = text.split(',').map((item) => item.split(':'));
  return [...earlier, ...items.map(([code = '', object]) => ({ code, object }))];
}

function onlyEnvironment(name: string, earlier: string | undefined): string {
  if (earlier === undefined || earlier === name) return name;
  throw new InvalidArgumentError(
    `This command takes one environment, and "${earlier}" is given already. Run it once for each.`,
  );
}

/** `--env` for a command that takes several environments. Its flags then hold a list under `env`. */
export function repeatedEnvOption(description: string): Option {
  return new Option('--env <name>', description).argParser(collect);
}

export function addCompileOptions(
  command: Command,
  env: Option = new Option('--env <name>', 'lay this environment over the config').argParser(onlyEnvironment),
): Command {
  const options = [
    new Option('-f, --values <file>', 'merge a values file').argParser(collect),
    new Option('--set <path=value>', 'set values, as in Helm').argParser(collect),
    new Option('--set-string <path=value>', 'set values as text').argParser(collect),
    new Option('--set-json <path=json>', 'set values from JSON').argParser(collect),
    new Option('--set-file <path=file>', "set values to files' contents").argParser(collect),
    new Option('--set-literal <path=value>', 'set one value to exactly this text').argParser(collect),
    new Option('--var <name=value>', 'set a variable of *.hbs files or HCL, or fill ${name} in YAML').argParser(
      collectVariable,
    ),
    new Option('--var-file <file>', 'read variables of an HCL config from a .tfvars file').argParser(collect),
    env,
    new Option('--helm <major>', "merge by this Helm version's rules (default: 3)").choices(['3', '4']),
    new Option('--block <address>', 'read this block of an HCL config'),
    new Option('--name <cluster>', "the EKS cluster, in place of the config's"),
    new Option('--karpenter-version <version>', "the Karpenter version, in place of the config's"),
    new Option('--compat <chart>', "give that chart's specs where karpctl's differ").choices([DND_IT_COMPAT]),
    new Option('--ignore <code[:object]>', 'silence a code, for all objects or for one').argParser(collectIgnore),
    new Option('--strict', 'fail on warnings too'),
  ];
  for (const option of options) command.addOption(option.helpGroup('Config and values:'));
  return command;
}

/** A command's flags as its action's options. Most have one name in both. */
export function optionsOf<Flags extends CompileFlags>(
  config: string | undefined,
  { var: vars, varFile, helm, ...same }: Flags,
): Omit<Flags, 'var' | 'varFile' | 'helm'> & ProjectOptions {
  return { ...same, config, vars: vars && Object.fromEntries(vars), varFiles: varFile, helm: helm && HELMS[helm] };
}

export interface MergeFlags extends CompileFlags, EnvironmentOptions {
  readonly release: 'resources' | 'controller';
  readonly defaults?: string;
}

export function addMergeOptions(command: Command): Command {
  return command
    .argument('[config]', "a config file or its folder (default: the working folder's)")
    .addOption(
      new Option('--release <release>', 'whose values to merge')
        .choices(['resources', 'controller'])
        .default('resources'),
    )
    .option('--defaults <file>', "any chart's values.yaml, in place of the defaults and the module layer");
}
