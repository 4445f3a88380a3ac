import { propose } from '../../deploy/plan/propose.js';
import { savePlan } from '../../deploy/plan/saved.js';
import { hasWork, review } from '../../deploy/review/review.js';
import { tryContact, withSession, type Session } from '../../deploy/session.js';
import { fails } from '../../base/diagnostics/collect.js';
import { listed } from '../../base/diagnostics/wording.js';
import { writeJson } from '../../base/json.js';
import { printDiagnostics } from '../compiling.js';
import { formatPlan, neededFlags, planJson } from '../views/plan.js';
import { sessionOptions, unsilenced, type DeployFlags, type Run } from './shared.js';

export interface PlanFlags extends DeployFlags {
  readonly out?: string;
  readonly format: 'text' | 'json';
  readonly detailedExitcode?: boolean;
  readonly revertEdits?: boolean;
}

const NOT_APPLICABLE = 'This plan cannot be applied. Make a new one once the cluster can be read.\n';

function ending(changed: boolean, needs: readonly string[], saved: string | undefined): string {
  return [
    changed ? '' : 'No changes.\n',
    needs.length > 0 ? `To apply this, you need ${listed(needs)}.\n` : '',
    saved === undefined ? '' : `Saved. Apply it with: karpctl apply ${saved}\n`,
  ].join('');
}

async function planIn(session: Session, { deployable, args, flags, io }: Run<PlanFlags>): Promise<void> {
  const { target, folder } = deployable;
  const { out, format, revertEdits = false } = flags;
  const met = await tryContact(session);
  const { proposal, file, text } = await propose(session, met, args.plan);
  const judged = await review(session, { target, proposal, revertEdits }, met);
  const diagnostics = unsilenced(judged.diagnostics, deployable);
  const changed = hasWork(proposal, judged) || !judged.known;

  if (flags.verbose) io.err.write(`${text}\n`);
  if (format === 'json') io.out.write(writeJson(planJson(proposal, judged, changed, diagnostics)));
  else io.out.write(`${formatPlan(proposal, judged, io.out.paint)}\n`);
  printDiagnostics(diagnostics, io);
  if (fails(diagnostics, flags.strict)) {
    io.exitCode = 1;
    return;
  }
  const engine = session.terraform.engine.command;
  if (out !== undefined) savePlan(out, { target, proposal, folder, engine, revertEdits, file });
  const last = proposal.revisions ? ending(changed, neededFlags(judged), out) : NOT_APPLICABLE;
  (format === 'json' ? io.err : io.out).write(last);
  if (flags.detailedExitcode && changed) io.exitCode = 2;
}

export function plan(run: Run<PlanFlags>): Promise<void> {
  return withSession(run.deployable.target, sessionOptions(run), (session) => planIn(session, run));
}
