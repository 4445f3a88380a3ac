import type { Command } from 'commander';
import { explain, explanationJson } from '../../actions/explain.js';
import { writeJson } from '../../base/json.js';
import { addMergeOptions, optionsOf, type MergeFlags } from '../compiling.js';
import { hostOf, type Io } from '../io.js';
import { addExamples, formatOption } from '../options.js';
import { formatExplanation } from '../views/explain.js';

export function define(command: Command, io: Io): void {
  command.argument('<path>', 'a value, named as for --set').addOption(formatOption('text', 'json'));
  addMergeOptions(command).action(
    async (path: string, config: string | undefined, flags: MergeFlags & { format: 'text' | 'json' }) => {
      const explanation = await explain({ ...optionsOf(config, flags), path }, hostOf(io));
      io.out.write(
        flags.format === 'json'
          ? writeJson(explanationJson(explanation))
          : formatExplanation(explanation, io.out.paint),
      );
    },
  );
  addExamples(
    command,
    'karpctl explain nodePools.default.limits.cpu',
    "karpctl explain 'nodePools.default.requirements[0].values' --env prod",
    'karpctl explain replicas --release controller --format json',
  );
}
