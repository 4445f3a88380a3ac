import { lstatSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import { failure, reportTo, type Diagnostic, type Report } from '../../base/diagnostics/diagnostic.js';
import { displayPath, isFolder } from '../../base/files/read.js';
import { cannotWrite, writeFiles } from '../../base/files/write.js';
import { CONFIG_NAMES, defaultOutputFolder } from '../../compiler/config/find.js';
import { codes as emitCodes } from '../../compiler/emit/codes.js';
import { codes as importCodes } from '../../compiler/importer/codes.js';
import { importConfig as convert } from '../../compiler/importer/index.js';
import { objectId } from '../../karpenter/types.js';
import { misuse } from '../codes.js';
import { checkClusterFlags } from '../compiling.js';
import type { Host } from '../host.js';
import type { ImportConfigOptions } from '../options.js';
import type { ImportReport } from '../results.js';
import { readSources } from './sources.js';

function checkUsage({ sources = [], cluster, kubeconfig, context, name, region }: ImportConfigOptions): void {
  if (!cluster && (kubeconfig !== undefined || context !== undefined))
    throw misuse('--kubeconfig and --context are only for --cluster.', 'Add --cluster, or leave them out.');
  if (!cluster && sources.length === 0)
    throw misuse(
      'There is no source to import.',
      'Name manifest files or folders, or - for standard input, or pass --cluster.',
    );
  if (cluster && sources.length > 0) {
    throw misuse(
      `--cluster reads the kubeconfig's current cluster, and cannot go with the source "${sources[0]}".`,
      'Choose a cluster with --context, name it with --name, or leave out --cluster to import files.',
    );
  }
  checkClusterFlags({ name: name ?? null, region: region ?? null });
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
function freePath({ output = '.', force }: ImportConfigOptions): string {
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

function reportEarlierOutput({ output = '.' }: ImportConfigOptions, report: Report): void {
  const earlier = defaultOutputFolder({ folder: output, environment: undefined });
  if (!isFolder(earlier)) return;
  report(importCodes.ownOutput, {
    message: `${displayPath(earlier)} is from an earlier config. If its state holds the controller, the CRDs or a role, the imported config would delete them.`,
    fix: 'Copy the "terraform" settings of the earlier config, and read the plan before you apply it.',
  });
}

export async function importConfig(options: ImportConfigOptions, host: Host): Promise<ImportReport> {
  checkUsage(options);
  freePath(options);
  const diagnostics: Diagnostic[] = [];
  const report = reportTo(diagnostics);
  reportEarlierOutput(options, report);
  const { name, region, kubeconfig, context } = options;
  const { documents, connection, version } = options.cluster
    ? { ...(await (await import('./cluster.js')).readCluster({ kubeconfig, context }, report)), version: undefined }
    : { ...(await readSources(options, report)), connection: undefined };
  const karpenterVersion = options.karpenterVersion ?? version;
  const imported = await convert(documents, { stated: { name, region, karpenterVersion }, connection, diagnostics });
  host.report(imported.diagnostics);
  // Reading a cluster or a pipe takes time, in which a config may have appeared.
  const path = freePath(options);
  writeFiles(new Map([[path, imported.text]]));
  const { compilation } = imported;
  const { nodePools, nodeClasses, extras } = compilation.declared;
  return {
    file: displayPath(path),
    cluster: compilation.config.name ?? null,
    pools: nodePools.map(({ value }) => value.metadata.name),
    nodeClasses: nodeClasses.map(({ value }) => value.metadata.name),
    others: extras.map(({ value }) => objectId(value)),
    warnings: compilation.diagnostics.filter(({ severity }) => severity === 'warning').length,
  };
}
