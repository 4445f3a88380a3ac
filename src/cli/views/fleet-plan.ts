import { neededFlags } from '../../actions/deploy/json.js';
import type { PlanOutcome } from '../../actions/fleet/plan.js';
import type { Paint } from '../../base/diagnostics/text.js';
import { listed } from '../../base/diagnostics/wording.js';
import { formatTable } from '../table.js';
import { indented, sharedTexts } from './fleet.js';
import { joinBlocks, planBlocks } from './plan.js';

function verdict({ result }: PlanOutcome): string {
  if (!result) return 'no plan';
  if (!result.proposal.revisions) return 'unknown: the cluster was not read';
  if (result.failed) return 'cannot be applied';
  const needs = neededFlags(result.review);
  if (needs.length > 0) return `changes, which need ${listed(needs)}`;
  return result.changed ? 'changes' : 'no changes';
}

/** Equal plans once, and then one row for each environment. */
export function formatFleetPlan(outcomes: readonly PlanOutcome[], paint: Paint, verbose = false): string {
  const plans = new Map(
    outcomes.map(({ environment, result }) => [
      environment,
      result?.changed ? [indented(joinBlocks(planBlocks(result, paint, verbose)))] : [],
    ]),
  );
  const rows = outcomes.map((each) => [each.environment, each.result?.proposal.clusterArn ?? '-', verdict(each)]);
  const table = formatTable([['ENVIRONMENT', 'CLUSTER', 'PLAN'], ...rows]);
  return [sharedTexts(plans, (names) => paint('bold', `In ${names}:`)), table].filter(Boolean).join('\n');
}
