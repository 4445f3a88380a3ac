import type { Command } from 'commander';
import { values } from '../../actions/values.js';
import { writeJson } from '../../base/json.js';
import { writeYaml } from '../../formats/helm-values/yaml/write.js';
import { addMergeOptions, optionsOf, type MergeFlags } from '../compiling.js';
import { addSetOptions, inEachEnvironment } from '../environments.js';
import { hostOf, type Io } from '../io.js';
import { addExamples, formatOption } from '../options.js';

type Flags = MergeFlags & { readonly format: 'yaml' | 'json' };

async function action(config: string | undefined, flags: Flags, io: Io): Promise<void> {
  const merged = await values(optionsOf(config, flags), hostOf(io));
  io.out.write(flags.format === 'json' ? writeJson(merged) : writeYaml(merged, { sortKeys: true }));
}

export function define(command: Command, io: Io): void {
  addSetOptions(addMergeOptions(command.addOption(formatOption('yaml', 'json')))).action(
    (config: string | undefined, flags: Flags) =>
      inEachEnvironment(config, flags, io, (own, ownIo) => action(config, own, ownIo)),
  );
  addExamples(
    command,
    'karpctl values --env prod',
    'karpctl values --release controller',
    'karpctl values --defaults any-chart/values.yaml -f prod.yaml --set replicas=3 --helm 4',
  );
}
