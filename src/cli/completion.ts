// Completion scripts, from the command tree itself. They hold its words, so that completing starts no process.

import type { Command } from 'commander';
import { renderTemplate } from '../base/template.js';

export const SHELLS = ['bash', 'zsh', 'fish'] as const;

/** What may follow one command, such as `image build`. Every word is karpctl's own, and safe in any shell. */
interface Level {
  readonly path: string;
  /** Its subcommands, or the choices of its argument. */
  readonly words: string;
  readonly flags: string;
  readonly choices: readonly { flag: string; values: string }[];
}

function levels(command: Command, path: string): Level[] {
  const options = command.createHelp().visibleOptions(command);
  const words = [...command.commands.map((each) => each.name()), ...(command.registeredArguments[0]?.argChoices ?? [])];
  const level: Level = {
    path,
    words: words.join(' '),
    flags: options.flatMap(({ short, long }) => [short ?? [], long ?? []].flat()).join(' '),
    choices: options.flatMap(({ long, argChoices }) =>
      long && argChoices ? { flag: long, values: argChoices.join(' ') } : [],
    ),
  };
  return [level, ...command.commands.flatMap((each) => levels(each, `${path} ${each.name()}`))];
}

export function completionScript(program: Command, shell: string): string {
  return renderTemplate(`completion/${shell}.hbs`, { levels: levels(program, program.name()) });
}
