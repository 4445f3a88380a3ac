import type { Command } from 'commander';
import type { ApplyHost } from '../../actions/deploy/apply.js';
import type { ReviewedPlan } from '../../actions/deploy/json.js';
import { isEnvironmentSet } from '../../actions/environments.js';
import type { Turn } from '../../actions/fleet/turn.js';
import { count } from '../../base/diagnostics/wording.js';
import { addDeployOptions, deployOptions } from '../deploying.js';
import { addSetOptions } from '../environments.js';
import { hostOf, type Io } from '../io.js';
import { addExamples, parseTimeout } from '../options.js';
import { formatTaken, formatTakeover } from '../views/adoption.js';
import { turnHeading } from '../views/fleet.js';
import { formatPlan } from '../views/plan.js';

async function action(command: Command, io: Io): Promise<void> {
  const { timeout, verbose } = command.opts<{ timeout?: number; verbose?: boolean }>();
  const taken: string[] = [];
  const show = (shown: ReviewedPlan): void => io.out.write(`${formatPlan(shown, io.out.paint, verbose)}\n`);
  // A saved plan refuses an option that it does not know, so the flag's own name must not reach it.
  const options = { ...deployOptions(command), timeout: undefined, timeoutMs: timeout };
  const host: ApplyHost = {
    ...hostOf(io),
    show,
    onTaken: (each) => taken.push(formatTaken(each)),
    onTakeover: (each) => taken.push(formatTakeover(each)),
  };
  const tellOfTaken = (): void => io.out.write(taken.splice(0).join(''));
  const conclude = ({ changed }: ReviewedPlan): void => {
    io.out.write(changed ? 'Applied.\n' : 'No changes.\n');
    tellOfTaken();
  };
  try {
    if (!isEnvironmentSet(options)) {
      const { apply } = await import('../../actions/deploy/apply.js');
      return conclude(await apply(options, host));
    }
    const { applyEach } = await import('../../actions/fleet/apply.js');
    const onStart = (turn: Turn): void => io.out.write(turnHeading(turn, io.out.paint));
    const done = await applyEach(options, { ...host, onStart, onDone: (_, applied) => conclude(applied) });
    const changed = done.filter(({ result }) => result.changed).length;
    io.out.write(`\nThe roll-out is complete: ${changed} of ${count(done.length, 'environment')} changed.\n`);
  } finally {
    tellOfTaken();
  }
}

export function define(command: Command, io: Io): void {
  addDeployOptions(command, "a config's file or folder, or a saved plan")
    .option('--auto-approve', 'do not ask')
    .option('--allow-node-replacement', 'go on where nodes are replaced, or may be')
    .option('--allow-pool-deletion', 'go on where nodes are removed at once, as with a deleted pool')
    .option('--wait-for-nodes', 'then follow the roll, until no node is drifted')
    .option('--timeout <duration>', 'with --wait-for-nodes: fail after this long (default: 1h)', parseTimeout)
    .option('--adopt', 'take over the pools, releases, roles and queue that already exist')
    .option('--revert-edits', 'also undo what was edited or deleted outside karpctl')
    .option('--no-wait', 'do not wait until the controller, classes and pools are Ready')
    .action(() => action(command, io));
  addExamples(
    addSetOptions(command),
    'karpctl apply',
    'karpctl apply --env prod --auto-approve --allow-node-replacement',
    "karpctl apply --env dev --env 'prod-*' --wait-for-nodes",
    'karpctl apply prod.plan --auto-approve',
    'karpctl apply --adopt',
  );
}
