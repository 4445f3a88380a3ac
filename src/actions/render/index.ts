import { join } from 'node:path';
import { KarpctlError } from '../../base/diagnostics/diagnostic.js';
import { listed } from '../../base/diagnostics/wording.js';
import { inReadingOrder } from '../../compiler/check/present.js';
import { analyze, type Compiled } from '../../compiler/compile.js';
import { isPoolFile } from '../../compiler/config/input-kind.js';
import type { CompileOptions } from '../../compiler/config/options.js';
import { fleetManifests, manifestText } from '../../compiler/emit/manifests.js';
import { misuse } from '../codes.js';
import { compileAndReport, eachEnvironment } from '../compiling.js';
import { chosenEnvironments, isEnvironmentSet } from '../environments.js';
import type { Host } from '../host.js';
import type { EnvironmentOptions, ProjectOptions } from '../options.js';

export interface RenderOptions extends ProjectOptions, EnvironmentOptions {
  readonly output?: string;
  /** Returns the text, and writes nothing. */
  readonly stdout?: boolean;
  /** For a Nomad pool file. */
  readonly cluster?: string;
}

export type RenderResult =
  | { readonly kind: 'text'; readonly text: string }
  | { readonly kind: 'folders'; readonly folders: readonly { folder: string; pools: number; classes: number }[] }
  | { readonly kind: 'policy'; readonly folder: string; readonly pools: number };

async function compileEnvironments(options: CompileOptions, host: Host): Promise<Compiled[]> {
  const analyses = [];
  for (const each of await eachEnvironment(options)) analyses.push({ env: each.env, ...(await analyze(each)) });
  const diagnostics = inReadingOrder(analyses.flatMap((each) => each.diagnostics));
  const failed = analyses.filter(({ compilation }) => !compilation).map(({ env }) => env);
  host.report(diagnostics);
  if (failed.length === 0) return analyses.flatMap(({ compilation }) => compilation ?? []);
  host.progress(`Nothing was written, because ${listed(failed, 'and', 10)} did not compile.`);
  throw new KarpctlError([]);
}

async function write(all: readonly Compiled[], options: RenderOptions, host: Host): Promise<RenderResult> {
  const { output } = options;
  const { outputFolder, renderToFolders } = await import('./write.js');
  const flagFor = ({ config }: Compiled): string | undefined =>
    output !== undefined && isEnvironmentSet(options) ? join(output, config.environment ?? '') : output;
  const byFolder = new Map(all.map((each) => [outputFolder(each, flagFor(each)), each]));
  await renderToFolders(byFolder, host);
  const folders = [...byFolder].map(([folder, { fleet }]) => ({
    folder,
    pools: fleet.nodePools.length,
    classes: fleet.nodeClasses.length,
  }));
  return { kind: 'folders', folders };
}

export async function render(options: RenderOptions, host: Host): Promise<RenderResult> {
  const { config } = options;
  if (config !== undefined && isPoolFile(config))
    return (await import('./nomad.js')).renderPools(config, options, host);
  if (options.cluster !== undefined)
    throw misuse('--cluster is only for a Nomad pool file.', 'For a config, use --name.');
  if (isEnvironmentSet(options)) {
    if (!options.stdout) return write(await compileEnvironments(options, host), options, host);
    throw misuse("--stdout prints one cluster's manifests.", 'Name one environment, or leave out --stdout.');
  }
  const compilation = await compileAndReport({ ...options, env: chosenEnvironments(options)[0] }, host);
  if (!options.stdout) return write([compilation], options, host);
  return { kind: 'text', text: manifestText(Object.values(fleetManifests(compilation)).flat()) };
}
