import { InvalidArgumentError, Option, type Command } from 'commander';
import { PROVISIONER_DEFAULTS } from '../../compiler/config/provisioner-settings.js';
import { DEFAULT_NAMESPACE } from '../../compiler/config/terraform-settings.js';
import type { ProvisionerOptions } from '../../provisioner/context.js';
import { hostOf, type Io } from '../io.js';
import { addExamples } from '../options.js';

interface Flags extends Pick<ProvisionerOptions, 'cluster' | 'region' | 'namespace' | 'listen'> {
  readonly heal?: boolean;
  readonly allowNodeReplacement?: boolean;
  readonly resync: number;
  readonly grace: number;
  readonly tag?: Record<string, string>;
}

function seconds(least: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= 86_400) return Number(text);
    throw new InvalidArgumentError(`Give whole seconds, from ${least} to 86400.`);
  };
}

function name(text: string): string {
  if (/^[\w-]+$/.test(text)) return text;
  throw new InvalidArgumentError('Give a name of letters, digits, hyphens and underscores.');
}

function address(text: string): ProvisionerOptions['listen'] {
  const [, ipv6, host, port] = /^(?:\[(.+)\]|([^:]*)):(\d+)$/.exec(text) ?? [];
  if (port !== undefined && Number(port) <= 65_535) return { host: ipv6 ?? (host || undefined), port: Number(port) };
  throw new InvalidArgumentError('Give HOST:PORT, or :PORT for every address.');
}

function tag(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const split = text.indexOf('=');
  if (split < 1) throw new InvalidArgumentError('Give KEY=VALUE.');
  return { ...earlier, [text.slice(0, split)]: text.slice(split + 1) };
}

async function runUntilSignal(flags: Flags, io: Io): Promise<void> {
  const { resync, grace, tag: tags = {}, heal = false, allowNodeReplacement = false, ...rest } = flags;
  const options = { ...rest, heal, allowNodeReplacement, tags, resyncSeconds: resync, graceSeconds: grace };
  const stopping = new AbortController();
  const stop = (): void => stopping.abort();
  process.once('SIGTERM', stop).once('SIGINT', stop);
  try {
    const { provisioner } = await import('../../actions/provisioner.js');
    await provisioner({ ...options, signal: stopping.signal }, hostOf(io));
  } finally {
    process.off('SIGTERM', stop).off('SIGINT', stop);
  }
}

/** The flags and action of `provisioner run`. The image's program is this command alone. */
export function defineRun(command: Command, io: Io): Command {
  return command
    .description('Manage placement groups and report hand edits, until SIGTERM')
    .requiredOption('--cluster <name>', 'the EKS cluster; only groups tagged for it are touched', name)
    .option('--region <region>', 'the AWS region (default: AWS_REGION)')
    .option('--namespace <name>', "the namespace of the provisioner's chart", name, DEFAULT_NAMESPACE)
    .option('--heal', 'revert hand edits to pools and classes')
    .option('--allow-node-replacement', 'let --heal make edits that can replace nodes')
    .option(
      '--resync <seconds>',
      'the time between passes when nothing changes',
      seconds(1),
      PROVISIONER_DEFAULTS.resyncSeconds,
    )
    .option(
      '--grace <seconds>',
      'how long a group must be unwanted before it is deleted',
      seconds(0),
      PROVISIONER_DEFAULTS.graceSeconds,
    )
    .option('--tag <key=value>', 'another tag for the groups that it creates (repeatable)', tag)
    .addOption(
      new Option('--listen <host:port>', 'where to serve /healthz, /readyz and /metrics')
        .argParser(address)
        .default(address('127.0.0.1:8080'), '127.0.0.1:8080'),
    )
    .action((flags: Flags) => runUntilSignal(flags, io));
}

export function define(command: Command, io: Io): void {
  const examples = [
    'karpctl provisioner run --cluster demo',
    'karpctl provisioner run --cluster demo --heal --resync 60',
  ];
  addExamples(defineRun(command.command('run'), io), ...examples);
  addExamples(command, ...examples);
}
