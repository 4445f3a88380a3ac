import { Argument, type Command } from 'commander';
import { configJsonSchema } from '../../compiler/emit/config-schema.js';
import { valuesJsonSchema } from '../../compiler/emit/values-schema.js';
import { NEWEST_MINOR } from '../../karpenter/version.js';
import { writeJson } from '../../base/json.js';
import type { Io } from '../io.js';
import { addExamples, formatOption } from '../options.js';

export function define(command: Command, io: Io): void {
  command
    .addArgument(new Argument('[of]', 'the kind of file').choices(['config', 'values']).default('config'))
    .addOption(formatOption('json'))
    .action((of: string) =>
      io.out.write(writeJson(of === 'config' ? configJsonSchema() : valuesJsonSchema(NEWEST_MINOR))),
    );
  addExamples(command, 'karpctl schema > karpctl.schema.json', 'karpctl schema values > values.schema.json');
}
