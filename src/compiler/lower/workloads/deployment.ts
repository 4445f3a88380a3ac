import type { Report } from '../../../base/diagnostics/diagnostic.js';
import { locateUnder, type Located } from '../../../base/diagnostics/origin.js';
import { didYouMean, listed } from '../../../base/diagnostics/wording.js';
import { HOSTNAME_LABEL, LABEL } from '../../../karpenter/labels.js';
import type { KubeObject, NodePool, Requirement } from '../../../karpenter/types.js';
import type { ValueMap } from '../../../base/tree.js';
import type { Fleet } from '../fleet.js';
import { NAME_LABEL } from '../objects/build.js';
import { codes } from './codes.js';
import { generated, WORKLOAD_LABEL, type PartOrigin } from './generated.js';
import { declaredName, familyOf, poolTerms, tolerationOf } from './pool.js';
import { demandOf } from '../../../catalog/demand.js';
import type { Reach } from '../../../catalog/reach.js';
import type { WorkloadEntry } from './schema.js';
import { reportUnknownZones, spreadConstraints, type BareConstraint } from './spread.js';

const POD = ['spec', 'template', 'spec'];

export interface Surroundings {
  readonly fleet: Fleet;
  /** Called only where zones matter, since it reads the catalog. */
  readonly reach: () => Reach;
  readonly report: Report;
}

/** A pod's spec without its spread constraints. Its type is inferred, so that it is both a value and a `PodSpec`. */
// eslint-disable-next-line @typescript-eslint/explicit-function-return-type -- see above
function podSpec(name: string, entry: WorkloadEntry, terms: Requirement[][], pool: NodePool | undefined) {
  const { image, resources, nodeSelector } = entry;
  const tolerations = [...(entry.tolerations ?? []), ...(pool?.spec.template.spec.taints ?? []).map(tolerationOf)];
  const nodeSelectorTerms = terms.map((each) => ({ matchExpressions: each as (Requirement & { operator: 'In' })[] }));
  return {
    containers: [{ name, image, ...(resources && { resources }) }],
    ...(nodeSelector && { nodeSelector }),
    ...(tolerations.length > 0 && { tolerations }),
    ...(terms.length > 0 && {
      affinity: { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } } },
    }),
  };
}

function sourcesOf(
  { value, locate }: Located<WorkloadEntry>,
  constraints: readonly BareConstraint[],
  pool: Located<NodePool> | undefined,
): PartOrigin[] {
  const at = (...path: (string | number)[]): PartOrigin[1] => locateUnder(locate, path);
  const own = value.tolerations ?? [];
  const taints = pool?.value.spec.template.spec.taints ?? [];
  return [
    [['metadata', 'namespace'], at('namespace')],
    [['spec', 'replicas'], at('replicas')],
    [[...POD, 'containers', 0, 'image'], at('image')],
    [[...POD, 'containers', 0, 'resources'], at('resources')],
    [[...POD, 'nodeSelector'], at('nodeSelector')],
    ...(value.pool === undefined ? [] : [[[...POD, 'affinity'], () => locate(['pool'])] satisfies PartOrigin]),
    ...own.map((_, index): PartOrigin => [[...POD, 'tolerations', index], at('tolerations', index)]),
    ...taints.map((_, index): PartOrigin => [
      [...POD, 'tolerations', own.length + index],
      (path) => pool?.locate([...POD, 'taints', index, ...path]) ?? {},
    ]),
    ...constraints.flatMap(({ topologyKey }, index): PartOrigin[] => {
      const key = topologyKey === HOSTNAME_LABEL ? 'nodes' : 'zones';
      return value.spread?.[key] ? [[[...POD, 'topologySpreadConstraints', index], () => locate(['spread', key])]] : [];
    }),
  ];
}

function reportUnknownPool(name: string, entry: Located<WorkloadEntry>, { fleet, report }: Surroundings): void {
  if (fleet.refused.has(`NodePool/${name}`)) return;
  const names = [...new Set(fleet.nodePools.map(({ value }) => declaredName(value)))];
  report(codes.unknownPool, {
    ...entry.locate(['pool']),
    message: `The config has no pool "${name}" that is switched on.`,
    fix: didYouMean(name, names) ?? (names.length > 0 ? `Use ${listed(names, 'or', 10)}.` : 'Add it under nodePools.'),
  });
}

function disruptionBudget(
  entry: Located<WorkloadEntry>,
  metadata: KubeObject['metadata'],
  selector: ValueMap,
): Located<KubeObject>[] {
  const bounds = Object.entries(entry.value.podDisruptionBudget ?? {});
  // Kubernetes takes text only as a percentage.
  const spec = bounds.map(([key, bound]) => [key, /^\d+$/.test(String(bound)) ? Number(bound) : bound] as const);
  return spec.map(([key, bound]) =>
    generated(
      { apiVersion: 'policy/v1', kind: 'PodDisruptionBudget', metadata, spec: { selector, [key]: bound } },
      entry,
      [
        [['metadata', 'namespace'], locateUnder(entry.locate, ['namespace'])],
        [['spec', key], locateUnder(entry.locate, ['podDisruptionBudget', key])],
      ],
    ),
  );
}

/** A workload's Deployment, and its disruption budget if it has one. */
export function workloadObjects(
  name: string,
  entry: Located<WorkloadEntry>,
  around: Surroundings,
): Located<KubeObject>[] {
  const { fleet, reach, report } = around;
  const { pool: poolName, spread, replicas, namespace = 'default' } = entry.value;
  const family = poolName === undefined ? [] : familyOf(poolName, fleet);
  const [pool] = family;
  if (poolName !== undefined && !pool) {
    reportUnknownPool(poolName, entry, around);
    return [];
  }

  let terms = poolName === undefined ? [] : poolTerms(poolName, family, reach);
  let zones: string[] | undefined;
  if (spread?.zones === 'strict' || (pool && spread?.zones !== 'none')) {
    const demand = demandOf(podSpec(name, entry.value, terms, pool?.value));
    const reached = (zones = reach().zones(demand));
    if (!reached && spread?.zones === 'strict') reportUnknownZones(entry.locate(['spread', 'zones']), report);
    // Karpenter measures skew against the zones of every pool, unless the pod itself rules them out.
    if (
      reached?.length &&
      reach()
        .countedZones(demand)
        .some((zone) => !zone || !reached.includes(zone))
    ) {
      const within: Requirement = { key: LABEL.zone, operator: 'In', values: reached };
      terms = (terms.length > 0 ? terms : [[]]).map((term) => [...term, within]);
    }
  }

  const labels = { [NAME_LABEL]: name };
  const selector = { matchLabels: labels };
  const metadata = { name, namespace, labels: { ...labels, [WORKLOAD_LABEL]: name } };
  const constraints = spreadConstraints(spread, zones?.length);
  const spec = {
    ...podSpec(name, entry.value, terms, pool?.value),
    ...(constraints.length > 0 && {
      topologySpreadConstraints: constraints.map((each) => ({ ...each, labelSelector: selector })),
    }),
  };
  const deployment = {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata,
    spec: { ...(replicas !== undefined && { replicas }), selector, template: { metadata: { labels }, spec } },
  };
  return [
    generated(deployment, entry, sourcesOf(entry, constraints, pool)),
    ...disruptionBudget(entry, metadata, selector),
  ];
}
