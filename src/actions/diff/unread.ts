// The changed files that a comparison did not read, and what they make of its result.

import { basename, dirname, resolve } from 'node:path';
import { doubt, withDoubts } from '../../analysis/impact/doubts.js';
import type { FleetImpact, PoolImpact } from '../../analysis/impact/types.js';
import { listed } from '../../base/diagnostics/wording.js';
import { isFolder } from '../../base/files/read.js';
import { findConfig } from '../../compiler/config/find.js';
import { changedObjects, changedUnread, type ChangedObject, type ChangedUnread } from '../../sources/changes.js';
import { namedBy } from '../../sources/configs.js';
import { findSources, without, type Found } from '../../sources/find.js';
import type { SourceOptions } from '../../sources/form.js';
import { glance, isWithin } from '../../sources/tree.js';
import { unreadReport, WITHOUT_VALUES } from '../finding.js';

/** An old and a new path. */
export type Paths = readonly [before: string, after: string];

/** Nothing says which cluster such a file is for, so it casts doubt on every pool that `concerns` passes. */
export function withUnread(
  impact: FleetImpact,
  changed: readonly ChangedUnread[],
  concerns: (pool: PoolImpact) => boolean = () => true,
): FleetImpact {
  const unread = changed.map(unreadReport);
  if (unread.length === 0) return impact;
  const files = listed(
    unread.map(({ file }) => file),
    'and',
    3,
  );
  const reason = `${files} changed and ${unread.length > 1 ? 'were' : 'was'} not read, so this pool or its class may have changed too.`;
  const mayHaveExisted = changed.some(({ wasUnread }) => wasUnread);
  const doubted = withDoubts(impact, (pool) =>
    concerns(pool) && (pool.impact !== 'created' || mayHaveExisted) ? [doubt(`NodePool/${pool.name}`, reason)] : [],
  );
  const all = [...unread, ...(impact.unread ?? [])];
  return { ...doubted, changed: true, unread: [...new Map(all.map((each) => [each.file, each])).values()] };
}

/** A pool that the new side could not read is not known to be gone. `withUnread` then gives the reason. */
export function withoutDeletions(impact: FleetImpact, lost: ReadonlySet<string | undefined>): FleetImpact {
  const pools = impact.pools.map((pool): PoolImpact => {
    const isLost = pool.impact === 'deleted' && lost.has(`NodePool/${pool.name}`);
    const nodes = pool.nodes && { nodes: { ...pool.nodes, affected: 0 } };
    const claims = pool.claims && { claims: { affected: [], uncertain: pool.claims.affected } };
    return isLost ? { ...pool, ...nodes, ...claims, impact: 'unknown', causes: [], advice: undefined } : pool;
  });
  return { ...impact, pools };
}

/** Where one side's folder lies in the other's, it is no part of that one. */
export function apart(before: Found, after: Found): [Found, Found] {
  const outside = (own: Found, { root }: Found): Found =>
    own.file === undefined && own.root !== root && isWithin(own.root, root)
      ? without(own, (path) => isWithin(root, path))
      : own;
  return [outside(before, after), outside(after, before)];
}

async function findBoth([before, after]: Paths, options: SourceOptions): Promise<[Found, Found]> {
  const plain = { ...options, ...WITHOUT_VALUES, block: undefined };
  return apart(await findSources(before, plain), await findSources(after, plain));
}

function folderOf(path: string): string {
  return resolve(isFolder(path) ? path : dirname(path));
}

/** The folders of two paths, where those look like two revisions of one thing. */
export function foldersOf([before, after]: Paths): Paths | undefined {
  const isAlike = isFolder(before) ? isFolder(after) : basename(before) === basename(after);
  return isAlike && folderOf(before) !== folderOf(after) ? [folderOf(before), folderOf(after)] : undefined;
}

export function asUnread(objects: readonly ChangedObject[], reason: string): ChangedUnread[] {
  return [...new Set(objects.map(({ file }) => file))].map((file) => ({ file, reason, wasUnread: false }));
}

/** What changed beside a config that does not name it. A config in a folder below is another cluster's. */
export async function besideConfigs(
  paths: Paths,
  options: SourceOptions,
  isIgnored?: (path: string) => boolean,
): Promise<ChangedUnread[]> {
  const folders = foldersOf(paths);
  if (!folders) return [];
  const unnamed = (found: Found, path: string): Found => {
    const isNamed = namedBy(resolve(findConfig(path)?.path ?? path));
    const below = found.sources.filter(
      (source) => source.config && source.path !== found.root && isFolder(source.path),
    );
    const isElsewhere = (file: string): boolean =>
      below.some((source) => isWithin(source.path, file)) ||
      (!isFolder(path) && dirname(file) !== found.root && file !== found.root);
    return without(found, (file) => isNamed(file) || isElsewhere(file) || (isIgnored?.(file) ?? false));
  };
  const [wholeBefore, wholeAfter] = await findBoth(folders, { ...options, isShallow: !isFolder(paths[1]) });
  const before = unnamed(wholeBefore, paths[0]);
  const after = unnamed(wholeAfter, paths[1]);
  const reason =
    'It holds Karpenter objects that are no part of the config. Compare it by itself, with "karpctl diff".';
  return [
    ...asUnread(changedObjects(before, after), reason),
    ...changedUnread(before, after).filter(
      ({ file, onlyIfChanged }) => !onlyIfChanged || /\.(tf|tofu)(\.json)?$/.test(file),
    ),
  ];
}

/** What changed around the compared paths, and may be one of the classes that neither side holds. */
export async function elsewhere(
  folders: Paths,
  classes: readonly string[],
  options: SourceOptions,
  isIgnored: (path: string) => boolean = () => false,
): Promise<ChangedUnread[]> {
  const [before, present] = await findBoth(folders, options);
  const after = without(present, isIgnored);
  const holders = changedObjects(before, after).filter(({ id }) => id !== undefined && classes.includes(id));
  const mayHoldClass = ({ file, inputs = [] }: ChangedUnread): boolean =>
    [file, ...inputs].some((each) => /node_?class/i.test(glance(each) ?? 'NodeClass'));
  const reason = 'It holds a class that the pools use, outside of what was compared. Name a folder that holds both.';
  return [...asUnread(holders, reason), ...changedUnread(before, after).filter(mayHoldClass)];
}
