import type { Command } from 'commander';
import { ami } from '../../actions/ami/index.js';
import type { AmiOptions } from '../../actions/options.js';
import type { AmiReport, PinReport } from '../../actions/results.js';
import { count } from '../../base/diagnostics/wording.js';
import { writeJson } from '../../base/json.js';
import { optionsOf } from '../compiling.js';
import { addSetOptions, inEachEnvironment, type SetFlags } from '../environments.js';
import { hostOf, type Io } from '../io.js';
import { addExamples, formatOption } from '../options.js';
import { formatTable } from '../table.js';

interface Flags extends SetFlags, Pick<AmiOptions, 'write' | 'region' | 'kubernetesVersion'> {
  readonly format: 'text' | 'json';
}

function cells({ nodeClass, pin, ageDays, newest, exists, existsNext }: PinReport): string[] {
  const answers = [exists, existsNext].map((each) => (each === null ? '-' : each ? 'yes' : 'no'));
  return [nodeClass, pin, ageDays === null ? '-' : count(ageDays, 'day'), newest ?? '-', ...answers];
}

function printText({ pins, kubernetesVersion, nextKubernetesVersion }: AmiReport, io: Io): void {
  const heading = ['CLASS', 'PIN', 'AGE', 'NEWEST', `ON ${kubernetesVersion}`, `ON ${nextKubernetesVersion}`];
  io.out.write(formatTable([heading, ...pins.map(cells)]));
  if (pins.some(({ release }) => release === null)) {
    io.err.write("A term with only dashes does not name one of AWS's releases, so it is not looked up or changed.\n");
  }
}

async function action(config: string | undefined, flags: Flags, io: Io): Promise<void> {
  const { failed, ...report } = await ami(optionsOf(config, flags), hostOf(io));
  if (flags.format === 'json') io.out.write(writeJson(report));
  else printText(report, io);
  if (failed) io.exitCode = 1;
}

export function define(command: Command, io: Io): void {
  command
    .argument('[config]', "a config or manifests, as a file or a folder (default: the working folder's config)")
    .option('--write', 'pin each class to the newest release, in your own files')
    .option('--kubernetes-version <version>', "the cluster's version (default: the config's, or EKS is asked)")
    .option('--region <region>', "the AWS region, in place of the config's")
    .addOption(formatOption('text', 'json'));
  addSetOptions(command);
  addExamples(command, 'karpctl ami', 'karpctl ami --write --env dev', 'karpctl ami pools/ --kubernetes-version 1.34');
  command.action((config: string | undefined, flags: Flags) =>
    inEachEnvironment(config, flags, io, (own, ownIo) => action(config, own, ownIo)),
  );
}
