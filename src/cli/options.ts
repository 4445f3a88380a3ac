import { InvalidArgumentError, Option, type Command } from 'commander';
import { durationMs } from '../karpenter/duration.js';

/** The parser of a flag that can be repeated. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** `--format`, whose first choice is its default. */
export function formatOption(...choices: [string, ...string[]]): Option {
  return new Option('--format <format>', 'output format').choices(choices).default(choices[0]);
}

export function parseTimeout(text: string): number {
  const ms = durationMs(/^\d+$/.test(text) ? `${text}s` : text);
  if (ms === undefined || ms < 0) throw new InvalidArgumentError('Write a duration, such as 90s, 30m or 2h.');
  return ms;
}

export function snapshotOption(): Option {
  const description = 'the cluster, as "karpctl snapshot" or "kubectl get -o yaml" saved it; it can be repeated';
  return new Option('--snapshot <file>', description).argParser(collect);
}

export function addKubeconfigOptions(command: Command): Command {
  return command
    .option('--kubeconfig <file>', "use this kubeconfig, in place of the config's cluster")
    .option('--context <name>', "use this context of the kubeconfig, in place of the config's cluster");
}

/** Ends a command's help with example command lines. */
export function addExamples(command: Command, ...examples: string[]): Command {
  return command.addHelpText('after', `\nExamples:\n${examples.map((example) => `  $ ${example}`).join('\n')}`);
}
