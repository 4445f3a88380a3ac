import { objectId } from '../../karpenter/types.js';
import type { LiveObject } from '../cluster/resources.js';
import { isKept, ownerOf, sameRelease } from '../helm/ownership.js';
import type { Release } from '../helm/records.js';
import { findRelease, poolOf, releaseName, type Live } from '../live.js';
import { isUninstalling, type ReleaseChanges } from '../plan/releases.js';
import type { ReleaseKey, Target } from '../target.js';

export type Fleet = Pick<Live, 'pools' | 'classes' | 'claims'>;

/** What must be gone from the cluster before Terraform may start. */
export interface Scope extends Fleet {
  /** Those of them that the config's release does not own, or would keep. They go only because the controller or CRDs do. */
  readonly foreign: readonly LiveObject[];
}

/** The releases that a destroy removes: through Terraform, and those that never reached its state. */
interface Going {
  readonly releases: ReleaseChanges;
  readonly unfinished: readonly Release[];
}

export function scopeOf(
  target: Target,
  fleet: Fleet,
  live: readonly Release[],
  { releases, unfinished }: Going,
): Scope {
  const goes = (key: ReleaseKey): boolean =>
    isUninstalling(releases[key]) || findRelease(unfinished, releaseName(key, target)) !== undefined;
  const everything = goes('crds') || goes('controller');
  const name = releases.resources?.from ?? releaseName('resources', target);
  const release = findRelease(live, name);
  // A release that this state does not hold is someone else's, whatever its name.
  const held = goes('resources') || (everything && !release);
  const recorded = new Set(release?.last.map(objectId));
  const ours = (object: LiveObject): boolean => {
    const owner = ownerOf(object.metadata);
    return held && !isKept(object.metadata) && (owner ? sameRelease(owner, name) : recorded.has(objectId(object)));
  };
  const pools = fleet.pools.filter((pool) => everything || ours(pool));
  const classes = fleet.classes.filter((nodeClass) => everything || ours(nodeClass));
  // On a second run the pools are gone, and their claims are known by the record.
  const present = new Set(fleet.pools.map(objectId));
  const going = new Set([...pools.map(objectId), ...[...recorded].filter((id) => held && !present.has(id))]);
  const claims = fleet.claims.filter((claim) => everything || going.has(`NodePool/${poolOf(claim)}`));
  const foreign = [
    ...[...pools, ...classes].filter((object) => !ours(object)),
    ...claims.filter((claim) => !poolOf(claim)),
  ];
  return { pools, classes, claims, foreign: foreign.filter(({ metadata }) => !metadata.deletionTimestamp) };
}
