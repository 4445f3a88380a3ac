import { resolve } from 'node:path';
import type { Command } from 'commander';
import { codes } from '../../actions/codes.js';
import { failure } from '../../base/diagnostics/diagnostic.js';
import type { EngineArguments } from '../../clients/terraform/arguments.js';
import { checkUnchanged } from '../../deploy/plan/folder.js';
import { isPlanFile, loadPlan, type SavedPlan } from '../../deploy/plan/saved.js';
import { addCompileOptions } from '../compiling.js';
import type { ApplyFlags } from '../deploy/apply.js';
import { addDeployOptions, compileAndRender, splitOperands } from '../deploy/shared.js';
import type { Io } from '../io.js';
import { addExamples } from '../options.js';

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
  const { output } = command.opts<ApplyFlags>();
  const folder = output === undefined ? plan.folder : resolve(output);
  checkUnchanged(folder, plan.proposal.files);
  return { ...plan, folder };
}

export function define(command: Command, io: Io): void {
  addDeployOptions(command, "a config's file or folder, or a saved plan")
    .option('--auto-approve', 'do not ask')
    .option('--allow-node-replacement', 'go on where nodes are replaced, or may be')
    .option('--allow-pool-deletion', 'go on where nodes are removed at once, as with a deleted pool')
    .option('--adopt', 'take over pools, classes, CRDs and releases that already exist')
    .option('--revert-edits', 'also undo what was edited or deleted outside karpctl')
    .action(async () => {
      const flags = command.opts<ApplyFlags>();
      const { input, args } = splitOperands(command.args);
      const saved = input !== undefined && isPlanFile(input) ? openPlan(input, command, args) : undefined;
      const deployable = saved ?? (await compileAndRender(input, flags, io));
      await (await import('../deploy/apply.js')).apply({ deployable, args, flags, io }, saved);
    });
  addExamples(
    addCompileOptions(command),
    'karpctl apply',
    'karpctl apply --env prod --auto-approve --allow-node-replacement',
    'karpctl apply prod.plan --auto-approve',
    'karpctl apply --adopt',
  );
}
