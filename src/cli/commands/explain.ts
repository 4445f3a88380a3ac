import type { Command } from 'commander';
import { explain, explanationJson } from '../../actions/explain.js';
import { writeJson } from '../../base/json.js';
import { addMergeOptions, optionsOf, type MergeFlags } from '../compiling.js';
import { addSetOptions, inEachEnvironment } from '../environments.js';
import { hostOf, type Io } from '../io.js';
import { addExamples, formatOption } from '../options.js';
import { formatExplanation } from '../views/explain.js';

type Flags = MergeFlags & { readonly format: 'text' | 'json' };

async function action(path: string, config: string | undefined, flags: Flags, io: Io): Promise<void> {
  const explanation = await explain({ ...optionsOf(config, flags), path }, hostOf(io));
  io.out.write(
    flags.format === 'json' ? writeJson(explanationJson(explanation)) : formatExplanation(explanation, io.out.paint),
  );
}

export function define(command: Command, io: Io): void {
  command.argument('<path>', 'a value, named as for --set').addOption(formatOption('text', 'json'));
  addSetOptions(addMergeOptions(command)).action((path: string, config: string | undefined, flags: Flags) =>
    inEachEnvironment(config, flags, io, (own, ownIo) => action(path, config, own, ownIo)),
  );
  addExamples(
    command,
    'karpctl explain nodePools.default.limits.cpu',
    "karpctl explain 'nodePools.default.requirements[0].values' --env prod",
    'karpctl explain replicas --release controller --format json',
  );
}
