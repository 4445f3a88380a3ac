// What `plan`, `apply` and `destroy` share: the way from a config to a session, and the question.

import { failure, type Diagnostic } from '../../base/diagnostics/diagnostic.js';
import { withLock } from '../../base/files/lock.js';
import { engineArguments, type EngineArguments } from '../../clients/terraform/arguments.js';
import { isIgnored } from '../../compiler/check/present.js';
import type { Config } from '../../compiler/config/config.js';
import type { Lowered } from '../../compiler/lower/fleet.js';
import { codes } from '../../deploy/codes.js';
import { renderedOf, type Rendered } from '../../deploy/plan/rendered.js';
import { withSession, type Session } from '../../deploy/session.js';
import { targetOf, withSecrets, type Target } from '../../deploy/target.js';
import { misuse } from '../codes.js';
import { compileAndReport } from '../compiling.js';
import type { Host } from '../host.js';
import type { DeployOptions } from '../options.js';
import { outputFolder, renderToFolders } from '../render/write.js';

/** A rendered config, or a saved plan's copy of one. */
export interface Deployable {
  readonly target: Target;
  readonly folder: string;
  readonly config?: Config;
  readonly lowered?: Lowered;
  /** The one that made a saved plan. */
  readonly engine?: string;
}

export function argumentsOf({ terraformArgs = [] }: DeployOptions): EngineArguments {
  const args = engineArguments(terraformArgs);
  if ('message' in args) throw misuse(args.message, args.fix);
  return args;
}

export async function compileAndRender(
  options: DeployOptions,
  host: Host,
  checks = true,
): Promise<Deployable & { rendered: Rendered }> {
  // Options that a program shares with `validate` must not weaken what is deployed.
  const compilation = await compileAndReport({ ...options, checks, found: undefined, schemaOnly: false }, host);
  const { config } = compilation;
  if (config.terraform.childModule) {
    throw failure(codes.notDeployable, {
      ...config.locate(['terraform', 'childModule']),
      message: 'The Terraform of this config is a child module, which has no providers and no state of its own.',
      fix: 'Run Terraform in the root that calls it, and "karpctl diff" for the effect on nodes.',
    });
  }
  const folder = outputFolder(compilation, options.output);
  const target = targetOf(compilation, folder);
  const output = (await renderToFolders(new Map([[folder, compilation]]), host)).get(folder);
  if (!output) throw new Error('The folder was not rendered.');
  return {
    target: withSecrets(target, output.secrets),
    folder,
    config,
    lowered: compilation,
    rendered: renderedOf(compilation, output),
  };
}

export function inSession<T>(
  { target, folder, engine }: Deployable,
  options: DeployOptions,
  { progress }: Host,
  work: (session: Session) => Promise<T>,
): Promise<T> {
  return withLock(folder, () => withSession(target, { folder, engine: options.engine ?? engine, progress }, work));
}

export function unsilenced(diagnostics: readonly Diagnostic[], { config }: Deployable): Diagnostic[] {
  return diagnostics.filter((each) => !config || !isIgnored(each, config));
}

export async function confirm(question: string, host: Host): Promise<void> {
  const answer = await host.confirm(question);
  if (answer === true) return;
  throw failure(
    codes.approvalNeeded,
    answer === undefined
      ? { message: 'There is no terminal to ask for approval on, so nothing was changed.', fix: 'Add --auto-approve.' }
      : { message: 'The answer was not "yes", so nothing was changed.' },
  );
}
