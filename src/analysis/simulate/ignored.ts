// What bears on scheduling, and is left out of a simulation. Each is named once, where it first occurs.

import { cached } from '../../base/cached.js';
import type { Report } from '../../base/diagnostics/diagnostic.js';
import type { Located, Site } from '../../base/diagnostics/origin.js';
import { formatPath } from '../../base/diagnostics/path.js';
import { listed } from '../../base/diagnostics/wording.js';
import { unknownPaths } from '../../base/gaps.js';
import { asWritten } from '../../base/unknown.js';
import { unknownFields } from '../../catalog/unknowns.js';
import { isAutoModeClass, isAutoModePool } from '../../karpenter/auto-mode.js';
import { LABEL } from '../../karpenter/labels.js';
import { nodeChoice } from '../../karpenter/pods/node-terms.js';
import { podRequests } from '../../karpenter/pods/requests.js';
import { selectorKeys } from '../../karpenter/pods/selector.js';
import { concernsPods, PER_POD_LABELS, workloadId, type Workload } from '../../karpenter/pods/workload.js';
import { poolRequirements, type Requirements } from '../../karpenter/requirements.js';
import { objectId } from '../../karpenter/types.js';
import { UNKNOWN_RESOURCES } from '../../catalog/resources.js';
import { concernsVolumes } from '../../karpenter/pods/volumes.js';
import { getPath, type Value, type ValueMap } from '../../base/tree.js';
import { codes } from './codes.js';
import type { SimulatedConfig } from './input.js';
import { termsOf } from './terms.js';
import { NAMESPACE_LABEL } from './topology.js';

export interface Ignored {
  readonly feature: string;
  /** As `Kind/name`. */
  readonly objects: readonly string[];
}

type Finding = readonly [feature: string, site: () => Site];

const POD_FIELDS: Readonly<Record<string, string>> = {
  nodeName: 'nodeName, which bypasses scheduling',
  schedulerName: 'schedulerName',
  schedulingGates: 'schedulingGates',
  priorityClassName: 'priorityClassName, and with it preemption',
  runtimeClassName: 'runtimeClassName, which can add overhead, a node selector and tolerations',
  resourceClaims: 'resourceClaims (dynamic resource allocation)',
  workloadRef: 'workloadRef (gang scheduling)',
  schedulingGroup: 'schedulingGroup (gang scheduling)',
};
const BEARS_ON_PODS =
  /(^|\.)(replicas|parallelism|resources|nodeSelector|affinity|tolerations|topologySpreadConstraints|hostPort)(\.|$)/;
const AUTO_MODE = 'which families EKS Auto Mode offers, and what it reserves on a node';
const VOLUMES = 'persistent volumes that were not given, which can tie a pod to a zone';

/** Kinds that have no say in where pods run. */
const HARMLESS_KINDS = new Set(
  'Service ServiceAccount ConfigMap Secret Namespace Ingress NetworkPolicy Role RoleBinding ClusterRole ClusterRoleBinding CustomResourceDefinition Kustomization Endpoints EndpointSlice'.split(
    ' ',
  ),
);

function isSet(value: Value | undefined): boolean {
  return Array.isArray(value) ? value.length > 0 : Boolean(value) && value !== 'default-scheduler';
}

/** Only the account knows the values of these labels. */
function unknownLabels(requirements: readonly Requirements[], { launch }: SimulatedConfig): string[] {
  const keys = [LABEL.reservationId, LABEL.placementGroupId, ...(launch.catalog.zones ? [] : [LABEL.zoneId])];
  return keys
    .filter((key) => requirements.some((each) => each.has(key)))
    .map((key) => `which nodes have a given ${key}`);
}

function* inWorkload(workload: Workload, lowered: SimulatedConfig): Generator<Finding> {
  const { source, specPath, spec, locate, kind, isAutoscaled } = workload;
  const at =
    (...path: (string | number)[]): Finding[1] =>
    (): Site =>
      locate(path, 'key');
  const raw = (field: string): Value | undefined => getPath(source.value, [...specPath, field]);
  for (const [field, feature] of Object.entries(POD_FIELDS)) if (isSet(raw(field))) yield [feature, at(field)];

  for (const path of unknownPaths(source.value).filter((each) => BEARS_ON_PODS.test(each.join('.')))) {
    yield [`the unknown value of ${asWritten(formatPath(path))}`, () => source.locate(path)];
  }
  if (workload.volumes.some(({ isKnown }) => !isKnown)) {
    const claims = ['spec', 'volumeClaimTemplates'];
    yield [VOLUMES, isSet(getPath(source.value, claims)) ? (): Site => source.locate(claims, 'key') : at('volumes')];
  }
  if (isAutoscaled) yield ['autoscaling: it takes the replicas as written', () => source.locate(['spec', 'replicas'])];
  if (kind === 'CronJob')
    yield ['schedules: it takes one run of each CronJob', () => source.locate(['spec', 'schedule'])];

  for (const name of podRequests(spec).keys())
    if (UNKNOWN_RESOURCES.includes(name)) yield [`requests for ${name}`, at('containers')];
  for (const feature of unknownLabels(nodeChoice(spec).terms, lowered)) yield [feature, at()];
  if (JSON.stringify(spec.affinity?.nodeAffinity ?? {}).includes('"matchFields"')) {
    yield ['matchFields, for which Karpenter launches nothing', at('affinity', 'nodeAffinity')];
  }
  for (const { selector, namespaceSelector, spread } of termsOf(workload)) {
    const site = at(spread ? 'topologySpreadConstraints' : 'affinity');
    if (kind === 'DaemonSet') yield ['the pod affinity and spread of DaemonSets', site];
    if (selectorKeys(namespaceSelector).some((key) => key !== NAMESPACE_LABEL)) {
      yield ["namespaces' labels other than their name, in a namespaceSelector", site];
    }
    if ([...selectorKeys(selector), ...(spread?.matchLabelKeys ?? [])].some((key) => PER_POD_LABELS.includes(key))) {
      yield ['labels that differ among the pods of one workload, in a selector', site];
    }
    if (spread?.nodeAffinityPolicy === 'Ignore') {
      yield ['the empty domains that "nodeAffinityPolicy: Ignore" adds to a spread', site];
    }
  }
}

