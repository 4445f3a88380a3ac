import { DEFAULT_TIMEOUTS } from '../../compiler/config/terraform-settings.js';
import { unmetGuards } from '../../deploy/review/guards.js';
import { withSession, type Session } from '../../deploy/session.js';
import { planTeardown, tearDown } from '../../deploy/teardown/destroy.js';
import { fails } from '../../base/diagnostics/collect.js';
import { KarpctlError } from '../../base/diagnostics/diagnostic.js';
import { count } from '../../base/diagnostics/wording.js';
import { printDiagnostics } from '../compiling.js';
import { formatTeardown } from '../views/teardown.js';
import { confirm, sessionOptions, unsilenced, type DeployFlags, type Run } from './shared.js';

export interface DestroyFlags extends DeployFlags {
  readonly autoApprove?: boolean;
  readonly allowPoolDeletion?: boolean;
  /** In milliseconds. */
  readonly timeout?: number;
}

async function destroyIn(session: Session, { deployable, args, flags, io }: Run<DestroyFlags>): Promise<void> {
  const teardown = await planTeardown(session, args);
  const diagnostics = [...unsilenced(teardown.diagnostics, deployable), ...unmetGuards(teardown.guards, flags)];
  const hasWork = teardown.changes.length > 0;
  if (flags.verbose) io.err.write(`${teardown.plan.text}\n`);
  io.out.write(hasWork ? `${formatTeardown(session.eks.arn, teardown, io.out.paint)}\n` : 'Nothing to destroy.\n');
  if (fails(diagnostics, flags.strict)) throw new KarpctlError(diagnostics);
  printDiagnostics(diagnostics, io);
  if (!hasWork) return;

  const nodes = count(teardown.scope.claims.length, 'node');
  if (!flags.autoApprove) await confirm(`Destroy all this in "${session.eks.name}", and terminate ${nodes}?`, io);
  const seconds = deployable.config?.terraform.timeouts?.resources ?? DEFAULT_TIMEOUTS.resources;
  await tearDown(session, teardown, args, flags.timeout ?? seconds * 1000);
  io.out.write('Destroyed.\n');
}

export function destroy(run: Run<DestroyFlags>): Promise<void> {
  return withSession(run.deployable.target, sessionOptions(run), (session) => destroyIn(session, run));
}
