import type { Command } from 'commander';
import { values } from '../../actions/values.js';
import { writeJson } from '../../base/json.js';
import { writeYaml } from '../../formats/helm-values/yaml/write.js';
import { addMergeOptions, optionsOf, type MergeFlags } from '../compiling.js';
import { hostOf, type Io } from '../io.js';
import { addExamples, formatOption } from '../options.js';

export function define(command: Command, io: Io): void {
  addMergeOptions(command.addOption(formatOption('yaml', 'json'))).action(
    async (config: string | undefined, flags: MergeFlags & { format: 'yaml' | 'json' }) => {
      const merged = await values(optionsOf(config, flags), hostOf(io));
      io.out.write(flags.format === 'json' ? writeJson(merged) : writeYaml(merged, { sortKeys: true }));
    },
  );
  addExamples(
    command,
    'karpctl values --env prod',
    'karpctl values --release controller',
    'karpctl values --defaults any-chart/values.yaml -f prod.yaml --set replicas=3 --helm 4',
  );
}
