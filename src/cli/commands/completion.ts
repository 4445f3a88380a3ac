import { Argument, type Command } from 'commander';
import { completionScript, SHELLS } from '../completion.js';
import type { Io } from '../io.js';
import { addExamples } from '../options.js';
import { createProgram } from '../program.js';

export function define(command: Command, io: Io): void {
  command.addArgument(new Argument('<shell>', 'your shell').choices(SHELLS)).action(async (shell: string) => {
    io.out.write(completionScript(await createProgram(io, () => true), shell));
  });
  addExamples(
    command,
    'source <(karpctl completion bash)',
    'karpctl completion zsh > "${fpath[1]}/_karpctl"',
    'karpctl completion fish > ~/.config/fish/completions/karpctl.fish',
  );
}
