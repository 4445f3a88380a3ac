import type { Report } from '../../base/diagnostics/diagnostic.js';
import { listed } from '../../base/diagnostics/wording.js';
import { isKarpenterObject } from '../../karpenter/schema/index.js';
import { objectId, type KubeObject, type Metadata } from '../../karpenter/types.js';
import { codes } from '../codes.js';
import { ownerOf, releaseId, sameRelease, type ReleaseName } from '../../clients/helm/ownership.js';
import type { Release } from '../../clients/helm/records.js';
import { findRelease, isSameObject, releaseName, type AddressedObject, type Live } from '../live.js';
import { isDeploying, isStaying, type ReleaseChanges } from '../plan/releases.js';
import { RELEASE_KEYS, type ReleaseKey, type Target } from '../target.js';

/** An existing object that one of our releases takes over. */
export interface Adopted extends AddressedObject {
  readonly into: ReleaseKey;
  /** The object's release until now, if it has one. */
  readonly from: ReleaseName | undefined;
}

/** A release that loses objects to ours. Its uninstall would delete whatever its record still lists. */
export interface Donor {
  readonly release: Release;
  readonly taken: readonly Adopted[];
  /** The release's other objects. */
  readonly rest: readonly KubeObject[];
  /** A record is removed only where it holds nothing but Karpenter's objects. Otherwise it only forgets `taken`. */
  readonly record: 'removed' | 'trimmed';
}

export interface Adoption {
  /** Releases of our own names, which Terraform imports and upgrades in place. */
  readonly releases: readonly Release[];
  readonly objects: readonly Adopted[];
  readonly donors: readonly Donor[];
}

export const NO_ADOPTION: Adoption = { releases: [], objects: [], donors: [] };

function adoptedInto(into: ReleaseKey, target: Target, live: Live, changes: ReleaseChanges): Adopted[] {
  const change = changes[into];
  if (!isStaying(change)) return [];
  const recorded = findRelease(live.releases, change?.from)?.deployed ?? [];
  return live.existing[into].flatMap((found) => {
    const from = ownerOf(found.object.metadata);
    // `kubectl replace` drops Helm's marks, but the record still makes the object ours.
    const ours = from
      ? sameRelease(from, releaseName(into, target)) || sameRelease(from, change?.from)
      : recorded.some((entry) => isSameObject(entry, found.object));
    // Only an install or an upgrade trips over a CRD that it does not own.
    return ours || (into === 'crds' && !isDeploying(change)) ? [] : [{ ...found, into, from }];
  });
}

export function isTaken(entry: KubeObject, taken: readonly Adopted[]): boolean {
  return taken.some(({ object }) => isSameObject(entry, object));
}

export function planAdoption(target: Target, live: Live, changes: ReleaseChanges): Adoption {
  const objects = RELEASE_KEYS.flatMap((key) => adoptedInto(key, target, live, changes));
  const ours = (release: Release): boolean => RELEASE_KEYS.some((key) => sameRelease(release, changes[key]?.from));
  const donors = live.releases.flatMap((release): Donor[] => {
    const taken = objects.filter(({ from }) => sameRelease(from, release));
    const entries = new Map([...release.deployed, ...release.last].map((entry) => [objectId(entry), entry]));
    const rest = [...entries.values()].filter((entry) => !isTaken(entry, taken));
    const record = !ours(release) && rest.every(isKarpenterObject) ? 'removed' : 'trimmed';
    return taken.length === 0 ? [] : [{ release, taken, rest, record }];
  });
  const imported = RELEASE_KEYS.map((key) => changes[key]).filter((change) => change?.imported);
  const releases = imported.flatMap((change) => findRelease(live.releases, change?.from) ?? []);
  return { releases, objects, donors };
}

