import { checkShape } from '../../base/shape.js';
import type { Report } from '../../base/diagnostics/diagnostic.js';
import { locateUnder, type Locate, type Located } from '../../base/diagnostics/origin.js';
import type { Path } from '../../base/diagnostics/path.js';
import { getPath, type ValueMap } from '../../base/tree.js';
import type { StringMap } from '../types.js';
import { shapes, type BudgetSpec, type ControllerSpec, type LabelSelector, type PodSpec } from './shapes.js';
import { Storage, tiesId, type PodVolumes } from './volumes.js';

/** The most that Kubernetes supports in one cluster. */
export const MOST_PODS = 150_000;

interface Named {
  readonly kind: string;
  readonly name: string;
  readonly namespace: string;
  readonly source: Located<ValueMap>;
}

/** An object that makes pods, all alike. */
export interface Workload extends Named {
  /** How many run at once. A DaemonSet has none of its own. */
  readonly replicas: number;
  /** Whether an autoscaler in the same input decides that number. */
  readonly isAutoscaled: boolean;
  /** The pods' labels, with those that their controller adds. */
  readonly labels: Readonly<StringMap>;
  readonly ownLabels: Readonly<StringMap>;
  readonly selector: LabelSelector | undefined;
  readonly spec: PodSpec;
  /** Of the pods from the ordinal `from` on. Only a StatefulSet whose claims were given has more than one entry. */
  readonly volumes: readonly (PodVolumes & { readonly from: number })[];
  /** The way from the object to `spec`. */
  readonly specPath: Path;
  /** Takes a path in `spec`. */
  readonly locate: Locate;
}

export interface PodBudget extends Named, BudgetSpec {}

export interface Workloads {
  readonly workloads: readonly Workload[];
  readonly budgets: readonly PodBudget[];
}

/** Where each kind keeps the spec that holds its pod template. A Pod is its own template. */
const CONTROLLER_PATHS = new Map<string, Path | undefined>([
  ['Pod', undefined],
  ['apps/Deployment', ['spec']],
  ['apps/StatefulSet', ['spec']],
  ['apps/ReplicaSet', ['spec']],
  ['apps/DaemonSet', ['spec']],
  ['batch/Job', ['spec']],
  ['batch/CronJob', ['spec', 'jobTemplate', 'spec']],
]);
const BUDGET = 'policy/PodDisruptionBudget';
const AUTOSCALERS = ['autoscaling/HorizontalPodAutoscaler', 'keda.sh/ScaledObject'];

/** The labels whose value differs from one pod of a workload to the next. */
export const PER_POD_LABELS: readonly string[] = [
  'statefulset.kubernetes.io/pod-name',
  'apps.kubernetes.io/pod-index',
  'batch.kubernetes.io/job-completion-index',
];

function textAt(value: ValueMap, ...path: string[]): string | undefined {
  const found = getPath(value, path);
  return typeof found === 'string' && found !== '' ? found : undefined;
}

function groupKind(value: ValueMap): string {
  return `${textAt(value, 'apiVersion')?.replace(/[^/]*$/, '') ?? ''}${textAt(value, 'kind')}`;
}

export function makesPods(value: ValueMap): boolean {
  return CONTROLLER_PATHS.has(groupKind(value));
}

/** Whether `readWorkloads` has a use for an object. */
export function concernsPods(value: ValueMap): boolean {
  return makesPods(value) || [BUDGET, ...AUTOSCALERS].includes(groupKind(value));
}

/** `Deployment/web`: how diagnostics and `ignore` name it. */
export function workloadId({ kind, name }: Named): string {
  return `${kind}/${name}`;
}

function named(source: Located<ValueMap>): Named {
  const { value } = source;
  const kind = textAt(value, 'kind') ?? '';
  const name = textAt(value, 'metadata', 'name') ?? textAt(value, 'metadata', 'generateName') ?? kind.toLowerCase();
  return { kind, name, namespace: textAt(value, 'metadata', 'namespace') ?? 'default', source };
}

function part({ value, locate }: Located<ValueMap>, path: Path): Located<unknown> {
  return { value: getPath(value, path), locate: locateUnder(locate, path) };
}

function replicasOf(kind: string, { replicas, parallelism, completions, suspend }: ControllerSpec): number {
  if (kind === 'DaemonSet') return 0;
  if (!kind.endsWith('Job')) return replicas ?? 1;
  return suspend ? 0 : Math.min(parallelism ?? 1, completions ?? Infinity);
}

