import { resolve } from 'node:path';
import { failure } from '../../base/diagnostics/diagnostic.js';
import type { EngineArguments } from '../../clients/terraform/arguments.js';
import { checkReleasesUnchanged } from '../../deploy/apply/execute.js';
import { codes } from '../../deploy/codes.js';
import { checkUnchanged } from '../../deploy/plan/folder.js';
import { withControllerValues, withEffects } from '../../deploy/plan/first-format.js';
import type { Planned } from '../../deploy/plan/propose.js';
import { isPlanFile, loadPlan, PLAN_FORMAT, type SavedPlan } from '../../deploy/plan/saved.js';
import type { Contact, Session } from '../../deploy/session.js';
import { misuse } from '../codes.js';
import type { ApplyOptions } from '../options.js';

/** The options that leave a saved plan as it is. */
const HARMLESS: readonly string[] = [
  ...['config', 'output', 'engine', 'terraformArgs', 'strict', 'verbose'],
  ...['autoApprove', 'allowNodeReplacement', 'allowPoolDeletion', 'adopt', 'wait', 'waitForNodes', 'timeoutMs'],
];

const SINGULAR: Readonly<Record<string, string>> = { vars: 'var', varFiles: 'varFile' };

function flagOf(option: string): string {
  return `--${(SINGULAR[option] ?? option).replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
}

/** The saved plan that `options.config` names, if it names one. */
export function openPlan(options: ApplyOptions, args: EngineArguments): SavedPlan | undefined {
  const { config, output } = options;
  if (config === undefined || !isPlanFile(config)) return undefined;
  const given = Object.entries(options).filter(([, value]) => value !== undefined && value !== false);
  const [misplaced] = [
    ...given.filter(([option]) => !HARMLESS.includes(option)).map(([option]) => flagOf(option)),
    ...args.plan.filter((arg) => !args.run.includes(arg)).map((arg) => arg.split('=')[0]),
  ];
  if (misplaced !== undefined)
    throw misuse(
      `${misplaced} cannot change a saved plan.`,
      'Pass that option to "karpctl plan", and save a new plan.',
    );
  const plan = loadPlan(config);
  const folder = output === undefined ? plan.folder : resolve(output);
  checkUnchanged(folder, plan.proposal.files);
  return {
    ...plan,
    folder,
    target: plan.format < PLAN_FORMAT ? withControllerValues(plan.target, folder) : plan.target,
  };
}

export async function reopen({ format, proposal, file }: SavedPlan, session: Session, met: Contact): Promise<Planned> {
  const { eks } = session;
  if (proposal.clusterArn !== eks.arn) {
    throw failure(codes.wrongCluster, {
      message: `The plan is for ${proposal.clusterArn}, and these credentials lead to ${eks.arn}.`,
      fix: 'Use the AWS account and region that the plan was made with.',
    });
  }
  checkReleasesUnchanged(proposal, met);
  return { proposal: format < PLAN_FORMAT ? await withEffects(session, proposal, file) : proposal, file, text: '' };
}
