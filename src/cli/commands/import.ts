import { lstatSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import { codes } from '../../actions/codes.js';
import { failure, KarpctlError, reportTo, type Diagnostic, type Report } from '../../base/diagnostics/diagnostic.js';
import type { Locate } from '../../base/diagnostics/origin.js';
import { tally } from '../../base/diagnostics/text.js';
import { count, listed } from '../../base/diagnostics/wording.js';
import { displayPath, isFolder } from '../../base/files/read.js';
import { cannotWrite, writeFiles } from '../../base/files/write.js';
import { checkShape } from '../../base/shape.js';
import { CONFIG_NAMES, defaultOutputFolder } from '../../compiler/config/find.js';
import { settingsSchema } from '../../compiler/config/schema.js';
import { codes as emitCodes } from '../../compiler/emit/codes.js';
import { codes as importCodes } from '../../compiler/importer/codes.js';
import { importConfig, type Imported } from '../../compiler/importer/index.js';
import { readManifests } from '../../sources/manifests.js';
import { printDiagnostics } from '../compiling.js';
import type { Io } from '../io.js';
import { addExamples } from '../options.js';

interface Flags {
  readonly output: string;
  readonly cluster?: boolean;
  readonly kubeconfig?: string;
  readonly context?: string;
  readonly name?: string;
  readonly region?: string;
  readonly karpenterVersion?: string;
  readonly force?: boolean;
}

function checkUsage(sources: readonly string[], { cluster, kubeconfig, context, name, region }: Flags): void {
  const refuse = (message: string, fix: string): KarpctlError => failure(codes.usage, { message, fix });
  if (!cluster && (kubeconfig !== undefined || context !== undefined))
    throw refuse('--kubeconfig and --context are only for --cluster.', 'Add --cluster, or leave them out.');
  if (!cluster && sources.length === 0)
    throw refuse(
      'There is no source to import.',
      'Name manifest files or folders, or - for standard input, or pass --cluster.',
    );
  if (cluster && sources.length > 0) {
    throw refuse(
      `--cluster reads the kubeconfig's current cluster, and cannot go with the source "${sources[0]}".`,
      'Choose a cluster with --context, name it with --name, or leave out --cluster to import files.',
    );
  }
  const problems: Diagnostic[] = [];
  const locate: Locate = ([key]) => ({ origin: { kind: 'flag', flag: `--${key}` } });
  const value = { name: name ?? null, region: region ?? null };
  if (!checkShape({ value, locate }, settingsSchema, reportTo(problems))) throw new KarpctlError(problems);
}

/** A link counts as a file, even where it leads nowhere. */
function entryAt(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch (error) {
    throw cannotWrite(path, error);
  }
}

/** The path to write. A config of another name would make the folder ambiguous, so `--force` does not cover it. */
function freePath({ output, force }: Flags): string {
  const path = join(output, CONFIG_NAMES[0]);
  for (const each of CONFIG_NAMES.map((name) => join(output, name))) {
    const entry = entryAt(each);
    const isReplaceable = each === path && !entry?.isDirectory();
    if (!entry || (isReplaceable && force)) continue;
    throw failure(emitCodes.foreignFile, {
      message: `${displayPath(each)} already exists.`,
      fix: `Choose another folder with -o, or ${isReplaceable ? 'pass --force to replace it' : 'remove it first'}.`,
    });
  }
  return path;
}

function reportEarlierOutput({ output }: Flags, report: Report): void {
  const earlier = defaultOutputFolder({ folder: output, environment: undefined });
  if (!isFolder(earlier)) return;
  report(importCodes.ownOutput, {
    message: `${displayPath(earlier)} is from an earlier config. If its state holds the controller, the CRDs or a role, the imported config would delete them.`,
    fix: 'Copy the "terraform" settings of the earlier config, and read the plan before you apply it.',
  });
}

function summary({ compilation: { declared, diagnostics, config } }: Imported, path: string): string {
  const amounts = [
    count(declared.nodePools.length, 'pool'),
    count(declared.nodeClasses.length, 'class', 'classes'),
    ...(declared.extras.length > 0 ? [count(declared.extras.length, 'other object')] : []),
  ];
  const warnings = tally(diagnostics.filter(({ severity }) => severity === 'warning'));
  return (
    `Imported ${listed(amounts)} of the cluster ${config.name} into ${displayPath(path)}.\n` +
    (warnings && `"karpctl validate" has ${warnings} about them.\n`) +
    'Next, in that folder: "karpctl plan", then "karpctl apply --adopt".\n'
  );
}

async function runImport(sources: readonly string[], flags: Flags, io: Io): Promise<void> {
  checkUsage(sources, flags);
  freePath(flags);
  const diagnostics: Diagnostic[] = [];
  const report = reportTo(diagnostics);
  reportEarlierOutput(flags, report);
  const { documents, connection } = flags.cluster
    ? await (await import('../import/cluster.js')).readCluster(flags, report)
    : { documents: readManifests(sources, report), connection: undefined };
  const { name, region, karpenterVersion } = flags;
  const imported = await importConfig(documents, {
    stated: { name, region, karpenterVersion },
    connection,
    diagnostics,
  });
  printDiagnostics(imported.diagnostics, io);
  // Reading a cluster or a pipe takes time, in which a config may have appeared.
  const path = freePath(flags);
  writeFiles(new Map([[path, imported.text]]));
  io.out.write(summary(imported, path));
}

export function define(command: Command, io: Io): void {
  command
    .argument('[source...]', 'manifest files, folders of them, or - for standard input')
    .option('-o, --output <dir>', 'the folder to write karpctl.yaml into', '.')
    .option('--cluster', 'read the pools and classes of a running cluster')
    .option('--kubeconfig <file>', 'with --cluster: the kubeconfig to use')
    .option('--context <name>', "with --cluster: the kubeconfig's context")
    .option('--name <cluster>', 'the EKS cluster, where the sources do not name it')
    .option('--region <region>', "the cluster's AWS region")
    .option('--karpenter-version <version>', 'the Karpenter version that runs')
    .option('--force', 'replace an existing karpctl.yaml')
    .action((sources: string[], flags: Flags) => runImport(sources, flags, io));
  addExamples(
    command,
    'karpctl import manifests/ -o karpenter',
    'karpctl import --cluster --context prod -o karpenter',
    'kubectl get nodepools,ec2nodeclasses -o yaml | karpctl import - --name prod -o karpenter',
  );
}
