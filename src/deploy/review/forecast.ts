// What the cluster will hold once Terraform, Helm and karpctl have each done their part. It is not simply the config:
// a plan can leave a release out or uninstall it, and Helm keeps most hand edits.

import type { Located } from '../../base/diagnostics/origin.js';
import { RELEASES } from '../../compiler/emit/terraform/addresses.js';
import { HOOK, isHook, UNSETTLED_ANNOTATION } from '../../karpenter/marks.js';
import { isKarpenterObject } from '../../karpenter/schema/index.js';
import { objectId, type KubeObject } from '../../karpenter/types.js';
import {
  asManifest,
  CRDS,
  NODE_CLAIMS,
  NODE_CLASSES,
  NODE_POOLS,
  type LiveObject,
} from '../../clients/kube/resources.js';
import { editsOf, type Edit } from '../../analysis/edits.js';
import { afterUpgrade } from '../../clients/helm/merge-patch.js';
import { isKept } from '../../clients/helm/ownership.js';
import { crdName, findRelease, type Live } from '../live.js';
import { isDeploying, isStaying, isUninstalling, type ReleaseChanges } from '../plan/releases.js';
import { RELEASE_KEYS, type ReleaseKey, type Target } from '../target.js';
import { isTaken, type Adoption } from './adoption.js';

export interface ForecastInput {
  readonly target: Target;
  readonly live: Live;
  readonly changes: ReleaseChanges;
  readonly adoption: Adoption;
  readonly revertEdits: boolean;
}

/** Why an object is deleted: the config lacks it or makes it a hook, or the plan does something to a whole release. */
export type DeletionCause =
  | { readonly by: 'config' }
  | { readonly by: 'hook'; readonly reason: string }
  | { readonly by: 'release'; readonly key: ReleaseKey; readonly reason: string };

/** A hand edit that stays. Without differences, the object was deleted by hand. */
export interface HandEdit {
  readonly wanted: Located<KubeObject>;
  readonly differences: readonly Edit[];
}

export interface Forecast {
  /** Every pool and class afterwards, whoever manages it. */
  readonly objects: readonly Located<KubeObject>[];
  /** By object id. */
  readonly removals: ReadonlyMap<string, DeletionCause>;
  /** The objects that Helm would leave unlike the config, and that karpctl writes after it. */
  readonly writes: readonly KubeObject[];
  readonly edits: readonly HandEdit[];
  /** The live pools and classes that the config lacks, and that stay. */
  readonly unmanaged: readonly LiveObject[];
}

/** The entries of a release's record that Helm deletes. */
function droppedEntries(key: ReleaseKey, { target, live, changes, adoption }: ForecastInput): KubeObject[] {
  const change = changes[key];
  const release = findRelease(live.releases, change?.from);
  const taken = adoption.donors.find((donor) => donor.release === release)?.taken ?? [];
  const own = (entries: readonly KubeObject[] = []): KubeObject[] => entries.filter((entry) => !isTaken(entry, taken));
  if (isUninstalling(change)) return own(release?.last).filter(({ metadata }) => !isKept(metadata));
  if (change?.action !== 'update') return [];

  // An upgrade looks for the keep policy on the live object, and an uninstall in the record.
  const objects = [...live.pools, ...live.classes, ...live.existing.crds.map(({ object }) => object)];
  const kept = new Set(objects.filter(({ metadata }) => isKept(metadata)).map(objectId));
  const entries = own(release?.deployed).filter((entry) => !kept.has(objectId(entry)));
  if (key !== 'crds' && key !== 'controller') {
    const rendered = { resources: target.objects, workloads: target.workloads, provisioner: [] }[key];
    const wanted = new Set(rendered.map(({ value }) => objectId(value)));
    return entries.filter((entry) => !wanted.has(objectId(entry)));
  }
  // Karpenter's own charts hold no pools, but a chart that wrapped one of them may have.
  if (change.newChart === undefined) return [];
  return entries.filter((entry) => isKarpenterObject(entry) || (key !== 'crds' && entry.kind === CRDS.kind));
}

/** The objects that Helm deletes to run them as hooks. No keep policy stops that, and no record need list them. */
function hooks({ target, live, changes: { resources: change } }: ForecastInput): KubeObject[] {
  const wanted = isDeploying(change) ? target.objects.map(({ value }) => value) : [];
  const applied = isUninstalling(change) ? live.existing.resources.map(({ object }) => asManifest(object)) : [];
  const present = new Set(live.existing.resources.map(({ object }) => objectId(object)));
  return [...wanted, ...applied].filter((object) => isHook(object.metadata) && present.has(objectId(object)));
}

