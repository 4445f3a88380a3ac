// What an apply does about `deletionProtection`, around Terraform.

import { failure } from '../../base/diagnostics/diagnostic.js';
import { listed } from '../../base/diagnostics/wording.js';
import { getPath } from '../../base/tree.js';
import type { KubeClient } from '../../clients/kube/client.js';
import { CRDS, NODE_CLASSES, NODE_POOLS, type LiveObject } from '../../clients/kube/resources.js';
import { LIFT_ANNOTATION, LIFTED_BY, PROTECTION } from '../../karpenter/marks.js';
import { objectId } from '../../karpenter/types.js';
import { findRelease, poolOf, releaseName, type AddressedObject, type Live } from '../live.js';
import { isStaying, isUninstalling, type ReleaseChanges } from '../plan/releases.js';
import type { Target } from '../target.js';
import { codes } from './codes.js';
import { removeLifts, whileLifted, type Protected } from './lift.js';
import { installedBy, removePolicies } from './policies.js';

export interface ProtectionSteps {
  /** The pools and classes that the plan deletes, while the protection is on. */
  readonly deleted: readonly AddressedObject[];
  /** What the plan deletes and the policies would keep. The guards have asked for the flags that this needs. */
  readonly lifts: readonly Protected[];
  /** What a killed run left lifted. */
  readonly leftovers: readonly Protected[];
  /** The policies and bindings that the config no longer has. */
  readonly retired: readonly AddressedObject[];
}

export const NO_PROTECTION_STEPS: ProtectionSteps = { deleted: [], lifts: [], leftovers: [], retired: [] };

interface Planned {
  readonly target: Target;
  readonly live: Live;
  readonly changes: ReleaseChanges;
}

function named({ resource, object }: AddressedObject): Protected {
  return { resource, name: object.metadata.name };
}

function isInUse({ kind, metadata: { name }, status }: LiveObject, { claims }: Live): boolean {
  if (kind === NODE_CLASSES.kind) return claims.some((claim) => claim.spec?.nodeClassRef?.name === name);
  return claims.some((claim) => poolOf(claim) === name) || Number(getPath(status, ['resources', 'nodes'])) > 0;
}

function uninstalledCrds({ live, changes }: Planned): Protected[] {
  if (!isUninstalling(changes.crds) || live.claims.length === 0) return [];
  const entries = findRelease(live.releases, changes.crds?.from)?.last ?? [];
  return entries.filter(({ kind }) => kind === CRDS.kind).map(({ metadata: { name } }) => ({ resource: CRDS, name }));
}

/** `removals` holds the id of each pool and class that the plan is known to delete. Nothing else is lifted. */
export function protectionSteps(planned: Planned, removals: ReadonlyMap<string, unknown>): ProtectionSteps {
  const { target, live, changes } = planned;
  const wanted = target.objects.map(({ value }) => value).filter(({ metadata }) => metadata.labels?.[PROTECTION.label]);
  if (wanted.length === 0 && live.protection.length === 0) return NO_PROTECTION_STEPS;

  const fleet = [
    ...live.pools.map((object) => ({ resource: NODE_POOLS, object })),
    ...live.classes.map((object) => ({ resource: NODE_CLASSES, object })),
  ].filter(({ object }) => !object.metadata.deletionTimestamp);
  const deleted = fleet.filter(({ object }) => removals.has(objectId(object)));
  const ours = isStaying(changes.resources) ? installedBy(releaseName('resources', target), live.protection) : [];
  return {
    deleted,
    lifts: [...deleted.filter(({ object }) => isInUse(object, live)).map(named), ...uninstalledCrds(planned)],
    leftovers: [...fleet, ...live.existing.crds]
      .filter(({ object }) => object.metadata.annotations?.[LIFT_ANNOTATION] === LIFTED_BY.karpctl)
      .map(named),
    retired: ours.filter(({ object }) => !wanted.some((each) => objectId(each) === objectId(object))),
  };
}

/** Whether there is something to do even where Terraform has nothing. */
export function hasProtectionWork({ leftovers, retired }: ProtectionSteps): boolean {
  return leftovers.length > 0 || retired.length > 0;
}

export function describeProtectionSteps({ lifts, leftovers, retired }: ProtectionSteps): string[] {
  const ids = (objects: readonly Protected[]): string =>
    listed(
      objects.map(({ resource, name }) => `${resource.kind}/${name}`),
      'and',
      6,
    );
  return [
    ...(leftovers.length > 0 ? [`protect ${ids(leftovers)} again: an interrupted run left the protection lifted`] : []),
    ...(lifts.length > 0 ? [`lift the deletion protection of ${ids(lifts)}`] : []),
    ...(retired.length > 0 ? ['remove the deletion protection'] : []),
  ];
}

/** An upgrade by Helm 3 succeeds even where the cluster refuses one of its deletions. */
async function checkDeleted(cluster: KubeClient, deleted: readonly AddressedObject[]): Promise<void> {
  const left: string[] = [];
  for (const { resource, object } of deleted) {
    const now = await cluster.get(resource, object.metadata);
    if (now && now.metadata.uid === object.metadata.uid && !now.metadata.deletionTimestamp) left.push(objectId(now));
  }
  if (left.length === 0) return;
  throw failure(codes.deletionRefused, {
    message: `The plan is applied, but the cluster kept ${listed(left)}. Deletion protection refuses to delete a pool or class that has gained nodes since the plan was made.`,
    fix: 'Put the object back in the config. Or run "kubectl delete" on it, whose error says how to lift the protection.',
  });
}

/** Runs `apply` with the protection lifted for what the plan deletes, and for nothing else. */
export async function underProtection(
  cluster: KubeClient,
  { deleted, lifts, leftovers, retired }: ProtectionSteps,
  apply: () => Promise<void>,
): Promise<void> {
  await removeLifts(cluster, leftovers);
  await whileLifted(cluster, lifts, apply);
  await removePolicies(cluster, retired);
  await checkDeleted(cluster, deleted);
}
