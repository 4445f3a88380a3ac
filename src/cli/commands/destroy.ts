import type { Command } from 'commander';
import type { PlannedTeardown } from '../../actions/deploy/destroy.js';
import { isEnvironmentSet } from '../../actions/environments.js';
import type { Turn } from '../../actions/fleet/turn.js';
import type { TeardownReport } from '../../actions/results.js';
import { addDeployOptions, deployOptions } from '../deploying.js';
import { addSetOptions } from '../environments.js';
import { hostOf, type Io } from '../io.js';
import { addExamples, parseTimeout } from '../options.js';
import { turnHeading } from '../views/fleet.js';
import { formatTeardown } from '../views/teardown.js';

async function action(command: Command, io: Io): Promise<void> {
  const show = (shown: PlannedTeardown): void =>
    io.out.write(shown.report.changed ? `${formatTeardown(shown, io.out.paint)}\n` : 'Nothing to destroy.\n');
  const options = { ...deployOptions(command), timeoutMs: command.opts<{ timeout?: number }>().timeout };
  const host = { ...hostOf(io), show };
  const conclude = ({ changed }: TeardownReport): void => io.out.write(changed ? 'Destroyed.\n' : '');
  if (!isEnvironmentSet(options)) {
    const { destroy } = await import('../../actions/deploy/destroy.js');
    return conclude(await destroy(options, host));
  }
  const { destroyEach } = await import('../../actions/fleet/apply.js');
  const onStart = (turn: Turn): void => io.out.write(turnHeading(turn, io.out.paint));
  await destroyEach(options, { ...host, onStart, onDone: (_, report) => conclude(report) });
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
  addExamples(addSetOptions(command), 'karpctl destroy', 'karpctl destroy --env staging --auto-approve --timeout 20m');
}
