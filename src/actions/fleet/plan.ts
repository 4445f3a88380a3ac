import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { acrossEnvironments } from '../../analysis/impact/environments.js';
import { cannotWrite } from '../../base/files/write.js';
import { neededFlags, planJson, type ReviewedPlan } from '../deploy/json.js';
import { plan } from '../deploy/plan.js';
import { argumentsOf } from '../deploy/shared.js';
import { impactJson } from '../diff/json.js';
import type { Host } from '../host.js';
import type { EnvironmentOptions, PlanOptions } from '../options.js';
import type { FleetPlanReport } from '../results.js';
import { deployRuns } from './clusters.js';
import { outcomeJson } from './json.js';
import { AT_A_TIME, survey, type Outcome } from './survey.js';

export type PlanOutcome = Outcome<ReviewedPlan & { readonly failed: boolean }>;

/** With a set, `out` is a folder, and each plan in it has its environment's name. */
export function savedPlanPath(folder: string, environment: string): string {
  return join(folder, `${environment}.plan`);
}

export async function planEach(options: PlanOptions & EnvironmentOptions, host: Host): Promise<PlanOutcome[]> {
  argumentsOf(options);
  const runs = await deployRuns(options);
  const { out } = options;
  try {
    if (out !== undefined) mkdirSync(out, { recursive: true });
  } catch (error) {
    throw cannotWrite(out ?? '', error);
  }
  const planOne = (run: (typeof runs)[number], own: Host): ReturnType<typeof plan> =>
    plan({ ...run, out: out && savedPlanPath(out, run.env) }, { ...own, show: () => undefined });
  return survey(runs, host, planOne, AT_A_TIME);
}

export function hasFailed({ result }: PlanOutcome): boolean {
  return result?.failed ?? true;
}

/** The keys of `diff` hold every environment's pools, and each plan stands whole under `environments`. */
export function fleetPlanJson(outcomes: readonly PlanOutcome[]): FleetPlanReport {
  const plans = outcomes.flatMap(({ environment, result }) => (result ? [{ environment, result }] : []));
  return {
    ...impactJson(
      acrossEnvironments(new Map(plans.map(({ environment, result }) => [environment, result.review.impact]))),
    ),
    // An environment without a plan may have changes.
    changed: outcomes.some(({ result }) => result?.changed ?? true),
    needs: [...new Set(plans.flatMap(({ result }) => neededFlags(result.review)))],
    failed: outcomes.some(hasFailed),
    environments: outcomes.map((outcome) => outcomeJson(outcome, planJson, hasFailed(outcome))),
  };
}
