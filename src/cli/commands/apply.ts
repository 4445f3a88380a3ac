import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Command } from 'commander';
import type { Taken } from '../../deploy/apply/adopt.js';
import { codes as deployCodes } from '../../deploy/codes.js';
import { checkUnchanged } from '../../deploy/plan/folder.js';
import { isPlanFile, loadPlan, type SavedPlan } from '../../deploy/plan/saved.js';
import type { Consent } from '../../deploy/review/guards.js';
import type { Review } from '../../deploy/review/review.js';
import type { Session } from '../../deploy/session.js';
import type { EngineArguments } from '../../deploy/terraform/arguments.js';
import { diagnostic, failure, KarpctlError } from '../../diagnostics/diagnostic.js';
import { displayPath } from '../../values/source.js';
import { codes } from '../codes.js';
import { addCompileOptions, printDiagnostics } from '../compiling.js';
import {
  addDeployOptions,
  compileAndRender,
  confirm,
  inSession,
  splitOperands,
  stops,
  unsilenced,
} from '../deploying.js';
import type { Deployable, DeployFlags } from '../deploying.js';
import type { Io } from '../io.js';
import { addExamples } from '../options.js';
import { formatTaken } from '../views/adoption.js';

interface Flags extends DeployFlags, Partial<Record<Consent, boolean>> {
  readonly autoApprove?: boolean;
  readonly revertEdits?: boolean;
}

interface Run {
  readonly deployable: Deployable;
  readonly saved: SavedPlan | undefined;
  readonly args: EngineArguments;
  readonly flags: Flags;
  readonly io: Io;
}

/** The flags that leave a saved plan as it is. */
const WITH_SAVED_PLAN = [
  'output',
  'engine',
  'autoApprove',
  'allowNodeReplacement',
  'allowPoolDeletion',
  'adopt',
  'strict',
];

function openPlan(path: string, command: Command, args: EngineArguments): SavedPlan {
  const flags = command.opts<Flags>();
  const given = command.options.filter((option) => command.getOptionValue(option.attributeName()) !== undefined);
  const [misplaced] = [
    ...given.filter((option) => !WITH_SAVED_PLAN.includes(option.attributeName())).map(({ long }) => long),
    ...args.plan.filter((arg) => !args.run.includes(arg)).map((arg) => arg.split('=')[0]),
  ];
  if (misplaced !== undefined) {
    throw failure(codes.usage, {
      message: `${misplaced} cannot change a saved plan.`,
      fix: 'Give it to "karpctl plan".',
    });
  }
  const plan = loadPlan(path);
  const folder = flags.output === undefined ? plan.folder : resolve(flags.output);
  checkUnchanged(folder, plan.proposal.files);
  return { ...plan, folder };
}

/** Runs `work`, and tells the user about local state if that is when the state file first appears. */
async function notingLocalState({ terraform }: Session, io: Io, work: () => Promise<void>): Promise<void> {
  const path = join(terraform.folder, 'terraform.tfstate');
  const existed = existsSync(path);
  try {
    await work();
  } finally {
    const message = `Terraform's state is the file ${displayPath(path)}. karpctl never removes it, but deleting the output folder does.`;
    const fix =
      'Keep it somewhere safe with a backend in the config, such as\nterraform: {backend: {s3: {bucket: NAME, key: karpenter.tfstate, region: REGION}}}';
    if (!existed && existsSync(path)) printDiagnostics([diagnostic(deployCodes.localState, { message, fix })], io);
  }
}

async function apply(session: Session, { deployable, saved, args, flags, io }: Run): Promise<void> {
  const deploy = await import('../../deploy/index.js');
  const { formatPlan } = await import('../views/plan.js');
  if (saved && saved.proposal.clusterArn !== session.eks.arn) {
    throw failure(deployCodes.wrongCluster, {
      message: `The plan is for ${saved.proposal.clusterArn}, and these credentials lead to ${session.eks.arn}.`,
      fix: 'Use the AWS account and region that the plan was made with.',
    });
  }
  const met = await deploy.tryContact(session);
  const { proposal, file, text } = saved ? { ...saved, text: '' } : await deploy.propose(session, met, args.plan);
  if (saved && !(met instanceof KarpctlError)) deploy.checkReleasesUnchanged(proposal, met);
  const input = { target: deployable.target, proposal, revertEdits: (saved ?? flags).revertEdits === true };
  const shown = await deploy.review(session, input, met);
  if (flags.verbose) io.err.write(`${text}\n`);
  io.out.write(`${formatPlan(proposal, shown, io.out.paint)}\n`);

  const objections = (review: Review): ReturnType<typeof unsilenced> => [
    ...unsilenced(review.diagnostics, deployable),
    ...deploy.unmetGuards(review.guards, flags),
  ];
  // No flag gets past a cluster that cannot be reached: Terraform would drop its releases from the state.
  const diagnostics =
    met instanceof KarpctlError ? [...deploy.unmetGuards(shown.guards, flags), ...met.diagnostics] : objections(shown);
  if (stops(diagnostics, flags)) throw new KarpctlError(diagnostics);
  printDiagnostics(diagnostics, io);
  if (!deploy.hasWork(proposal, shown)) return io.out.write('No changes.\n');
  if (!flags.autoApprove) await confirm('Apply this plan?', io);

  const now = await deploy.contact(session);
  deploy.checkReleasesUnchanged(proposal, now);
  const review = await deploy.review(session, input, now);
  if (stops(objections(review), flags)) throw new KarpctlError(objections(review));
  deploy.checkSameEffect(shown, review);

  const taken: Taken[] = [];
  const approved = { proposal, review, file, args: args.run };
  try {
    await notingLocalState(session, io, () =>
      deploy.execute(session, now.cluster, approved, (each) => taken.push(each)),
    );
    io.out.write('Applied.\n');
  } finally {
    io.out.write(taken.map(formatTaken).join(''));
  }
}

export function define(command: Command, io: Io): void {
  addDeployOptions(command, "a config's file or folder, or a saved plan")
    .option('--auto-approve', 'do not ask')
    .option('--allow-node-replacement', 'go on where nodes are replaced, or may be')
    .option('--allow-pool-deletion', 'go on where nodes are removed at once, as with a deleted pool')
    .option('--adopt', 'take over pools, classes, CRDs and releases that already exist')
    .option('--revert-edits', 'also undo what was edited or deleted outside karpctl')
    .action(async () => {
      const flags = command.opts<Flags>();
      const { input, args } = splitOperands(command.args);
      const saved = input !== undefined && isPlanFile(input) ? openPlan(input, command, args) : undefined;
      const deployable = saved ?? (await compileAndRender(input, flags, io));
      const run = { deployable, saved, args, flags, io };
      await inSession(deployable, flags.engine ?? saved?.engine, io, (session) => apply(session, run));
    });
  addExamples(
    addCompileOptions(command),
    'karpctl apply',
    'karpctl apply --env prod --auto-approve --allow-node-replacement',
    'karpctl apply prod.plan --auto-approve',
    'karpctl apply --adopt',
  );
}
