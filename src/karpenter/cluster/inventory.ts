import type { ZodMiniType } from 'zod/mini';
import type { Report } from '../../base/diagnostics/diagnostic.js';
import type { Locate, Located } from '../../base/diagnostics/origin.js';
import { checkShape } from '../../base/shape.js';
import { getPath, isMap, type Value, type ValueMap } from '../../base/tree.js';
import { DO_NOT_DISRUPT } from '../cluster-state.js';
import { PER_POD_LABELS } from '../pods/workload.js';
import { kept, keptKindOf, type KeptKindName } from './keep.js';
import { clusterShapes, type ClusterShapes, type Shaped } from './shapes.js';

/** Pods that are alike: what they share, once, and then what each has of its own. */
type PodSet = ValueMap & { pods: ValueMap[] };

function mapsAt(value: Value | undefined, ...path: string[]): ValueMap[] {
  const found = getPath(value, path);
  return Array.isArray(found) ? found.filter(isMap) : [];
}

function textAt(value: Value | undefined, ...path: string[]): string | undefined {
  const found = getPath(value, path);
  return typeof found === 'string' && found !== '' ? found : undefined;
}

function defined(entries: Record<string, Value | undefined>): ValueMap {
  const map: ValueMap = {};
  for (const key in entries) if (entries[key] !== undefined) map[key] = entries[key];
  return map;
}

/** A ReplicaSet's name is its Deployment's, with the hash. Karpenter knows a DaemonSet or StatefulSet by its API too. */
function ownerOf(pod: ValueMap): { kind: string; name: string | undefined } {
  const owners = mapsAt(pod, 'metadata', 'ownerReferences');
  const owner = owners.find(({ controller }) => controller === true) ?? owners[0];
  const [kind, name, api] = ['kind', 'name', 'apiVersion'].map((key) => textAt(owner, key));
  if (!kind || !name) return { kind: 'Pod', name: textAt(pod, 'metadata', 'name') };
  const hash = `-${textAt(pod, 'metadata', 'labels', 'pod-template-hash')}`;
  if (kind === 'ReplicaSet' && name.endsWith(hash)) return { kind: 'Deployment', name: name.slice(0, -hash.length) };
  const isLookalike = ['DaemonSet', 'StatefulSet'].includes(kind) && api !== undefined && api !== 'apps/v1';
  return { kind: isLookalike ? `${kind}.${api.split('/')[0]}` : kind, name };
}

function ownPart(pod: ValueMap, labels: ValueMap): ValueMap {
  const name = textAt(pod, 'metadata', 'name');
  const node = textAt(pod, 'spec', 'nodeName');
  const claims = mapsAt(pod, 'spec', 'volumes').flatMap((volume) =>
    volume.ephemeral
      ? `${name}-${textAt(volume, 'name')}`
      : (textAt(volume, 'persistentVolumeClaim', 'claimName') ?? []),
  );
  const conditions = mapsAt(pod, 'status', 'conditions');
  const ready = conditions.find(({ type }) => type === 'Ready')?.status;
  const doNotDisrupt = getPath(pod, ['metadata', 'annotations', DO_NOT_DISRUPT]);
  const isRefused = conditions.some(({ type, reason }) => type === 'PodScheduled' && reason === 'Unschedulable');
  return defined({
    ...{ name, node, doNotDisrupt },
    labels: Object.keys(labels).length > 0 ? labels : undefined,
    claims: claims.length > 0 ? claims : undefined,
    started: doNotDisrupt === undefined ? undefined : textAt(pod, 'status', 'startTime'),
    ready: ready === 'True' || (ready === 'False' ? false : undefined),
    deleting: textAt(pod, 'metadata', 'deletionTimestamp') ? true : undefined,
    unschedulable: (!node && isRefused) || undefined,
  });
}

