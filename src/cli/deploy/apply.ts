import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Taken } from '../../deploy/apply/adopt.js';
import { checkReleasesUnchanged, checkSameEffect, execute, type Approved } from '../../deploy/apply/execute.js';
import type { KubeClient } from '../../clients/kube/client.js';
import { codes } from '../../deploy/codes.js';
import { propose, type Planned } from '../../deploy/plan/propose.js';
import type { SavedPlan } from '../../deploy/plan/saved.js';
import { unmetGuards, type Consent } from '../../deploy/review/guards.js';
import { hasWork, review, type Review } from '../../deploy/review/review.js';
import { contact, withSession, type Contact, type Session } from '../../deploy/session.js';
import { STATE_FILE } from '../../clients/terraform/terraform.js';
import { fails } from '../../base/diagnostics/collect.js';
import { diagnostic, failure, KarpctlError, type Diagnostic } from '../../base/diagnostics/diagnostic.js';
import { displayPath } from '../../base/files/read.js';
import { printDiagnostics } from '../compiling.js';
import type { Io } from '../io.js';
import { formatTaken } from '../views/adoption.js';
import { formatPlan } from '../views/plan.js';
import { confirm, sessionOptions, unsilenced, type DeployFlags, type Run } from './shared.js';

export interface ApplyFlags extends DeployFlags, Partial<Record<Consent, boolean>> {
  readonly autoApprove?: boolean;
  readonly revertEdits?: boolean;
}

function reopen({ proposal, file }: SavedPlan, { eks }: Session, met: Contact): Planned {
  if (proposal.clusterArn !== eks.arn) {
    throw failure(codes.wrongCluster, {
      message: `The plan is for ${proposal.clusterArn}, and these credentials lead to ${eks.arn}.`,
      fix: 'Use the AWS account and region that the plan was made with.',
    });
  }
  checkReleasesUnchanged(proposal, met);
  return { proposal, file, text: '' };
}

/** Throws where the apply may not go on, and otherwise gives what is worth saying. */
function passGuards(judged: Review, { deployable, flags }: Run<ApplyFlags>): Diagnostic[] {
  const diagnostics = [...unsilenced(judged.diagnostics, deployable), ...unmetGuards(judged.guards, flags)];
  if (fails(diagnostics, flags.strict)) throw new KarpctlError(diagnostics);
  return diagnostics;
}

function localStateNote(path: string): Diagnostic {
  return diagnostic(codes.localState, {
    message: `Terraform's state is the file ${displayPath(path)}. karpctl never removes it, but deleting the output folder does.`,
    fix: 'Keep it somewhere safe, with a backend in the config, such as\nterraform: {backend: {s3: {bucket: NAME, key: karpenter.tfstate, region: REGION}}}',
  });
}

/** What the user must know afterwards is said even where the apply fails halfway. */
async function carryOut(session: Session, cluster: KubeClient, approved: Approved, io: Io): Promise<void> {
  const state = join(session.terraform.folder, STATE_FILE);
  const hadState = existsSync(state);
  const taken: Taken[] = [];
  try {
    await execute(session, cluster, approved, (each) => taken.push(each));
    io.out.write('Applied.\n');
  } finally {
    if (!hadState && existsSync(state)) printDiagnostics([localStateNote(state)], io);
    io.out.write(taken.map(formatTaken).join(''));
  }
}

async function applyIn(session: Session, run: Run<ApplyFlags>, saved: SavedPlan | undefined): Promise<void> {
  const { args, flags, io } = run;
  // No flag gets past a cluster that cannot be reached: Terraform would drop its releases from the state.
  const met = await contact(session);
  const { proposal, file, text } = saved ? reopen(saved, session, met) : await propose(session, met, args.plan);
  const input = { target: session.target, proposal, revertEdits: (saved ?? flags).revertEdits === true };
  const shown = await review(session, input, met);
  if (flags.verbose) io.err.write(`${text}\n`);
  io.out.write(`${formatPlan(proposal, shown, io.out.paint)}\n`);
  printDiagnostics(passGuards(shown, run), io);
  if (!hasWork(proposal, shown)) return io.out.write('No changes.\n');
  if (!flags.autoApprove) await confirm('Apply this plan?', io);

  // Planning and asking take time, and the cluster has gone on changing.
  const now = await contact(session);
  checkReleasesUnchanged(proposal, now);
  const latest = await review(session, input, now);
  passGuards(latest, run);
  checkSameEffect(shown, latest);
  await carryOut(session, now.cluster, { proposal, review: latest, file, args: args.run }, io);
}

export function apply(run: Run<ApplyFlags>, saved: SavedPlan | undefined): Promise<void> {
  const options = sessionOptions(run, saved?.engine);
  return withSession(run.deployable.target, options, (session) => applyIn(session, run, saved));
}
