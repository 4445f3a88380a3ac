import { Command } from 'commander';
import { packageVersion } from '../package-files.js';
import type { Io } from './io.js';

/** A file of `commands/`: it adds its arguments, flags, examples and action to the command that it is given. */
interface CommandModule {
  readonly define: (command: Command, io: Io) => void;
}

const COMMANDS: Record<string, string> = {
  init: 'Write a commented config to start from',
  values: 'Print the merged values of a release',
  explain: 'Show every layer that touched a value, and the winner',
  render: 'Write the Helm chart, manifests and Terraform',
  validate: 'Check a config or manifests, offline',
  instances: 'List the instance types that a pool can launch',
  diff: 'Say what a change does to nodes, offline',
  simulate: 'Estimate the nodes that workloads would get',
  plan: 'Show the changes to AWS, and their effect on live nodes',
  apply: 'Plan, ask, and apply',
  destroy: 'Remove everything, in the safe order',
  status: 'Show the live pools, their nodes and hand edits',
  import: 'Write a config from manifests or a cluster',
  image: "Build or push the provisioner's image",
  provisioner: 'Run the in-cluster controller',
  pool: 'Manage the EC2 instances of Nomad pools',
  catalog: 'Refresh the table of instance types from your account',
  schema: 'Print a JSON Schema for editors',
  completion: 'Print a shell completion script',
};

/** The command tree. Only the commands that `load` picks get their code, which keeps start-up short. */
export async function createProgram(io: Io, load: (name: string) => boolean): Promise<Command> {
  const program = new Command('karpctl')
    .description(
      'Compile one config into everything Karpenter needs on EKS, and learn what a change does to your nodes.',
    )
    .version(packageVersion())
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({ writeOut: io.out.write, writeErr: io.err.write })
    .showHelpAfterError('Add --help for usage.');
  for (const [name, summary] of Object.entries(COMMANDS)) {
    const command = program.command(name).description(summary);
    if (load(name)) ((await import(`./commands/${name}.ts`)) as CommandModule).define(command, io);
  }
  return program;
}
