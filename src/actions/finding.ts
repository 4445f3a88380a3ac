// How an action gets from a path to what the compiler takes.

import { resolve } from 'node:path';
import { collecting } from '../base/diagnostics/collect.js';
import { diagnostic, type Diagnostic } from '../base/diagnostics/diagnostic.js';
import { listed } from '../base/diagnostics/wording.js';
import { displayPath } from '../base/files/read.js';
import { asWritten } from '../base/unknown.js';
import { environmentNames } from '../compiler/config/environment.js';
import { findConfig } from '../compiler/config/find.js';
import { inputKind } from '../compiler/config/input-kind.js';
import type { CompileOptions } from '../compiler/config/options.js';
import { readProject } from '../compiler/config/project.js';
import { codes as hclCodes } from '../formats/hcl/codes.js';
import { clustersOf, type ClusterSources } from '../sources/clusters.js';
import { codes } from '../sources/codes.js';
import { findSources, withoutAssumed, type Found } from '../sources/find.js';
import type { Source, SourceOptions, Unread } from '../sources/form.js';
import { concernsNodes } from '../sources/plain.js';
import { withSlashes } from '../sources/revision.js';
import { misuse } from './codes.js';
import { reportOrFail, type Host } from './host.js';
import type { UnreadReport } from './results.js';

const NEEDS_INPUT = ['hcl-missing-value', 'hcl-unsupported', 'hcl-limit', 'hcl-block'];

/** The sources under a path. Nothing where the path is itself a config, which then is all that counts. */
export async function sourcesUnlessConfig(path: string, options: SourceOptions): Promise<Found | undefined> {
  if (inputKind(path) !== 'config') return findSources(path, options);
  const config = findConfig(path);
  if (config?.syntax !== 'hcl' || /\.hcl$/i.test(config.path) || options.block !== undefined) return undefined;
  const found = await findSources(path, options);
  const isOwn = (each: string): boolean => each === found.root || each === resolve(path);
  return found.sources.some((source) => source.config && isOwn(source.path)) ? undefined : found;
}

export function unreadReport({ file, reason }: Pick<Unread, 'file' | 'reason'>): UnreadReport {
  return { file: withSlashes(displayPath(file)), reason: asWritten(reason) };
}

export function diagnosticsOf({ diagnostics, sources }: Found): Diagnostic[] {
  // An assumed source reads the blocks that its path leaves switched off.
  const switchedOn = new Set(sources.flatMap(({ path, isAssumed }) => (isAssumed ? path : [])));
  const standing = ({ path, isAssumed, diagnostics: own = [] }: Source): readonly Diagnostic[] =>
    isAssumed || !switchedOn.has(path) ? own : own.filter(({ code }) => code !== hclCodes.switchedOff.name);
  return [...diagnostics, ...sources.flatMap(standing)];
}

/** For a command whose result has no place for what was not read. */
export function unreadDiagnostics({ unread }: Found): Diagnostic[] {
  return unread
    .filter(({ onlyIfChanged }) => !onlyIfChanged)
    .flatMap((each) => {
      const { file, reason } = unreadReport(each);
      return each.errors ?? diagnostic(codes.notRead, { message: `${file} was not read. ${reason}` });
    });
}

/** The one cluster that sources are for. */
export function onlyCluster(all: readonly Found[], paths: readonly string[]): ClusterSources {
  const clusters = clustersOf([{ root: resolve(), sources: all.flatMap((found) => withoutAssumed(found).sources) }]);
  const withPools = clusters.filter(({ revisions }) =>
    revisions[0]?.documents.some(({ value }) => value.kind === 'NodePool'),
  );
  const [only = clusters[0], second] = withPools;
  if (!second) return only?.revisions[0] ?? { documents: [] };
  const labels = withPools.map(({ label }) => label ?? '.');
  throw misuse(
    `${listed(paths.map(displayPath), 'and', 3)} holds the pools of several clusters: ${listed(labels, 'and', 8)}.`,
    "Name one cluster's folder or files. Give a chart its values with -f.",
  );
}

/** The options that compile the pools under a path, in whatever form they are, for a command that takes one cluster. */
export async function poolsUnder<T extends CompileOptions>(options: T, host: Host): Promise<T & CompileOptions> {
  const path = options.config;
  const found = path === undefined ? undefined : await sourcesUnlessConfig(path, options);
  if (path === undefined || !found) return options;
  const [config, ...otherConfigs] = found.sources.filter((source) => source.config);
  const cluster = onlyCluster([found], [path]);
  if (config && (otherConfigs.length > 0 || cluster.documents.some(concernsNodes))) {
    const configs = [config, ...otherConfigs].map((source) => displayPath(source.path));
    throw misuse(
      `${displayPath(path)} holds more than one cluster's pools.`,
      `Name one, such as ${listed(configs, 'or', 5)}.`,
    );
  }
  if (config) return { ...options, config: config.path, block: config.config?.block };
  reportOrFail([...diagnosticsOf(withoutAssumed(found)), ...unreadDiagnostics(found)], false, host);
  return { ...options, ...WITHOUT_VALUES, found: cluster };
}

/** Helm's flags have gone to the chart that takes them. */
export const WITHOUT_VALUES = { values: [], set: [], setJson: [], setString: [], setFile: [], setLiteral: [] } as const;

/** The environments that a config declares. None where it cannot be read, which compiling it then reports. */
export async function environmentsOf(options: CompileOptions): Promise<string[]> {
  const { result } = await collecting(async (report) => environmentNames((await readProject(options, report)).root));
  return result ?? [];
}

/** Why a config in HCL that nobody named cannot be read, where that is no mistake in it. */
export function lacksInput(diagnostics: readonly Diagnostic[]): string | undefined {
  const errors = diagnostics.filter(({ severity }) => severity === 'error');
  const [first] = errors;
  if (!first || !errors.every(({ code }) => NEEDS_INPUT.includes(code))) return undefined;
  return [first.message, first.fix].filter(Boolean).join(' ').replaceAll('\n', ' ');
}
