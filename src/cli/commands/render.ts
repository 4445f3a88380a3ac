import { join } from 'node:path';
import { Option, type Command } from 'commander';
import { codes } from '../../actions/codes.js';
import { failure, KarpctlError } from '../../base/diagnostics/diagnostic.js';
import { count, listed } from '../../base/diagnostics/wording.js';
import { displayPath } from '../../base/files/read.js';
import { inReadingOrder } from '../../compiler/check/present.js';
import { analyze, type Compiled, type CompileOptions } from '../../compiler/compile.js';
import { isPoolFile } from '../../compiler/config/input-kind.js';
import { fleetManifests, manifestText } from '../../compiler/emit/manifests.js';
import {
  addCompileOptions,
  compileAndReport,
  compileOptions,
  eachEnvironment,
  printDiagnostics,
  type CompileFlags,
} from '../compiling.js';
import type { Io } from '../io.js';
import { addExamples } from '../options.js';

interface Flags extends CompileFlags {
  readonly output?: string;
  readonly stdout?: boolean;
  readonly allEnvs?: boolean;
  readonly cluster?: string;
}

async function compileEnvironments(options: CompileOptions, io: Io): Promise<Compiled[]> {
  const analyses = [];
  for (const each of await eachEnvironment(options)) analyses.push({ env: each.env, ...(await analyze(each)) });
  const diagnostics = inReadingOrder(analyses.flatMap((each) => each.diagnostics));
  const failed = analyses.filter(({ compilation }) => !compilation).map(({ env }) => env);
  printDiagnostics(diagnostics, io);
  if (failed.length === 0) return analyses.flatMap(({ compilation }) => compilation ?? []);
  io.err.write(`Nothing was written, because ${listed(failed, 'and', 10)} did not compile.\n`);
  throw new KarpctlError([]);
}

async function write(compilations: readonly Compiled[], { output, allEnvs }: Flags, io: Io): Promise<void> {
  const { outputFolder, renderToFolders } = await import('../rendering.js');
  const folderOf = (compilation: Compiled): string =>
    outputFolder(
      compilation,
      output !== undefined && allEnvs ? join(output, compilation.config.environment ?? '') : output,
    );
  const byFolder = new Map(compilations.map((compilation) => [folderOf(compilation), compilation]));
  await renderToFolders(byFolder, io);
  for (const [folder, { fleet }] of byFolder) {
    const objects = `${count(fleet.nodePools.length, 'pool')} and ${count(fleet.nodeClasses.length, 'class', 'classes')}`;
    io.out.write(`Rendered ${objects} into ${displayPath(folder) || '.'}\n`);
  }
}

async function render(config: string | undefined, flags: Flags, io: Io): Promise<void> {
  if (config !== undefined && isPoolFile(config)) {
    return (await import('../nomad/render.js')).renderPools(config, flags, io);
  }
  if (flags.cluster !== undefined) {
    throw failure(codes.usage, {
      message: '--cluster is only for a Nomad pool file.',
      fix: 'For a config, use --name.',
    });
  }
  const options = compileOptions(config, flags);
  if (flags.allEnvs) return write(await compileEnvironments(options, io), flags, io);
  const compilation = await compileAndReport(options, io);
  if (!flags.stdout) return write([compilation], flags, io);
  io.out.write(manifestText(Object.values(fleetManifests(compilation)).flat()));
}

export function define(command: Command, io: Io): void {
  command
    .argument('[config]', "a config's file or folder, or a Nomad pool file (default: this folder's)")
    .option('-o, --output <dir>', 'the output folder (default: karpctl.out beside the config)')
    .addOption(new Option('--stdout', 'print the manifests, and write nothing').conflicts(['output', 'allEnvs']))
    .addOption(new Option('--all-envs', 'render every environment, into a folder each').conflicts('env'))
    .option('--cluster <name>', "for a Nomad pool file: the cluster that its host's IAM policy is for")
    .action((config: string | undefined, flags: Flags) => render(config, flags, io));
  addExamples(
    addCompileOptions(command),
    'karpctl render',
    'karpctl render --env prod --set nodePools.default.limits.cpu=500 --stdout',
    'karpctl render --all-envs -o build',
    'karpctl render nomad-pools.yaml --cluster scaler',
  );
}