const VERBS: Partial<Record<string, string>> = { update: 'changes the chart of', replace: 'reinstalls' };

function removalsOf(facts: ForecastInput): Map<string, DeletionCause> {
  const { pools, classes } = facts.live;
  const lostWith = new Map([
    [crdName(NODE_POOLS), pools],
    [crdName(NODE_CLAIMS), pools],
    [crdName(NODE_CLASSES), classes],
  ]);
  const removals = new Map<string, DeletionCause>();
  const remove = (entry: KubeObject, cause: DeletionCause): void => {
    const lost = entry.kind === CRDS.kind ? (lostWith.get(entry.metadata.name) ?? []) : [entry];
    for (const id of lost.map(objectId)) if (!removals.has(id)) removals.set(id, cause);
  };
  for (const key of RELEASE_KEYS) {
    const action = facts.changes[key]?.action;
    const deed = `The plan ${VERBS[action ?? ''] ?? 'uninstalls'} the release ${RELEASES[key].name}`;
    for (const entry of droppedEntries(key, facts)) {
      const byConfig = key === 'resources' && action === 'update';
      const reason = `${deed}, which deletes ${entry.kind === CRDS.kind ? 'the CRDs, and with them every object of those kinds' : 'it'}.`;
      remove(entry, byConfig ? { by: 'config' } : { by: 'release', key, reason });
    }
  }
  for (const hook of hooks(facts)) {
    remove(hook, { by: 'hook', reason: `${objectId(hook)} has the annotation ${HOOK}, so Helm deletes it.` });
  }
  return removals;
}

interface Outcome {
  readonly value: KubeObject | undefined;
  readonly written?: boolean;
  readonly edit?: readonly Edit[];
}

/** The fate of each of the config's objects, where no release deletes it. */
function outcomes({ live, changes, adoption, revertEdits }: ForecastInput): (wanted: KubeObject) => Outcome {
  const change = changes.resources;
  const release = findRelease(live.releases, change?.from);
  const recorded = new Map(release?.deployed.map((entry) => [objectId(entry), entry]));
  const existing = new Map(live.existing.resources.map(({ object }) => [objectId(object), asManifest(object)]));
  const adopted = new Set(adoption.objects.map(({ object }) => objectId(object)));
  // A failed upgrade has changed some objects, which Helm's next one takes to be as they were before it.
  const rewriteAll = revertEdits || change?.imported === true || release?.status !== 'deployed';

  return (wanted) => {
    const id = objectId(wanted);
    const current = existing.get(id);
    const entry = recorded.get(id);
    if (!isStaying(change)) return { value: current };
    if (!current && isDeploying(change)) return { value: wanted };
    if (!current) return revertEdits ? { value: wanted, written: true } : { value: undefined, edit: [] };

    const byHelm = entry && change?.action === 'update' ? afterUpgrade(current, entry, wanted) : current;
    const left = editsOf(byHelm, wanted);
    const unsettled = adopted.has(id) || current.metadata.annotations?.[UNSETTLED_ANNOTATION] !== undefined;
    if (unsettled || (left.length > 0 && (rewriteAll || !entry))) return { value: wanted, written: true };
    return left.length > 0 ? { value: byHelm, edit: left } : { value: wanted };
  };
}

export function forecast(facts: ForecastInput): Forecast {
  const { target, live } = facts;
  const removals = removalsOf(facts);
  const outcomeOf = outcomes(facts);
  const present = new Set(live.existing.resources.map(({ object }) => objectId(object)));
  const objects: Located<KubeObject>[] = [];
  const writes: KubeObject[] = [];
  const edits: HandEdit[] = [];
  for (const wanted of target.objects) {
    const id = objectId(wanted.value);
    if (removals.has(id) && present.has(id)) continue;
    const { value, written, edit } = outcomeOf(wanted.value);
    if (value) objects.push({ value, locate: wanted.locate });
    if (written) writes.push(wanted.value);
    if (edit) edits.push({ wanted, differences: edit });
  }
  const unmanaged = [...live.pools, ...live.classes].filter(
    (object) => !present.has(objectId(object)) && !removals.has(objectId(object)),
  );
  objects.push(...unmanaged.map((object) => ({ value: asManifest(object), locate: () => ({}) })));
  return { objects, removals, writes, edits, unmanaged };
}
