import { KarpctlError, type Diagnostic } from '../../base/diagnostics/diagnostic.js';
import { codes } from '../../deploy/codes.js';
import { isPlanFile } from '../../deploy/plan/saved.js';
import { misuse } from '../codes.js';
import { apply, type ApplyHost } from '../deploy/apply.js';
import { destroy, type PlannedTeardown } from '../deploy/destroy.js';
import type { ReviewedPlan } from '../deploy/json.js';
import type { Host, ShowingHost } from '../host.js';
import type { ApplyOptions, DestroyOptions, EnvironmentOptions } from '../options.js';
import type { TeardownReport } from '../results.js';
import { rollOut, type RollOutHost } from './roll-out.js';

/**
 * One `apply` only warns of what was not Ready before it. In a roll-out that may be what stopped the last run, and
 * the next cluster must not get the same change.
 */
async function applyUntilReady(options: ApplyOptions, host: ApplyHost): Promise<ReviewedPlan> {
  const unready: Diagnostic[] = [];
  const isUnready = ({ code }: Diagnostic): boolean => code === codes.notReady.name;
  const report: Host['report'] = (diagnostics) => {
    unready.push(...diagnostics.filter(isUnready));
    host.report(diagnostics.filter((each) => !isUnready(each)));
  };
  const applied = await apply(options, { ...host, report }).catch((error: unknown) => {
    host.report(unready);
    throw error;
  });
  if (unready.length === 0) return applied;
  throw new KarpctlError(unready.map((each) => ({ ...each, severity: 'error' })));
}

export function applyEach(
  options: ApplyOptions & EnvironmentOptions,
  host: ApplyHost & RollOutHost<ReviewedPlan>,
): Promise<{ environment: string; result: ReviewedPlan }[]> {
  if (options.config !== undefined && isPlanFile(options.config))
    throw misuse('A saved plan is for one environment.', 'Leave out --env and --all-envs, or name the config.');
  return rollOut(options, host, (run, own) => applyUntilReady(run, { ...host, ...own }));
}

export function destroyEach(
  options: DestroyOptions & EnvironmentOptions,
  host: ShowingHost<PlannedTeardown> & RollOutHost<TeardownReport>,
): Promise<{ environment: string; result: TeardownReport }[]> {
  return rollOut(options, host, (run, own) => destroy(run, { ...host, ...own }), { checks: false });
}