/** The name stands in for a hash, which is likewise the same for all pods of one workload. */
function controllerLabels({ kind, name }: Named): StringMap {
  if (kind === 'Deployment') return { 'pod-template-hash': name };
  if (kind === 'StatefulSet' || kind === 'DaemonSet') return { 'controller-revision-hash': name };
  if (!kind.endsWith('Job')) return {};
  const keys = ['job-name', 'controller-uid'].flatMap((key) => [key, `batch.kubernetes.io/${key}`]);
  return Object.fromEntries(keys.map((key) => [key, name]));
}

function volumesOf(object: Named, specPath: Path, replicas: number, storage: Storage): Workload['volumes'] {
  const { kind, name, namespace, source } = object;
  const templates = getPath(source.value, ['spec', 'volumeClaimTemplates']);
  const runs: (PodVolumes & { from: number })[] = [];
  const length = kind === 'StatefulSet' && templates && !storage.isEmpty ? Math.min(replicas, MOST_PODS) : 1;
  for (let from = 0; from < Math.max(length, 1); from++) {
    const podName = kind === 'Pod' ? name : `${name}-${from}`;
    const volumes = storage.volumesOfPod(namespace, podName, getPath(source.value, specPath), templates);
    const last = runs.at(-1);
    if (!last || last.isKnown !== volumes.isKnown || tiesId(last.ties) !== tiesId(volumes.ties))
      runs.push({ ...volumes, from });
  }
  return runs;
}

function readWorkload(object: Named, isAutoscaled: boolean, storage: Storage, report: Report): Workload | undefined {
  const { source, kind } = object;
  const at = CONTROLLER_PATHS.get(groupKind(source.value));
  const templatePath = at ? [...at, 'template'] : [];
  const metadata = checkShape(part(source, ['metadata']), shapes().metadata, report);
  const controller = at ? checkShape(part(source, at), shapes().controller, report) : {};
  const template = controller && checkShape(part(source, templatePath), shapes().template, report);
  if (!metadata || !controller || !template) return undefined;
  const specPath = [...templatePath, 'spec'];
  return {
    ...object,
    replicas: replicasOf(kind, controller),
    isAutoscaled,
    labels: { ...controllerLabels(object), ...template.metadata?.labels },
    ownLabels: metadata.labels ?? {},
    selector: controller.selector,
    spec: template.spec,
    volumes: volumesOf(object, specPath, replicasOf(kind, controller), storage),
    specPath,
    locate: locateUnder(source.locate, specPath),
  };
}

/** A dump of a cluster holds finished pods, and pods and ReplicaSets beside the Deployment that stands for them. */
function isRedundant({ source: { value }, namespace }: Named, present: ReadonlyMap<string, Named>): boolean {
  if (['Succeeded', 'Failed'].includes(textAt(value, 'status', 'phase') ?? '')) return true;
  const owners = getPath(value, ['metadata', 'ownerReferences']);
  return (Array.isArray(owners) ? (owners as ValueMap[]) : []).some((owner) =>
    present.has(`${namespace}/${textAt(owner, 'kind')}/${textAt(owner, 'name')}`),
  );
}

/** Reads the workloads and disruption budgets among documents. Of two with one name the later wins, as in a cluster. */
export function readWorkloads(documents: readonly Located<ValueMap>[], report: Report): Workloads {
  const objects = new Map<string, Named>();
  const scaled = new Set<string>();
  for (const [index, source] of documents.entries()) {
    if (!concernsPods(source.value)) continue;
    const object = named(source);
    const target = (field: string): string | undefined => textAt(source.value, 'spec', 'scaleTargetRef', field);
    const suffix = textAt(source.value, 'metadata', 'name') === undefined ? `#${index}` : '';
    if (target('name')) scaled.add(`${object.namespace}/${target('kind') ?? 'Deployment'}/${target('name')}`);
    else objects.set(`${object.namespace}/${workloadId(object)}${suffix}`, object);
  }
  const storage = new Storage(documents.map(({ value }) => value));
  const workloads: Workload[] = [];
  const budgets: PodBudget[] = [];
  for (const [id, object] of objects) {
    if (groupKind(object.source.value) === BUDGET) {
      const spec = checkShape(part(object.source, ['spec']), shapes().budget, report);
      if (spec) budgets.push({ ...object, ...spec });
    } else if (makesPods(object.source.value) && !isRedundant(object, objects)) {
      const workload = readWorkload(object, scaled.has(id), storage, report);
      if (workload) workloads.push(workload);
    }
  }
  return { workloads, budgets };
}
