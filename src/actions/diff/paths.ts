// Finds what two paths hold, pairs it up, and accounts for the changed files that no comparison read.

import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { joinImpacts } from '../../analysis/impact/doubts.js';
import type { FleetImpact } from '../../analysis/impact/types.js';
import type { Diagnostic } from '../../base/diagnostics/diagnostic.js';
import { isFolder } from '../../base/files/read.js';
import { inReadingOrder } from '../../compiler/check/present.js';
import { findConfig } from '../../compiler/config/find.js';
import { changedObjects, changedUnread, lostToUnread } from '../../sources/changes.js';
import { clustersOf } from '../../sources/clusters.js';
import { without, withoutAssumed, type Found } from '../../sources/find.js';
import { ignoredIn } from '../../sources/git.js';
import { realPath, withRevision } from '../../sources/revision.js';
import { misuse } from '../codes.js';
import { hasValues } from '../compiling.js';
import { diagnosticsOf, sourcesUnlessConfig, unreadDiagnostics } from '../finding.js';
import { reportOrFail, type Host } from '../host.js';
import type { DiffOptions } from '../options.js';
import { compareCluster, type ClusterComparison } from './cluster.js';
import { compareConfigs, type CompareInputs, type Task } from './configs.js';
import { readInput } from './input.js';
import { outputLayout } from './layout.js';
import { emptySides, notManifests } from './manifests.js';
import { checkPresent, inRevision, renamedSources } from './revision.js';
import {
  apart,
  asUnread,
  besideConfigs,
  elsewhere,
  foldersOf,
  withoutDeletions,
  withUnread,
  type Paths,
} from './unread.js';

export type { CompareInputs };

const USAGE = 'Run `karpctl diff OLD NEW`, or `karpctl diff --against GIT_REF [PATH]`.';

async function sourcesOf(path: string, options: DiffOptions): Promise<Found | undefined> {
  return outputLayout(path) ? undefined : sourcesUnlessConfig(path, { ...options, findsSetters: true });
}

/** Where to look for a class that neither side holds. */
function surroundings(paths: Paths, { revision }: Task): Paths | undefined {
  if (revision) return resolve(paths[1]) === revision.top ? undefined : [revision.relocate(revision.top), revision.top];
  return isFolder(paths[1]) ? undefined : foldersOf(paths);
}

const isError = ({ severity }: Diagnostic): boolean => severity === 'error';

/** Without these, "no changes" would seem to be said of pools that were never seen. */
function unseenNotes(found: Found): Diagnostic[] {
  return unreadDiagnostics(found).map((each) => ({ ...each, severity: 'warning' }));
}

