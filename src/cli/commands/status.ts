import type { Command } from 'commander';
import { isEnvironmentSet } from '../../actions/environments.js';
import { fleetStatusJson, statusEach } from '../../actions/fleet/status.js';
import { findingsOf } from '../../actions/fleet/survey.js';
import { status } from '../../actions/status.js';
import { writeJson } from '../../base/json.js';
import { optionsOf } from '../compiling.js';
import { addSetOptions, type SetFlags } from '../environments.js';
import { hostOf, type Io } from '../io.js';
import { addExamples, formatOption, parseTimeout, snapshotOption } from '../options.js';
import { formatFleetStatus } from '../views/fleet-status.js';
import { formatStatus } from '../views/status.js';

interface Flags extends SetFlags {
  readonly format: 'text' | 'json';
  readonly timeout?: number;
  readonly detailedExitcode?: boolean;
}

async function ofSet(config: string | undefined, flags: Flags, io: Io): Promise<void> {
  const host = hostOf(io);
  const outcomes = await statusEach({ ...optionsOf(config, flags), timeoutMs: flags.timeout }, host);
  io.out.write(
    flags.format === 'json' ? writeJson(fleetStatusJson(outcomes)) : formatFleetStatus(outcomes, io.out.paint),
  );
  host.report(findingsOf(outcomes));
  if (outcomes.some(({ result }) => !result)) io.exitCode = 1;
  else if (flags.detailedExitcode && outcomes.some(({ result }) => result?.differences.length)) io.exitCode = 2;
}

export function define(command: Command, io: Io): void {
  command
    .argument('[config]', "a config's file or folder (default: this folder's)")
    .addOption(formatOption('text', 'json'))
    .addOption(snapshotOption())
    .option('--wait', 'first follow the roll, until no node is drifted')
    .option('--timeout <duration>', 'with --wait: fail after this long (default: 1h)', parseTimeout)
    .option('--detailed-exitcode', 'exit with 2 where a live pool or class differs from the config')
    .action(async (config: string | undefined, flags: Flags) => {
      if (isEnvironmentSet(flags)) return ofSet(config, flags, io);
      const found = await status({ ...optionsOf(config, flags), timeoutMs: flags.timeout }, hostOf(io));
      io.out.write(flags.format === 'json' ? writeJson(found) : formatStatus(found, io.out.paint));
      if (flags.detailedExitcode && found.differences.length > 0) io.exitCode = 2;
    });
  addExamples(
    addSetOptions(command),
    'karpctl status',
    'karpctl status --all-envs',
    'karpctl status --wait --timeout 30m',
    'karpctl status --env prod --format json',
  );
}
