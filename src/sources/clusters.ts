// Which sources are for one cluster. No repository says so, but a cluster has only one object of a name, one
// controller, and one name of its own. Sources are joined folder by folder, upwards, for as long as that holds.

import { relative, sep } from 'node:path';
import type { Located } from '../base/diagnostics/origin.js';
import { equal, getPath, type ValueMap } from '../base/tree.js';
import { holdsUnknown } from '../base/unknown.js';
import type { ControllerRelease, Source } from './form.js';
import { concernsNodes, identityOf } from './plain.js';

/** One cluster's share of the sources of one revision. */
export interface ClusterSources {
  readonly documents: readonly Located<ValueMap>[];
  readonly controller?: ControllerRelease | undefined;
  /** The repository leaves it switched off. */
  readonly isAssumed?: boolean | undefined;
}

export interface Cluster {
  /** Its folder or file from the root, with the variant. Absent where there is only one cluster. */
  readonly label: string | undefined;
  /** In the order of the revisions that were given. */
  readonly revisions: readonly ClusterSources[];
}

export interface SourcesUnder {
  readonly root: string;
  readonly sources: readonly Source[];
}

interface Group {
  readonly steps: readonly string[];
  readonly variant?: string | undefined;
  /** It joins no other. */
  readonly isApart: boolean;
  /** Its sources in each revision. */
  readonly members: readonly (readonly Source[])[];
}

const CONTROLLER = 'the controller';

const claimsBySources = new WeakMap<readonly Source[], Set<string>>();

/** What a cluster has only one of. */
function claimsOf(sources: readonly Source[]): Set<string> {
  const known = claimsBySources.get(sources);
  if (known) return known;
  const claims = new Set(sources.flatMap(({ documents }) => documents.flatMap((each) => identityOf(each) ?? [])));
  if (sources.some(({ controller }) => controller)) claims.add(CONTROLLER);
  claimsBySources.set(sources, claims);
  return claims;
}

/** The clusters that classes find their security groups by. */
function discoveredBy(sources: readonly Source[]): Set<string> {
  const path = ['spec', 'securityGroupSelectorTerms', 0, 'tags', 'karpenter.sh/discovery'];
  const names = sources.flatMap(({ documents }) => documents.map(({ value }) => getPath(value, path)));
  return new Set(names.filter((name) => typeof name === 'string').filter((name) => !holdsUnknown(name)));
}

function clash(parts: readonly (readonly Source[])[]): boolean {
  const claims = parts.flatMap((sources) => [...claimsOf(sources)]);
  if (new Set(claims).size < claims.length) return true;
  const names = parts.filter((sources) => discoveredBy(sources).size > 0);
  const all = discoveredBy(names.flat()).size;
  return names.length > 1 && names.every((sources) => discoveredBy(sources).size < all);
}

function joined(groups: readonly Group[], steps: readonly string[]): Group {
  const members = (groups[0]?.members ?? []).map((_, at) => groups.flatMap(({ members }) => members[at] ?? []));
  return { steps, isApart: false, members };
}

function clashes(groups: readonly Group[]): boolean {
  return groups[0]?.members.some((_, at) => clash(groups.map(({ members }) => members[at] ?? []))) ?? false;
}

/** Joins the groups at and below the folder `steps`. */
function join(groups: readonly Group[], steps: readonly string[]): Group[] {
  const byNextStep = new Map<string | undefined, Group[]>();
  for (const group of groups) {
    const step = group.steps[steps.length];
    byNextStep.set(step, [...(byNextStep.get(step) ?? []), group]);
  }
  const below = [...byNextStep].flatMap(([step, some]) => (step === undefined ? some : join(some, [...steps, step])));
  const free = below.filter(({ isApart }) => !isApart);
  if (free.length < 2 || clashes(free)) return below;
  return [joined(free, steps), ...below.filter(({ isApart }) => isApart)];
}

/**
 * A source that the last revision no longer installs takes its objects with it, even where another now lists them.
 * Terraform destroys them, and so does a pruning Flux or Argo CD.
 */
function isDropped(
  { steps, members }: Omit<Group, 'isApart'>,
  last: SourcesUnder,
  exists: (path: string) => boolean,
): boolean {
  const path = [last.root, ...steps].join(sep);
  if (members.at(-1)?.length || members.flat().every(({ isPlain }) => isPlain)) return false;
  return exists(path) && !last.sources.some(({ includes }) => includes?.includes(path));
}