async function compareFound(paths: Paths, [before, after]: readonly [Found, Found], task: Task): Promise<FleetImpact> {
  const { options, host, revision } = task;
  const changed = changedUnread(before, after);
  const clusters = clustersOf([revision ? renamedSources(before, revision) : before, after], existsSync);
  const compared = clusters.map(({ label, revisions: [was = { documents: [] }, is = { documents: [] }] }) => ({
    label,
    ...compareCluster(was, is, options),
  }));
  const hasConfigs = [before, after].some(({ sources }) => sources.some(({ config }) => config));
  const isExplained =
    hasConfigs ||
    clusters.some(({ revisions }) => revisions.some(({ controller }) => controller)) ||
    [before, after].some(({ unread }) => unread.some((each) => !each.onlyIfChanged));
  const isEmpty = (side: 'old' | 'new'): boolean => compared.every((each) => each.isEmpty[side]);
  // The standing mistakes of clusters that the change does not reach are for `validate`.
  const isBystander = ({ impact }: ClusterComparison): boolean =>
    compared.length > 1 && !impact.changed && !options.strict;
  const diagnostics: Diagnostic[] = [
    ...[before, after].flatMap(notManifests),
    ...diagnosticsOf(after),
    ...before.diagnostics,
    ...changed.flatMap(({ errors }) => errors ?? []),
    ...compared.flatMap((each) => (isBystander(each) ? each.diagnostics.filter(isError) : each.diagnostics)),
    ...(changed.length === 0 && isEmpty('new') && !hasConfigs ? unseenNotes(after) : []),
  ];
  reportOrFail(inReadingOrder(diagnostics), options.strict, host);
  if (!isExplained) reportOrFail(emptySides({ old: isEmpty('old'), new: isEmpty('new') }), options.strict, host);

  const configs = await compareConfigs(before, after, task);
  const around = surroundings(paths, task);
  const impacts: [string | undefined, FleetImpact][] = [];
  const absent = [...new Set(compared.flatMap(({ absentClasses }) => [...absentClasses.values()]))];
  const outside = around && absent.length > 0 ? await elsewhere(around, absent, options, task.isIgnored) : [];
  const objects = changedObjects(before, after);
  const inDoubt = objects.filter(({ id }) => id !== undefined && absent.includes(id));
  const further = [
    ...asUnread(inDoubt, 'It holds one of several classes of this name, and karpctl cannot tell which pools use it.'),
    ...outside.filter(({ file }) => !changed.some((each) => each.file === file)),
  ];
  const hasStrayUpgrade = compared.some(({ isStrayUpgrade }) => isStrayUpgrade);
  const stray = asUnread(
    objects.filter(({ id }) => hasStrayUpgrade && id === undefined),
    'It changes the controller in a way that may replace nodes, and karpctl cannot tell which pools that controller runs.',
  );
  const lost = lostToUnread(before, after, changed);
  for (const { label, impact, absentClasses } of compared) {
    const own = absentClasses.size > 0 ? withUnread(impact, further, ({ name }) => absentClasses.has(name)) : impact;
    impacts.push([label, withoutDeletions(own, lost)]);
  }
  return withUnread(joinImpacts([...impacts, ...configs.impacts]), [...changed, ...stray, ...configs.unread]);
}

async function comparePaths(paths: Paths, task: Task): Promise<FleetImpact> {
  const { options, host, revision, compareInputs } = task;
  const isIgnored = revision ? await ignoredIn(revision.top, paths[1]) : undefined;
  const present = await sourcesOf(paths[1], options);
  const after = present && isIgnored ? without(present, isIgnored) : present;
  const readOld = (): Promise<Found | undefined> =>
    sourcesOf(paths[0], revision ? inRevision(options, revision) : options);
  const before = await (revision ? revision.reading(readOld) : readOld());
  if (before && after) {
    const [was, is] = apart(before, after);
    return compareFound(paths, [withoutAssumed(was, [was, is]), withoutAssumed(is, [was, is])], { ...task, isIgnored });
  }
  const impact = await compareInputs(options, host, revision);
  const found = before ?? after;
  if (found)
    return withUnread(
      impact,
      found.unread.flatMap((each) => (each.onlyIfChanged ? [] : { ...each, wasUnread: found === before })),
    );
  const areConfigs = paths.every((path) => existsSync(path) && findConfig(path));
  return areConfigs ? withUnread(impact, await besideConfigs(paths, options, isIgnored)) : impact;
}

export async function diffPaths(options: DiffOptions, host: Host, compareInputs: CompareInputs): Promise<FleetImpact> {
  const { old, against } = options;
  const path = options.new ?? options.config;
  if (against === undefined) {
    if (old === undefined || path === undefined) throw misuse('diff needs two sides to compare.', USAGE);
    if (old === '-' && path === '-') throw misuse('Only one side can come from standard input.', USAGE);
    return comparePaths([old, path], { options, host, compareInputs });
  }
  if (old !== undefined || path === '-')
    throw misuse('With --against, diff takes one path in the repository, or none.', USAGE);
  const real = realPath(path ?? '.');
  if (!existsSync(real)) await readInput({ ...options, config: path });
  return withRevision(against, real, async (revision) => {
    // Values files alone are a config too.
    if (path === undefined && !findConfig() && hasValues(options)) return compareInputs(options, host, revision);
    checkPresent(real, revision);
    return comparePaths([revision.relocate(real), real], { options, host, compareInputs, revision });
  });
}
