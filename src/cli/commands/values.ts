import type { Command } from 'commander';
import { writeJson } from '../../base/json.js';
import { maskSensitive } from '../../formats/helm-values/sensitive.js';
import { writeYaml } from '../../formats/helm-values/yaml/write.js';
import type { Io } from '../io.js';
import { addMergeOptions, mergeAndReport, type MergeFlags } from '../merging.js';
import { addExamples, formatOption } from '../options.js';

export function define(command: Command, io: Io): void {
  addMergeOptions(command.addOption(formatOption('yaml', 'json'))).action(
    async (config: string | undefined, flags: MergeFlags & { format: 'yaml' | 'json' }) => {
      const values = maskSensitive(await mergeAndReport(config, flags, io));
      io.out.write(flags.format === 'json' ? writeJson(values) : writeYaml(values, { sortKeys: true }));
    },
  );
  addExamples(
    command,
    'karpctl values --env prod',
    'karpctl values --release controller',
    'karpctl values --defaults any-chart/values.yaml -f prod.yaml --set replicas=3 --helm 4',
  );
}
