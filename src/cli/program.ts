import { Command } from 'commander';
import { printableLines } from '../base/diagnostics/printable.js';
import { packageVersion } from '../base/package-files.js';
import type { Io } from './io.js';

/** A file of `commands/`: it adds its arguments, flags, examples and action to the command that it is given. */
interface CommandModule {
  readonly define: (command: Command, io: Io) => void;
}

const COMMANDS: readonly [name: string, summary: string, load: () => Promise<CommandModule>][] = [
  ['init', 'Write a commented config to start from', () => import('./commands/init.js')],
  ['values', 'Print the merged values of a release', () => import('./commands/values.js')],
  ['explain', 'Show every layer that touched a value, and the winner', () => import('./commands/explain.js')],
  ['render', 'Write the Helm chart, manifests and Terraform', () => import('./commands/render.js')],
  ['validate', 'Check a config or manifests, offline', () => import('./commands/validate.js')],
  ['instances', 'List the instance types that a pool can launch', () => import('./commands/instances.js')],
  ['ami', "List each class's AMI beside the newest, or pin it", () => import('./commands/ami.js')],
  ['diff', 'Say what a change does to nodes, offline', () => import('./commands/diff.js')],
  ['simulate', 'Estimate the nodes that workloads would get', () => import('./commands/simulate.js')],
  ['plan', 'Show the changes to AWS, and their effect on live nodes', () => import('./commands/plan.js')],
  ['apply', 'Plan, ask, and apply', () => import('./commands/apply.js')],
  ['destroy', 'Remove everything, in the safe order', () => import('./commands/destroy.js')],
  ['status', 'Show the live pools, their nodes and hand edits', () => import('./commands/status.js')],
  ['why', 'Say why a pod is pending, or why a node drifted or stays', () => import('./commands/why.js')],
  ['snapshot', "Save a cluster's state, for rehearsals without it", () => import('./commands/snapshot.js')],
  ['import', 'Write a config from manifests or a cluster', () => import('./commands/import.js')],
  ['image', "Build or push the provisioner's image", () => import('./commands/image.js')],
  ['provisioner', 'Run the in-cluster controller', () => import('./commands/provisioner.js')],
  ['pool', 'Manage the EC2 instances of Nomad pools', () => import('./commands/pool.js')],
  ['catalog', 'Refresh the table of instance types from your account', () => import('./commands/catalog.js')],
  ['schema', 'Print a JSON Schema for editors', () => import('./commands/schema.js')],
  ['completion', 'Print a shell completion script', () => import('./commands/completion.js')],
];

/** The command tree. Only the commands that are wanted get their code, which keeps start-up short. */
export async function createProgram(io: Io, isWanted: (name: string) => boolean): Promise<Command> {
  const program = new Command('karpctl')
    .description(
      'Compile one config into everything Karpenter needs on EKS, and learn what a change does to your nodes.',
    )
    .version(packageVersion())
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({ writeOut: io.out.write, writeErr: (text) => io.err.write(printableLines(text)) })
    .showHelpAfterError('Add --help for usage.');
  for (const [name, summary, load] of COMMANDS) {
    const command = program.command(name).description(summary);
    if (isWanted(name)) (await load()).define(command, io);
  }
  return program;
}
