import { count } from '../../base/diagnostics/wording.js';
import { DEFAULT_TIMEOUTS } from '../../compiler/config/terraform-settings.js';
import type { PlannedChange } from '../../deploy/plan/propose.js';
import { unmetGuards } from '../../deploy/review/guards.js';
import { planTeardown, tearDown } from '../../deploy/teardown/destroy.js';
import { reportOrFail, type ShowingHost } from '../host.js';
import type { DestroyOptions } from '../options.js';
import type { TeardownReport } from '../results.js';
import { teardownJson } from './json.js';
import { argumentsOf, compileAndRender, confirm, inSession, unsilenced } from './shared.js';

export interface PlannedTeardown {
  readonly report: TeardownReport;
  readonly changes: readonly PlannedChange[];
  readonly removesProtection: boolean;
}

export async function destroy(options: DestroyOptions, host: ShowingHost<PlannedTeardown>): Promise<TeardownReport> {
  const args = argumentsOf(options);
  // A config that the checks have come to dislike must still be removable.
  const deployable = await compileAndRender(options, host, false);
  return inSession(deployable, options, host, async (session) => {
    const teardown = await planTeardown(session, args);
    const report = teardownJson(session.eks.arn, teardown);
    if (options.verbose) host.progress(teardown.plan.text);
    host.show({ report, changes: teardown.changes, removesProtection: teardown.protection.length > 0 });
    const diagnostics = [...unsilenced(teardown.diagnostics, deployable), ...unmetGuards(teardown.guards, options)];
    reportOrFail(diagnostics, options.strict, host);
    if (!report.changed) return report;

    const nodes = count(teardown.scope.claims.length, 'node');
    if (options.autoApprove !== true)
      await confirm(`Destroy all this in "${session.eks.name}", and terminate ${nodes}?`, host);
    const seconds = deployable.config?.terraform.timeouts?.resources ?? DEFAULT_TIMEOUTS.resources;
    await tearDown(session, teardown, args, options.timeoutMs ?? seconds * 1000);
    return report;
  });
}
