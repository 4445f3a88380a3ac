import { Argument, type Command } from 'commander';
import { schema } from '../../actions/schema.js';
import { writeJson } from '../../base/json.js';
import type { Io } from '../io.js';
import { addExamples, formatOption } from '../options.js';

export function define(command: Command, io: Io): void {
  command
    .addArgument(new Argument('[of]', 'the kind of file').choices(['config', 'values']).default('config'))
    .addOption(formatOption('json'))
    .action((of: 'config' | 'values') => io.out.write(writeJson(schema({ of }))));
  addExamples(command, 'karpctl schema > karpctl.schema.json', 'karpctl schema values > values.schema.json');
}
