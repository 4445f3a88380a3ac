// What `plan`, `apply` and `destroy` share: their arguments, the way from a config to a session, and the question.

import { Option, type Command } from 'commander';
import { codes } from '../../actions/codes.js';
import { failure, type Diagnostic } from '../../base/diagnostics/diagnostic.js';
import { engineArguments, type EngineArguments } from '../../clients/terraform/arguments.js';
import { isIgnored } from '../../compiler/check/present.js';
import type { Config } from '../../compiler/config/config.js';
import { codes as deployCodes } from '../../deploy/codes.js';
import type { SessionOptions } from '../../deploy/session.js';
import { targetOf, withSecrets, type Target } from '../../deploy/target.js';
import { compileAndReport, compileOptions, type CompileFlags } from '../compiling.js';
import type { Io } from '../io.js';

export interface DeployFlags extends CompileFlags {
  readonly output?: string;
  readonly engine?: string;
  readonly verbose?: boolean;
}

export function addDeployOptions(command: Command, input = "a config's file or folder"): Command {
  return command
    .usage('[options] [config] [-- terraform-args...]')
    .argument('[config]', `${input} (default: this folder's config)`)
    .argument('[terraform-args...]', 'after "--": options for Terraform, such as -target=ADDRESS')
    .option('-o, --output <dir>', 'the output folder (default: karpctl.out beside the config)')
    .addOption(
      new Option('--engine <program>', 'terraform, tofu or a path (default: the one on PATH)').env('KARPCTL_ENGINE'),
    )
    .option('--verbose', "show Terraform's own plan too");
}

/** Commander drops the `--`. Only what came after it can start with a dash, and that tells the two apart. */
export function splitOperands(operands: readonly string[]): { input: string | undefined; args: EngineArguments } {
  const [first, ...rest] = operands;
  const hasInput = first !== undefined && !/^-./.test(first);
  const args = engineArguments(hasInput ? rest : operands);
  if ('message' in args) throw failure(codes.usage, args);
  return { input: hasInput ? first : undefined, args };
}

/** A rendered config, or a saved plan's copy of one. */
export interface Deployable {
  readonly target: Target;
  readonly folder: string;
  readonly config?: Config;
}

export async function compileAndRender(
  input: string | undefined,
  flags: DeployFlags,
  io: Io,
  checks = true,
): Promise<Deployable> {
  const compilation = await compileAndReport({ ...compileOptions(input, flags), checks }, io);
  const { config } = compilation;
  if (config.terraform.childModule) {
    throw failure(deployCodes.notDeployable, {
      ...config.locate(['terraform', 'childModule']),
      message: 'The Terraform of this config is a child module, which has no providers and no state of its own.',
      fix: 'Run Terraform in the root that calls it, and "karpctl diff" for the effect on nodes.',
    });
  }
  const { outputFolder, renderToFolder } = await import('../rendering.js');
  const folder = outputFolder(compilation, flags.output);
  const target = targetOf(compilation, folder);
  const { secrets } = await renderToFolder(compilation, folder, io);
  return { target: withSecrets(target, secrets), folder, config };
}

/** One run of a command. */
export interface Run<Flags extends DeployFlags> {
  readonly deployable: Deployable;
  readonly args: EngineArguments;
  readonly flags: Flags;
  readonly io: Io;
}

export function sessionOptions({ deployable, flags, io }: Run<DeployFlags>, engine?: string): SessionOptions {
  return { folder: deployable.folder, engine: flags.engine ?? engine, progress: (line) => io.err.write(`${line}\n`) };
}

export function unsilenced(diagnostics: readonly Diagnostic[], { config }: Deployable): Diagnostic[] {
  return diagnostics.filter((each) => !config || !isIgnored(each, config));
}

export async function confirm(question: string, io: Io): Promise<void> {
  if (!io.ask) {
    throw failure(deployCodes.approvalNeeded, {
      message: 'There is no terminal to ask on, so nothing was changed.',
      fix: 'Add --auto-approve.',
    });
  }
  if ((await io.ask(`${question} Only "yes" goes on: `)).trim() === 'yes') return;
  throw failure(deployCodes.approvalNeeded, { message: 'The answer was not "yes", so nothing was changed.' });
}
