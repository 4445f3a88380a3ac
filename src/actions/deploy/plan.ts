import { fails } from '../../base/diagnostics/collect.js';
import { propose } from '../../deploy/plan/propose.js';
import { savePlan } from '../../deploy/plan/saved.js';
import { hasWork, review } from '../../deploy/review/review.js';
import { tryContact } from '../../deploy/session.js';
import type { ShowingHost } from '../host.js';
import type { PlanOptions } from '../options.js';
import type { ReviewedPlan } from './json.js';
import { rehearsed } from './rehearse.js';
import { argumentsOf, compileAndRender, inSession, unsilenced } from './shared.js';

export async function plan(
  options: PlanOptions,
  host: ShowingHost<ReviewedPlan>,
): Promise<ReviewedPlan & { failed: boolean }> {
  const { out, revertEdits = false } = options;
  const args = argumentsOf(options);
  const deployable = await compileAndRender(options, host);
  const { target, folder } = deployable;
  return inSession(deployable, options, host, async (session) => {
    const met = await tryContact(session);
    const { proposal, file, text } = await propose(session, deployable.rendered, met, args.plan);
    const judged = await rehearsed(
      await review(session, { target, proposal, revertEdits }, met),
      session,
      met,
      deployable,
    );
    const diagnostics = unsilenced(judged.diagnostics, deployable);
    const shown = {
      proposal,
      review: judged,
      environment: options.env,
      changed: hasWork(proposal, judged) || !judged.known,
      diagnostics,
    };
    if (options.verbose) host.progress(text);
    host.show(shown);
    host.report(diagnostics);

    const failed = fails(diagnostics, options.strict);
    const engine = session.terraform.engine.command;
    if (out !== undefined && !failed) savePlan(out, { target, proposal, folder, engine, revertEdits, file });
    return { ...shown, failed };
  });
}
