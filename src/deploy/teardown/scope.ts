import { objectId } from '../../karpenter/types.js';
import { NODE_CLASSES, type LiveObject } from '../../clients/kube/resources.js';
import { isKept, ownerOf, sameRelease } from '../../clients/helm/ownership.js';
import type { Release } from '../../clients/helm/records.js';
import { findRelease, poolOf, releaseName, type Live, type LiveClaim } from '../live.js';
import { isUninstalling, type ReleaseChanges } from '../plan/releases.js';
import type { ReleaseKey, Target } from '../target.js';

export type LiveFleet = Pick<Live, 'pools' | 'classes' | 'claims'>;

/** What must be gone from the cluster before Terraform may start. */
export interface TeardownScope extends LiveFleet {
  /** The objects that the config's release does not own, or would keep. They go only with the controller or CRDs. */
  readonly foreign: readonly LiveObject[];
}

/** The releases that a destroy removes: through Terraform, and those that never reached its state. */
interface Going {
  readonly releases: ReleaseChanges;
  readonly unfinished: readonly Release[];
}

export function scopeOf(
  target: Target,
  fleet: LiveFleet,
  live: readonly Release[],
  { releases, unfinished }: Going,
): TeardownScope {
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

/** The nodes that stay, although the destroy deletes their class, or the role that they may run with. */
export function strandedBy(
  scope: TeardownScope,
  { claims, classes }: LiveFleet,
  lostRole: string | undefined,
): LiveClaim[] {
  const going = new Set([...scope.claims, ...scope.classes].map(objectId));
  const losesRole = (nodeClass: LiveObject): boolean => {
    // The role in an instance profile cannot be seen from here.
    const role = nodeClass.spec?.role;
    return lostRole !== undefined && (typeof role !== 'string' || role.split('/').at(-1) === lostRole);
  };
  const affected = classes.filter((nodeClass) => going.has(objectId(nodeClass)) || losesRole(nodeClass));
  const names = new Set<string | undefined>(affected.map(({ metadata }) => metadata.name));
  return claims.filter((claim) => {
    const { name, kind = NODE_CLASSES.kind } = claim.spec?.nodeClassRef ?? {};
    const stays = !going.has(objectId(claim)) && !claim.metadata.deletionTimestamp;
    return stays && kind === NODE_CLASSES.kind && names.has(name);
  });
}
