import { InvalidArgumentError, type Command } from 'commander';
import { DEFAULT_TIMEOUTS } from '../../config/terraform-settings.js';
import type { Session } from '../../deploy/session.js';
import type { EngineArguments } from '../../deploy/terraform/arguments.js';
import { KarpctlError } from '../../diagnostics/diagnostic.js';
import { count } from '../../diagnostics/wording.js';
import { durationMs } from '../../karpenter/duration.js';
import { addCompileOptions, printDiagnostics } from '../compiling.js';
import {
  addDeployOptions,
  compileAndRender,
  confirm,
  inSession,
  splitOperands,
  stops,
  unsilenced,
} from '../deploying.js';
import type { Deployable, DeployFlags } from '../deploying.js';
import type { Io } from '../io.js';
import { addExamples } from '../options.js';

interface Flags extends DeployFlags {
  readonly autoApprove?: boolean;
  readonly allowPoolDeletion?: boolean;
  /** In milliseconds. */
  readonly timeout?: number;
}

function parseTimeout(text: string): number {
  const ms = durationMs(/^\d+$/.test(text) ? `${text}s` : text);
  if (ms === undefined || ms < 0) throw new InvalidArgumentError('Write a duration, such as 90s, 30m or 2h.');
  return ms;
}

async function destroy(
  session: Session,
  deployable: Deployable,
  args: EngineArguments,
  flags: Flags,
  io: Io,
): Promise<void> {
  const { planTeardown, tearDown, unmetGuards } = await import('../../deploy/index.js');
  const { formatTeardown } = await import('../views/teardown.js');
  const teardown = await planTeardown(session, args);
  const diagnostics = [...unsilenced(teardown.diagnostics, deployable), ...unmetGuards(teardown.guards, flags)];
  const hasWork = teardown.changes.length > 0;
  if (flags.verbose) io.err.write(`${teardown.plan.text}\n`);
  io.out.write(hasWork ? `${formatTeardown(session.eks.arn, teardown, io.out.paint)}\n` : 'Nothing to destroy.\n');
  if (stops(diagnostics, flags)) throw new KarpctlError(diagnostics);
  printDiagnostics(diagnostics, io);
  if (!hasWork) return;

  const nodes = count(teardown.scope.claims.length, 'node');
  if (!flags.autoApprove) await confirm(`Destroy all this in "${session.eks.name}", and terminate ${nodes}?`, io);
  const seconds = deployable.config?.terraform.timeouts?.resources ?? DEFAULT_TIMEOUTS.resources;
  await tearDown(session, teardown, args, flags.timeout ?? seconds * 1000);
  io.out.write('Destroyed.\n');
}

export function define(command: Command, io: Io): void {
  addDeployOptions(command)
    .option('--auto-approve', 'do not ask')
    .option(
      '--timeout <duration>',
      'how long to wait for the nodes (default: terraform.timeouts.resources, or 1h)',
      parseTimeout,
    )
    .option('--allow-pool-deletion', "also delete the pools and classes that are not this config's")
    .action(async () => {
      const flags = command.opts<Flags>();
      const { input, args } = splitOperands(command.args);
      // A config that the checks have come to dislike must still be removable.
      const deployable = await compileAndRender(input, flags, io, false);
      await inSession(deployable, flags.engine, io, (session) => destroy(session, deployable, args, flags, io));
    });
  addExamples(
    addCompileOptions(command),
    'karpctl destroy',
    'karpctl destroy --env staging --auto-approve --timeout 20m',
  );
}
