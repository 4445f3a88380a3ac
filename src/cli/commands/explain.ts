import type { Command } from 'commander';
import { explain } from '../../formats/helm-values/explain.js';
import { writeJson } from '../../base/json.js';
import type { Io } from '../io.js';
import { addMergeOptions, mergeAndReport, type MergeFlags } from '../merging.js';
import { addExamples, formatOption } from '../options.js';
import { explanationJson, formatExplanation } from '../views/explain.js';

export function define(command: Command, io: Io): void {
  command.argument('<path>', 'a value, named as for --set').addOption(formatOption('text', 'json'));
  addMergeOptions(command).action(
    async (path: string, config: string | undefined, flags: MergeFlags & { format: 'text' | 'json' }) => {
      const explanation = explain(await mergeAndReport(config, flags, io), path);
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