function groupsOf(revisions: readonly SourcesUnder[], exists: (path: string) => boolean): Group[] {
  const byKey = new Map<string, { steps: string[]; variant: string | undefined; members: Source[][] }>();
  for (const [at, { root, sources }] of revisions.entries()) {
    for (const source of sources.filter(({ config }) => !config)) {
      const { path, variant } = source;
      const steps = relative(root, path).split(sep).filter(Boolean);
      const key = JSON.stringify([steps, variant]);
      const group = byKey.get(key) ?? { steps, variant, members: revisions.map(() => []) };
      group.members[at]?.push(source);
      byKey.set(key, group);
    }
  }
  const last = revisions.at(-1);
  return [...byKey.values()].map((group) => ({
    ...group,
    isApart: group.variant !== undefined || (last !== undefined && isDropped(group, last, exists)),
  }));
}

/** The one of several that shares the most of its path with a group, if only one does. */
function nearest<T extends Group>({ steps }: Group, others: readonly T[]): T | undefined {
  const shared = others.map((other) => {
    const differs = steps.findIndex((step, at) => step !== other.steps[at]);
    return differs < 0 ? steps.length : differs;
  });
  const most = Math.max(...shared);
  return shared.indexOf(most) === shared.lastIndexOf(most) ? others[shared.indexOf(most)] : undefined;
}

/** A class or a controller that several clusters share stands in a group with no pool, or in a file beside theirs. */
function shareOf(group: Group, groups: readonly Group[], at: number): ClusterSources {
  const sourcesOf = (each: Group | undefined): readonly Source[] => each?.members[at] ?? [];
  const documentsOf = (each: Group | undefined): Located<ValueMap>[] =>
    sourcesOf(each).flatMap(({ documents }) => documents);
  const own = documentsOf(group);
  const claims = claimsOf(sourcesOf(group));
  const hasPools = (other: Group): boolean => documentsOf(other).some(({ value }) => value.kind === 'NodePool');
  const isBeside = (other: Group): boolean =>
    other.members.flat().every(({ isPlain }) => isPlain) &&
    equal(other.steps.slice(0, -1), group.steps.slice(0, -1)) &&
    /\.\w+$/.test(other.steps.at(-1) ?? '');
  const lender = (claim: string): Group | undefined => {
    const lenders = claims.has(claim) ? [] : groups.filter((other) => claimsOf(sourcesOf(other)).has(claim));
    return nearest(
      group,
      lenders.filter((other) => isBeside(other) || !hasPools(other)),
    );
  };
  const references = own.map(({ value }) => getPath(value, ['spec', 'template', 'spec', 'nodeClassRef']));
  const partsOf = (reference: unknown): string[] =>
    ['kind', 'name']
      .map((key) => getPath(reference, [key]))
      .map((part) => (part === undefined || typeof part === 'object' ? '' : String(part)));
  const wanted = new Set(references.map((each) => partsOf(each).join('/')));
  wanted.delete('/');
  const classes = [...wanted].flatMap((id) => documentsOf(lender(id)).filter((each) => identityOf(each) === id));
  const controllers = [...sourcesOf(group), ...sourcesOf(lender(CONTROLLER))].flatMap(
    ({ controller }) => controller ?? [],
  );
  const isAssumed = sourcesOf(group).some((source) => source.isAssumed);
  return { documents: [...own, ...classes], controller: controllers[0], isAssumed };
}

/** Sorts the sources of one revision, or of an old and a new one alike, into clusters. Configs are left out. */
export function clustersOf(
  revisions: readonly SourcesUnder[],
  exists: (path: string) => boolean = () => false,
): Cluster[] {
  const all = join(groupsOf(revisions, exists), []);
  const matters = ({ controller, documents }: Source): boolean => Boolean(controller) || documents.some(concernsNodes);
  const mattering = all.filter(({ members }) => members.flat().some(matters));
  const groups = mattering.length > 0 ? mattering : all;
  return groups.map((group) => {
    const path = group.steps.join('/') || '.';
    const label = group.variant === undefined ? path : `${path} (${group.variant})`;
    return {
      label: groups.length > 1 ? label : undefined,
      revisions: revisions.map((_, at) => shareOf(group, groups, at)),
    };
  });
}
