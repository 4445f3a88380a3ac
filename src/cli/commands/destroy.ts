import type { Command } from 'commander';
import type { PlannedTeardown } from '../../actions/deploy/destroy.js';
import { addCompileOptions } from '../compiling.js';
import { addDeployOptions, deployOptions } from '../deploying.js';
import { hostOf, type Io } from '../io.js';
import { addExamples, parseTimeout } from '../options.js';
import { formatTeardown } from '../views/teardown.js';

async function action(command: Command, io: Io): Promise<void> {
  const show = (shown: PlannedTeardown): void =>
    io.out.write(shown.report.changed ? `${formatTeardown(shown, io.out.paint)}\n` : 'Nothing to destroy.\n');
  const options = { ...deployOptions(command), timeoutMs: command.opts<{ timeout?: number }>().timeout };
  const { destroy } = await import('../../actions/deploy/destroy.js');
  if ((await destroy(options, { ...hostOf(io), show })).changed) io.out.write('Destroyed.\n');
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
    .action(() => action(command, io));
  addExamples(
    addCompileOptions(command),
    'karpctl destroy',
    'karpctl destroy --env staging --auto-approve --timeout 20m',
  );
}