function gitOpsTool({ labels = {}, annotations = {} }: Metadata): string | undefined {
  const keys = Object.keys({ ...labels, ...annotations });
  if (keys.some((key) => /^argocd\.argoproj\.io\/(tracking-id|instance)$/.test(key))) return 'Argo CD';
  return keys.some((key) => key.endsWith('.toolkit.fluxcd.io/name')) ? 'Flux' : undefined;
}

export function idsOf(objects: readonly { kind: string; metadata: Metadata }[]): string {
  return listed(objects.map(objectId), 'and', 6);
}

/** Says what an adoption leaves for the user to do. */
export function reportCaveats({ releases, objects, donors }: Adoption, report: Report): void {
  for (const { release, taken, rest, record } of donors.filter(({ rest }) => rest.length > 0)) {
    const id = releaseId(release);
    const ids = idsOf(taken.map(({ object }) => object));
    report(
      codes.adoptionCaveat,
      record === 'removed'
        ? {
            message: `The release ${id} also holds ${idsOf(rest)}, which the config lacks. They stay, with no release to manage them.`,
            fix: 'Add them to the config before you adopt, or delete them yourself later.',
          }
        : {
            message: `The release ${id} stays, since it also holds ${idsOf(rest)}. karpctl only removes ${ids} from that release's stored manifest.`,
            fix: "Take the adopted objects out of that release's chart, or its next upgrade fails.",
          },
    );
  }
  const unrecorded = objects.flatMap(({ from }) =>
    from && !donors.some(({ release }) => sameRelease(release, from)) ? [releaseId(from)] : [],
  );
  for (const id of new Set(unrecorded)) {
    report(codes.adoptionCaveat, {
      message: `Some of the objects are annotated as part of the Helm release ${id}, but the cluster has no Secret for that release.`,
      fix: 'If Helm stores the release elsewhere (HELM_DRIVER), remove its record yourself. Otherwise "helm uninstall" would delete the adopted objects.',
    });
  }
  for (const release of releases) {
    report(codes.adoptionCaveat, {
      message: `The release ${releaseId(release)} is upgraded to the config's chart and values, and Helm deletes any object that only the old chart has.`,
      fix: `Compare the config with "helm get values ${release.name} -n ${release.namespace}" first.`,
    });
  }
  for (const tool of new Set(objects.flatMap(({ object }) => gitOpsTool(object.metadata) ?? []))) {
    const synced = objects.map(({ object }) => object).filter(({ metadata }) => gitOpsTool(metadata) === tool);
    report(codes.adoptionCaveat, {
      message: `${tool} manages ${idsOf(synced)}. It will undo your changes, and will delete these objects when they are removed from its source.`,
      fix: `First turn pruning off in ${tool}, and then remove the objects from its source.`,
    });
  }
}

/** Two controllers in one cluster launch nodes for the same pods, and their cluster roles collide. */
export function reportOtherController(target: Target, live: Live, changes: ReleaseChanges, report: Report): void {
  if (changes.controller?.action !== 'create') return;
  const ours = releaseName('controller', target);
  const running = live.controllers.map(({ metadata }) => ({
    name: ownerOf(metadata)?.name ?? metadata.labels?.['app.kubernetes.io/instance'] ?? metadata.name,
    namespace: metadata.namespace ?? '',
  }));
  const installed = live.releases.filter(({ name, everDeployed }) => name === ours.name && everDeployed);
  const other = [...running, ...installed].find((release) => !sameRelease(release, ours));
  if (!other) return;
  const takeOver =
    other.name === ours.name
      ? `Set terraform.namespace to "${other.namespace}", and adopt it with --adopt.`
      : `Helm cannot rename a release to "${ours.name}", so uninstall the existing release first. Nodes keep running, unless that release also holds their pools or the CRDs.`;
  report(codes.otherController, {
    message: `Karpenter's controller already runs as ${releaseId(other)}, and the plan installs a second as ${releaseId(ours)}.`,
    fix: `${takeOver} To keep managing it yourself, set terraform.controller to false.`,
  });
}