function* inFleet(lowered: SimulatedConfig, knowsCluster: boolean): Generator<readonly [string, Finding]> {
  const { nodeClasses, nodePools, extras, placementGroups } = lowered.fleet;
  for (const { value, locate } of extras.filter((each) => !isAutoModeClass(each.value))) {
    const isOverlay = value.kind === 'NodeOverlay';
    const feature = isOverlay
      ? 'NodeOverlays, as Karpenter does while its nodeOverlay gate is off'
      : `${value.kind} objects`;
    if (!isOverlay || !lowered.launch.readsOverlays) yield [objectId(value), [feature, () => locate(['kind'])]];
  }
  for (const object of [...nodePools, ...nodeClasses, ...extras]) {
    for (const { path, description } of unknownFields(object)) {
      yield [objectId(object.value), [`the unknown value of ${description}`, () => object.locate(path)]];
    }
  }
  const classes = new Set(nodeClasses.map(({ value }) => value.metadata.name));
  for (const { value, locate } of nodePools) {
    if (isAutoModePool(value)) {
      yield [objectId(value), [AUTO_MODE, () => locate(['spec', 'template', 'spec', 'nodeClassRef', 'group'])]];
    } else if (!classes.has(value.spec.template.spec.nodeClassRef.name)) {
      const feature =
        lowered.config.form === 'manifests' ? 'the classes that were not given' : 'pools whose class is missing or off';
      yield [objectId(value), [feature, () => locate(['spec', 'template', 'spec', 'nodeClassRef', 'name'])]];
    }
    for (const feature of unknownLabels([poolRequirements(value)], lowered)) {
      yield [objectId(value), [feature, () => locate(['spec', 'template', 'spec', 'requirements'], 'key')]];
    }
  }
  for (const { value, locate } of nodeClasses) {
    const { capacityReservationSelectorTerms, placementGroupSelector, subnetSelectorTerms } = value.spec;
    const finding = (feature: string, field: string): [string, Finding] => [
      objectId(value),
      [feature, () => locate(['spec', field], 'key')],
    ];
    const group = placementGroups.find(({ name }) => name === placementGroupSelector?.name);
    if (capacityReservationSelectorTerms?.length && !knowsCluster)
      yield finding('capacity reservations', 'capacityReservationSelectorTerms');
    if (placementGroupSelector && (!group || group.spreadLevel === 'host')) {
      yield finding('the limits of existing and host-level placement groups', 'placementGroupSelector');
    }
    if (subnetSelectorTerms.some(({ id }) => id) && !knowsCluster)
      yield finding('which zones given subnets lie in', 'subnetSelectorTerms');
  }
}

export function findIgnored(
  workloads: readonly Workload[],
  documents: readonly Located<ValueMap>[],
  lowered: SimulatedConfig,
  report: Report,
  knowsCluster = false,
): Ignored[] {
  const found = new Map<string, { site: Site; objects: Set<string> }>();
  const add = (object: string, [feature, site]: Finding): void =>
    void cached(found, feature, () => ({ site: site(), objects: new Set<string>() })).objects.add(object);
  for (const workload of workloads)
    for (const finding of inWorkload(workload, lowered)) add(workloadId(workload), finding);
  for (const [object, finding] of inFleet(lowered, knowsCluster)) add(object, finding);
  for (const { value, locate } of documents) {
    const kind = value.kind;
    const name = getPath(value, ['metadata', 'name']);
    if (typeof kind !== 'string' || concernsPods(value) || concernsVolumes(value) || HARMLESS_KINDS.has(kind)) continue;
    const hint = ['NodePool', 'EC2NodeClass', 'NodeOverlay'].includes(kind)
      ? ' among the workloads: pools come from --config'
      : '';
    add(typeof name === 'string' ? `${kind}/${name}` : kind, [`${kind} objects${hint}`, () => locate(['kind'])]);
  }
  return [...found].map(([feature, { site, objects }]) => {
    report(codes.ignored, { ...site, message: `The estimate ignores ${feature} (${listed([...objects], 'and', 3)}).` });
    return { feature, objects: [...objects] };
  });
}
