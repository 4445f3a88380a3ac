import type { Command } from 'commander';
import { neededFlags, planJson, type ReviewedPlan } from '../../actions/deploy/json.js';
import { isEnvironmentSet } from '../../actions/environments.js';
import { findingsOf } from '../../actions/fleet/survey.js';
import { listed } from '../../base/diagnostics/wording.js';
import { writeJson } from '../../base/json.js';
import { addDeployOptions, deployOptions } from '../deploying.js';
import { addSetOptions } from '../environments.js';
import { hostOf, type Io } from '../io.js';
import { addExamples, formatOption } from '../options.js';
import { formatFleetPlan } from '../views/fleet-plan.js';
import { formatPlan } from '../views/plan.js';

interface Flags {
  readonly verbose?: boolean;
  readonly out?: string;
  readonly format: 'text' | 'json';
  readonly detailedExitcode?: boolean;
}

function ending({ proposal, review, changed }: ReviewedPlan, saved: string | undefined): string {
  if (!proposal.revisions) return 'This plan cannot be applied. Make a new one once the cluster can be read.\n';
  const needs = neededFlags(review);
  return [
    changed ? '' : 'No changes.\n',
    needs.length > 0 ? `To apply this, you need ${listed(needs)}.\n` : '',
    saved === undefined ? '' : `Saved. Apply it with: karpctl apply ${saved}\n`,
  ].join('');
}

async function ofSet(command: Command, io: Io): Promise<void> {
  const { out, format, detailedExitcode, verbose } = command.opts<Flags>();
  const { fleetPlanJson, hasFailed, planEach, savedPlanPath } = await import('../../actions/fleet/plan.js');
  const host = hostOf(io);
  const outcomes = await planEach(deployOptions(command), host);
  io.out.write(
    format === 'json' ? writeJson(fleetPlanJson(outcomes)) : formatFleetPlan(outcomes, io.out.paint, verbose),
  );
  host.report(findingsOf(outcomes));
  const saved = outcomes.find((each) => !hasFailed(each));
  if (out !== undefined && saved)
    io.err.write(`Saved. Apply each as in: karpctl apply ${savedPlanPath(out, saved.environment)}\n`);
  if (outcomes.some(hasFailed)) io.exitCode = 1;
  else if (detailedExitcode && outcomes.some(({ result }) => result?.changed)) io.exitCode = 2;
}

async function action(command: Command, io: Io): Promise<void> {
  if (isEnvironmentSet(command.opts())) return ofSet(command, io);
  const { out, format, detailedExitcode, verbose } = command.opts<Flags>();
  const show = (shown: ReviewedPlan): void =>
    io.out.write(format === 'json' ? writeJson(planJson(shown)) : `${formatPlan(shown, io.out.paint, verbose)}\n`);
  const { plan } = await import('../../actions/deploy/plan.js');
  const result = await plan(deployOptions(command), { ...hostOf(io), show });
  if (!result.failed) (format === 'json' ? io.err : io.out).write(ending(result, out));
  if (result.failed) io.exitCode = 1;
  else if (detailedExitcode && result.changed) io.exitCode = 2;
}

export function define(command: Command, io: Io): void {
  addDeployOptions(command)
    .option('--out <file>', 'save the plan, for "karpctl apply FILE"; with several environments, a folder')
    .addOption(formatOption('text', 'json'))
    .option('--detailed-exitcode', 'exit with 2 where there are changes')
    .option('--revert-edits', 'also undo what was edited or deleted outside karpctl')
    .option('--adopt', 'has no effect here: a plan always shows what would be adopted')
    .action(() => action(command, io));
  addExamples(
    addSetOptions(command),
    'karpctl plan',
    'karpctl plan --env prod --out prod.plan --detailed-exitcode',
    "karpctl plan --env 'prod-*'",
    'karpctl plan --engine tofu -- -lock-timeout=5m',
  );
}
