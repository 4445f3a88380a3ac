import type { Command } from 'commander';
import { addCompileOptions } from '../compiling.js';
import type { PlanFlags } from '../deploy/plan.js';
import { addDeployOptions, compileAndRender, splitOperands } from '../deploy/shared.js';
import type { Io } from '../io.js';
import { addExamples, formatOption } from '../options.js';

export function define(command: Command, io: Io): void {
  addDeployOptions(command)
    .option('--out <file>', 'save the plan, for "karpctl apply FILE"')
    .addOption(formatOption('text', 'json'))
    .option('--detailed-exitcode', 'exit with 2 where there are changes')
    .option('--revert-edits', 'also undo what was edited or deleted outside karpctl')
    .option('--adopt', 'has no effect here: a plan always shows what would be adopted')
    .action(async () => {
      const flags = command.opts<PlanFlags>();
      const { input, args } = splitOperands(command.args);
      const deployable = await compileAndRender(input, flags, io);
      await (await import('../deploy/plan.js')).plan({ deployable, args, flags, io });
    });
  addExamples(
    addCompileOptions(command),
    'karpctl plan',
    'karpctl plan --env prod --out prod.plan --detailed-exitcode',
    'karpctl plan --engine tofu -- -lock-timeout=5m',
  );
}