function isWanted(object: ValueMap, kind: KeptKindName): boolean {
  if (kind === 'Event') return textAt(object, 'source', 'component') === 'karpenter';
  if (kind === 'Pod') return !['Succeeded', 'Failed'].includes(textAt(object, 'status', 'phase') ?? '');
  if (kind !== 'Deployment') return true;
  const label = (key: string): string => textAt(object, 'metadata', 'labels', key) ?? '';
  return (
    /^(karpenter|karpctl-provisioner)$/.test(label('app.kubernetes.io/name')) ||
    /^karpenter-v?\d/.test(label('helm.sh/chart'))
  );
}

/** The objects of a cluster, cut down to what is kept. It is filled from the API server, a snapshot or plain lists. */
export class ClusterInventory {
  /** The kinds that were read, even where the cluster has none. */
  readonly kinds = new Set<string>();
  takenAt: Date | undefined;
  cluster: Shaped<'header'>['cluster'];
  private readonly objects = new Map<KeptKindName, Map<string, Located<ValueMap>>>();
  private readonly sets = new Map<string, Located<PodSet>>();
  private readonly podIds = new Set<string>();

  /** Of two objects with one name, the first stays. */
  add(object: ValueMap, locate: Locate): void {
    const kind = keptKindOf(object);
    if (!kind) return;
    this.kinds.add(kind);
    if (!isWanted(object, kind)) return;
    const id = `${textAt(object, 'metadata', 'namespace') ?? 'default'}/${textAt(object, 'metadata', 'name')}`;
    if (kind === 'Pod') return this.addPod(id, kept(object, kind), locate);
    const ofKind = this.objects.get(kind) ?? new Map<string, Located<ValueMap>>();
    if (!ofKind.has(id)) this.objects.set(kind, ofKind.set(id, { value: kept(object, kind), locate }));
  }

  /** Adds pods as a snapshot holds them. */
  addPodSet({ value, locate }: Located<ValueMap>): void {
    this.sets.set(String(this.sets.size), { value: value as PodSet, locate });
  }

  /** Undefined where the kind was not read. */
  of(kind: KeptKindName): Located<ValueMap>[] | undefined {
    return this.kinds.has(kind) ? [...(this.objects.get(kind)?.values() ?? [])] : undefined;
  }

  get podSets(): Located<ValueMap>[] {
    return [...this.sets.values()];
  }

  /** The objects of a kind that have its shape. The others are reported. */
  shaped<Kind extends keyof ClusterShapes & KeptKindName>(
    kind: Kind,
    report: Report,
  ): CheckedObject<Kind>[] | undefined {
    return this.of(kind)?.flatMap((source) => {
      const value = checkShape(source, clusterShapes()[kind] as ZodMiniType, report) as Shaped<Kind> | undefined;
      return value ? [{ ...value, source }] : [];
    });
  }

  private addPod(id: string, pod: ValueMap, locate: Locate): void {
    if (this.podIds.has(id)) return;
    this.podIds.add(id);
    const { kind, name } = ownerOf(pod);
    const written = getPath(pod, ['metadata', 'labels']);
    const labels = Object.entries(isMap(written) ? written : {});
    const only = (isOwn: boolean): ValueMap =>
      Object.fromEntries(labels.filter(([key]) => PER_POD_LABELS.includes(key) === isOwn));
    const { nodeName, volumes, ...spec } = isMap(pod.spec) ? pod.spec : ({} as ValueMap);
    // The affinity of a DaemonSet's pod only names its node.
    if (kind === 'DaemonSet' && isMap(spec.affinity)) delete (spec.affinity = { ...spec.affinity }).nodeAffinity;
    const namespace = textAt(pod, 'metadata', 'namespace') ?? 'default';
    const shared = { kind, metadata: defined({ name, namespace, labels: only(false) }), spec };
    const key = JSON.stringify(shared, (_, item: unknown) => (typeof item === 'bigint' ? String(item) : item));
    const set = this.sets.get(key) ?? { value: { ...shared, pods: [] }, locate };
    set.value.pods.push(ownPart(pod, only(true)));
    this.sets.set(key, set);
  }
}

export type CheckedObject<Kind extends keyof ClusterShapes> = Shaped<Kind> & { readonly source: Located<ValueMap> };
