import type { Command } from 'commander';
import type { Session } from '../../deploy/session.js';
import { writeJson } from '../../values/json.js';
import { listed } from '../../diagnostics/wording.js';
import { addCompileOptions, printDiagnostics } from '../compiling.js';
import { addDeployOptions, compileAndRender, inSession, splitOperands, stops, unsilenced } from '../deploying.js';
import type { Deployable, DeployFlags } from '../deploying.js';
import type { Io } from '../io.js';
import { addExamples, formatOption } from '../options.js';

interface Flags extends DeployFlags {
  readonly out?: string;
  readonly format: 'text' | 'json';
  readonly detailedExitcode?: boolean;
  readonly adopt?: boolean;
  readonly revertEdits?: boolean;
}

async function plan(
  session: Session,
  deployable: Deployable,
  args: readonly string[],
  flags: Flags,
  io: Io,
): Promise<void> {
  const { hasWork, propose, review, savePlan, tryContact } = await import('../../deploy/index.js');
  const { formatPlan, neededFlags, planJson } = await import('../views/plan.js');
  const { target, folder } = deployable;
  const revertEdits = flags.revertEdits === true;
  const met = await tryContact(session);
  const { proposal, file, text } = await propose(session, met, args);
  const judged = await review(session, { target, proposal, revertEdits }, met);
  const diagnostics = unsilenced(judged.diagnostics, deployable);
  const changed = hasWork(proposal, judged) || !judged.known;

  if (flags.verbose) io.err.write(`${text}\n`);
  if (flags.format === 'json') io.out.write(writeJson(planJson(proposal, judged, changed, diagnostics)));
  else io.out.write(`${formatPlan(proposal, judged, io.out.paint)}\n`);
  printDiagnostics(diagnostics, io);
  if (stops(diagnostics, flags)) return void (io.exitCode = 1);

  if (flags.out !== undefined) {
    savePlan(flags.out, { target, proposal, folder, engine: session.terraform.engine.command, revertEdits, file });
  }
  const needs = neededFlags(judged);
  const ending = [
    ...(changed ? [] : ['No changes.']),
    ...(needs.length > 0 ? [`To apply this, you need ${listed(needs)}.`] : []),
    ...(flags.out === undefined ? [] : [`Saved. Apply it with: karpctl apply ${[flags.out, ...needs].join(' ')}`]),
  ];
  (flags.format === 'json' ? io.err : io.out).write(ending.map((line) => `${line}\n`).join(''));
  if (flags.detailedExitcode && changed) io.exitCode = 2;
}

export function define(command: Command, io: Io): void {
  addDeployOptions(command)
    .option('--out <file>', 'save the plan, for "karpctl apply FILE"')
    .addOption(formatOption('text', 'json'))
    .option('--detailed-exitcode', 'exit with 2 where there are changes')
    .option('--revert-edits', 'also undo what was edited or deleted outside karpctl')
    .option('--adopt', 'accepted as in apply: a plan always shows what would be adopted')
    .action(async () => {
      const flags = command.opts<Flags>();
      const { input, args } = splitOperands(command.args);
      const deployable = await compileAndRender(input, flags, io);
      await inSession(deployable, flags.engine, io, (session) => plan(session, deployable, args.plan, flags, io));
    });
  addExamples(
    addCompileOptions(command),
    'karpctl plan',
    'karpctl plan --env prod --out prod.plan --detailed-exitcode',
    'karpctl plan --engine tofu -- -lock-timeout=5m',
  );
}
