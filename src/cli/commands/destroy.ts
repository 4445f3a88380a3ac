import { InvalidArgumentError, type Command } from 'commander';
import { durationMs } from '../../karpenter/duration.js';
import { addCompileOptions } from '../compiling.js';
import type { DestroyFlags } from '../deploy/destroy.js';
import { addDeployOptions, compileAndRender, splitOperands } from '../deploy/shared.js';
import type { Io } from '../io.js';
import { addExamples } from '../options.js';

function parseTimeout(text: string): number {
  const ms = durationMs(/^\d+$/.test(text) ? `${text}s` : text);
  if (ms === undefined || ms < 0) throw new InvalidArgumentError('Write a duration, such as 90s, 30m or 2h.');
  return ms;
}

export function define(command: Command, io: Io): void {
  addDeployOptions(command)
    .option('--auto-approve', 'do not ask')
    .option(
      '--timeout <duration>',
      'how long to wait for the nodes (default: terraform.timeouts.resources, or 1h)',
      parseTimeout,
    )
    .option('--allow-pool-deletion', "also delete the pools and classes that are not this config's")
    .action(async () => {
      const flags = command.opts<DestroyFlags>();
      const { input, args } = splitOperands(command.args);
      // A config that the checks have come to dislike must still be removable.
      const deployable = await compileAndRender(input, flags, io, false);
      await (await import('../deploy/destroy.js')).destroy({ deployable, args, flags, io });
    });
  addExamples(
    addCompileOptions(command),
    'karpctl destroy',
    'karpctl destroy --env staging --auto-approve --timeout 20m',
  );
}
