// A cluster's state from files: what `karpctl snapshot` saved, or what `kubectl get -o yaml` or `-o json` printed.

import { failure, hasErrors, KarpctlError, reportTo } from '../base/diagnostics/diagnostic.js';
import type { Diagnostic, Report } from '../base/diagnostics/diagnostic.js';
import { locateUnder, type Locate, type Located, type SourceFile } from '../base/diagnostics/origin.js';
import { listed } from '../base/diagnostics/wording.js';
import { displayPath, isFolder, readSource } from '../base/files/read.js';
import { LIMITS } from '../base/limits.js';
import { codes as baseCodes } from '../base/codes.js';
import { checkShape } from '../base/shape.js';
import { isMap, type Value, type ValueMap } from '../base/tree.js';
import { readYaml } from '../formats/helm-values/yaml/read.js';
import type { ClusterState } from '../karpenter/cluster-state.js';
import { ClusterInventory } from '../karpenter/cluster/inventory.js';
import { KEPT_KINDS, keptKindOf, type KeptKindName } from '../karpenter/cluster/keep.js';
import { clusterShapes } from '../karpenter/cluster/shapes.js';
import { stateOf } from '../karpenter/cluster/state.js';
import { codes } from './codes.js';
import { filesIn, objectsIn } from './manifests.js';

const FORMAT = 1;
/** Up to this size, JSON too goes through the YAML reader, which knows each value's line and is far slower. */
const LOCATED_CHARACTERS = 256 * 1024;
/** Enough to see what is wrong with a file in which every object is. */
const MOST_PROBLEMS = 10;
const HOW = 'Save one with "karpctl snapshot", or give what "kubectl get nodes,nodeclaims,pods,… -A -o yaml" prints.';

function isTooDeep(value: unknown, depth = 0): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return depth > LIMITS.depth || Object.values(value).some((item) => isTooDeep(item, depth + 1));
}

function parseJson({ path, text }: SourceFile): Located<Value> | undefined {
  try {
    const value = JSON.parse(text) as Value;
    const locate: Locate = (at) => ({ origin: { kind: 'built-in', name: path }, path: at });
    return isTooDeep(value) ? undefined : { value, locate };
  } catch {
    // The YAML reader says where it is broken.
    return undefined;
  }
}

function documentsOf(path: string): Located<Value>[] {
  // A dump of pods holds their environment, so no line of it is shown.
  const file = { ...readSource(path, undefined, LIMITS.snapshotBytes), confidential: true };
  const json = file.text.length > LOCATED_CHARACTERS ? parseJson(file) : undefined;
  if (json) return [json];
  if (file.text.length <= LIMITS.fileBytes) return readYaml(file);
  throw failure(baseCodes.limitExceeded, {
    message: `${file.path} is not one whole JSON document, and karpctl reads at most ${LIMITS.fileBytes / 2 ** 20} MB of YAML.`,
    fix: 'Save the cluster with "karpctl snapshot", or with "-o json" in place of "-o yaml".',
  });
}

function addSnapshot(inventory: ClusterInventory, { value, locate }: Located<ValueMap>, report: Report): void {
  const source = { value: value.snapshot, locate: locateUnder(locate, ['snapshot']) };
  const format = isMap(value.snapshot) ? value.snapshot.format : undefined;
  if (typeof format === 'number' && format > FORMAT) {
    const message = `This snapshot has format ${format}, and this karpctl reads format ${FORMAT}.`;
    throw failure(codes.notSnapshot, { ...source.locate(['format']), message, fix: 'Upgrade karpctl.' });
  }
  const header = checkShape(source, clusterShapes().header, report);
  if (!header) return;
  if (inventory.takenAt) {
    const message = 'This is a second snapshot, and a cluster has one state.';
    throw failure(codes.notSnapshot, { ...source.locate([]), message, fix: 'Give only one.' });
  }
  if (!Array.isArray(value.items) || !Array.isArray(value.podSets) || !value.podSets.every(isMap)) {
    const message = 'This snapshot lacks its list of "items" or of "podSets".';
    throw failure(codes.notSnapshot, { ...locate([]), message, fix: HOW });
  }
  for (const kind of header.kinds) inventory.kinds.add(kind);
  inventory.takenAt = header.takenAt === undefined ? undefined : new Date(header.takenAt);
  inventory.cluster = header.cluster;
  value.podSets.forEach((set, index) =>
    inventory.addPodSet({ value: set, locate: locateUnder(locate, ['podSets', index]) }),
  );
}

function addDocument(inventory: ClusterInventory, document: Located<Value>, report: Report): void {
  const { value, locate } = document;
  if (isMap(value) && value.snapshot !== undefined) addSnapshot(inventory, { value, locate }, report);
  // An empty PodDisruptionBudgetList says that there is none. An empty List does not say of what.
  if (isMap(value) && typeof value.kind === 'string' && value.kind.endsWith('List')) {
    const kind = keptKindOf({ ...value, kind: value.kind.slice(0, -'List'.length) });
    if (kind) inventory.kinds.add(kind);
  }
  for (const object of objectsIn(document)) inventory.add(object.value, object.locate);
}

/** Reads files and folders, or standard input for `-`. It throws where one cannot be read, or none holds a cluster. */
export function readSnapshot(paths: readonly string[]): { inventory: ClusterInventory; state: ClusterState } {
  const found: Diagnostic[] = [];
  const report = reportTo(found);
  const inventory = new ClusterInventory();
  for (const path of paths.flatMap((each) => (isFolder(each) ? filesIn(each, report) : [each]))) {
    for (const document of documentsOf(path)) addDocument(inventory, document, report);
  }
  const state = stateOf(inventory, report);
  if (hasErrors(found)) throw new KarpctlError(found.slice(0, MOST_PROBLEMS));
  if (state.nodes ?? state.pods ?? state.pools) return { inventory, state };
  const message = `There is no Node, NodeClaim, Pod or NodePool in ${listed(paths.map(displayPath), 'or')}.`;
  throw failure(codes.notSnapshot, { message, fix: HOW });
}

/** A snapshot's text: a Kubernetes List with an object on each line, and then the pods, those that are alike together. */
export function snapshotText(inventory: ClusterInventory, replacer?: (key: string, value: unknown) => unknown): string {
  const { kinds, takenAt, cluster } = inventory;
  const lines = (objects: readonly Located<ValueMap>[]): string =>
    `[${objects.map(({ value }) => `\n${JSON.stringify(value, replacer)}`).join(',')}\n]`;
  const items = (Object.keys(KEPT_KINDS) as KeptKindName[]).flatMap((kind) => inventory.of(kind) ?? []);
  const header = JSON.stringify({ format: FORMAT, takenAt, cluster, kinds: [...kinds].sort() });
  return `{"apiVersion":"v1","kind":"List",\n"snapshot":${header},\n"items":${lines(items)},\n"podSets":${lines(inventory.podSets)}}\n`;
}
