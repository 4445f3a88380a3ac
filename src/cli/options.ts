import { Option, type Command } from 'commander';

/** The parser of a flag that can be repeated. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** `--format`, whose first choice is its default. */
export function formatOption(...choices: [string, ...string[]]): Option {
  return new Option('--format <format>', 'output format').choices(choices).default(choices[0]);
}

/** Ends a command's help with example command lines. */
export function addExamples(command: Command, ...examples: string[]): Command {
  return command.addHelpText('after', `\nExamples:\n${examples.map((example) => `  $ ${example}`).join('\n')}`);
}
