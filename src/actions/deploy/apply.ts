import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { fails } from '../../base/diagnostics/collect.js';
import { diagnostic, KarpctlError, type Diagnostic } from '../../base/diagnostics/diagnostic.js';
import { displayPath } from '../../base/files/read.js';
import { STATE_FILE } from '../../clients/terraform/terraform.js';
import type { Taken } from '../../deploy/apply/adopt.js';
import { checkReleasesUnchanged, checkSameEffect, execute, type Approved } from '../../deploy/apply/execute.js';
import { awaitReady, controllerFaults, sightFleet, standingFaults } from '../../deploy/apply/ready.js';
import { checkInstalled } from '../../deploy/apply/verify.js';
import { codes } from '../../deploy/codes.js';
import { propose } from '../../deploy/plan/propose.js';
import { unmetGuards } from '../../deploy/review/guards.js';
import { hasWork, review, type Review } from '../../deploy/review/review.js';
import { contact, tryContact, type Contact, type Session } from '../../deploy/session.js';
import { misuse } from '../codes.js';
import type { Takeover } from '../../deploy/takeover/index.js';
import { reportOrFail, type ShowingHost } from '../host.js';
import type { ApplyOptions } from '../options.js';
import type { ReviewedPlan } from './json.js';
import { awaitNodes, rehearsed } from './rehearse.js';
import { openPlan, reopen } from './saved.js';
import { argumentsOf, compileAndRender, confirm, inSession, unsilenced } from './shared.js';

export interface ApplyHost extends ShowingHost<ReviewedPlan> {
  /** Hears of each release that is taken over, since the user must know of it even where the apply fails halfway. */
  readonly onTaken: (taken: Taken) => void;
  /** The same for AWS's resources. */
  readonly onTakeover?: (takeover: Takeover) => void;
}

function localStateNote(path: string): Diagnostic {
  return diagnostic(codes.localState, {
    message: `Terraform's state is the file ${displayPath(path)}. karpctl never removes it, but deleting the output folder does.`,
    fix: 'Keep it somewhere safe, with a backend in the config, such as\nterraform: {backend: {s3: {bucket: NAME, key: karpenter.tfstate, region: REGION}}}',
  });
}

async function carryOut(session: Session, { cluster }: Contact, approved: Approved, host: ApplyHost): Promise<void> {
  const state = join(session.terraform.folder, STATE_FILE);
  const hadState = existsSync(state);
  if (approved.proposal.takeover) host.onTakeover?.(approved.proposal.takeover);
  try {
    await execute(session, cluster, approved, host.onTaken);
  } catch (error) {
    // Where Helm's wait for the controller runs out, it says only that.
    if (!(error instanceof KarpctlError) || !/deadline exceeded|timed out waiting/i.test(error.message)) throw error;
    throw new KarpctlError([...error.diagnostics, ...(await controllerFaults(session.target, cluster))]);
  } finally {
    if (!hadState && existsSync(state)) host.report([localStateNote(state)]);
  }
}

/** Shows the plan, passes the guards, asks, looks again, and only then executes. It returns the plan that was shown. */
export async function apply(options: ApplyOptions, host: ApplyHost): Promise<ReviewedPlan> {
  const args = argumentsOf(options);
  if (options.timeoutMs !== undefined && !options.waitForNodes)
    throw misuse(
      '--timeout applies only together with --wait-for-nodes.',
      'Add --wait-for-nodes, or leave out --timeout.',
    );
  const saved = openPlan(options, args);
  const deployable = saved ?? (await compileAndRender(options, host));
  const objections = ({ diagnostics, guards }: Review): Diagnostic[] => [
    ...unsilenced(diagnostics, deployable),
    ...unmetGuards(guards, options),
  ];
  let roll: Parameters<typeof awaitNodes>[0] | undefined;
  const applied = await inSession(deployable, options, host, async (session) => {
    // No flag gets past a cluster that cannot be reached: Terraform would drop its releases from the state.
    const met = await contact(session);
    const { proposal, file, text } = await ('rendered' in deployable
      ? propose(session, deployable.rendered, met, args.plan)
      : reopen(deployable, session, met));
    const input = { target: session.target, proposal, revertEdits: (saved ?? options).revertEdits === true };
    const first = await rehearsed(await review(session, input, met), session, met, deployable);
    roll = { review: first, cluster: met.cluster, session };
    const shown = {
      proposal,
      review: first,
      environment: options.env,
      changed: hasWork(proposal, first),
      diagnostics: objections(first),
    };
    if (options.verbose) host.progress(text);
    host.show(shown);
    reportOrFail(shown.diagnostics, options.strict, host);
    const conclude = (found: readonly Diagnostic[]): ReviewedPlan => {
      const hidden = found.map((each) => ({ ...each, message: session.redactor.hide(each.message) }));
      reportOrFail(unsilenced(hidden, deployable), options.strict, host);
      return shown;
    };
    const waits = options.wait !== false;
    if (!shown.changed) return conclude(waits ? await standingFaults(session.target, met.cluster) : []);
    if (options.autoApprove !== true) await confirm('Apply this plan?', host);

    // Planning and asking take time, and the cluster has gone on changing.
    const now = await contact(session);
    checkReleasesUnchanged(proposal, now);
    const latest = await review(session, input, now);
    if (fails(objections(latest), options.strict)) throw new KarpctlError(objections(latest));
    checkSameEffect(first, latest);
    const before = waits ? await sightFleet(now.cluster) : undefined;
    await carryOut(session, now, { proposal, review: latest, file, args: args.run }, host);
    const after = await tryContact(session);
    if (!(after instanceof KarpctlError)) checkInstalled(session.target, proposal, after.releases);
    return conclude(before ? await awaitReady(session, now.cluster, before) : []);
  });
  if (options.waitForNodes && roll) await awaitNodes(roll, deployable, options);
  return applied;
}
