// Which pools could launch a node for a pod, and in which zones, whatever else runs in the cluster.

import type { Located } from '../base/diagnostics/origin.js';
import type { Catalog } from './catalog.js';
import type { InstanceType } from './instance-type.js';
import { matchTypes } from './match.js';
import { newerThanTable } from './names.js';
import type { Prices } from './prices.js';
import { allocatable, capacity, UNKNOWN_RESOURCES } from './resources.js';
import type { NodeSettings } from './settings.js';
import { listed } from '../base/diagnostics/wording.js';
import { allows, describeConstraint, type Constraint } from '../karpenter/constraint.js';
import { LABEL, RESOURCE } from '../karpenter/labels.js';
import { isRetired, ORIGIN_POOL_LABEL } from '../karpenter/marks.js';
import { nodeChoice, type NodeChoice } from '../karpenter/pods/node-terms.js';
import { whyPassedOver } from '../karpenter/pods/passed-over.js';
import { amountsOf, describeAmounts, podRequests, type Amounts } from '../karpenter/pods/requests.js';
import type { PodSpec, Toleration } from '../karpenter/pods/shapes.js';
import { describeTaint, TOLERATE_PREFERENCES, untolerated } from '../karpenter/pods/taints.js';
import {
  incompatibleLabels,
  intersectRequirements,
  poolRequirements,
  type Requirements,
} from '../karpenter/requirements.js';
import type { EC2NodeClassSpec, KubeObject, NodePool } from '../karpenter/types.js';
import { byText, getKey } from '../base/tree.js';
import { reachableZones } from '../karpenter/zones.js';

/** What the catalog needs to know of a fleet to say what its pools launch. */
export interface FleetLaunch {
  readonly catalog: Catalog;
  readonly pools: readonly NodePool[];
  readonly minor: number;
  /** The cluster's zones, where they are known. */
  readonly zones: readonly string[] | undefined;
  /** The prices of the config's region, or else of this one. They are read when first asked for. */
  readonly prices: (region?: string) => Prices;
  /** The settings of a pool's class. Pools of one class get the same object. */
  readonly settingsOf: (pool: NodePool) => NodeSettings;
  /** The settings that any class would have under this fleet's controller. */
  readonly settingsFor: (spec: Partial<EC2NodeClassSpec> | undefined) => NodeSettings;
}

/** What a pod asks of a node. */
export interface Demand extends NodeChoice {
  readonly tolerations: readonly Toleration[];
  readonly requests: Amounts;
}

/** A pod that every working pool takes. */
export const ANY_POD: Demand = { ...nodeChoice({}), tolerations: [{ operator: 'Exists' }], requests: new Map() };

/** The steps at which a pool can refuse a pod. The later the step, the more its reason tells. */
export const STEP = {
  variant: -1,
  name: 0,
  labels: 1,
  taints: 2,
  types: 3,
  resources: 4,
  launch: 5,
  topology: 6,
} as const;

export interface PoolRefusal {
  readonly pool: string;
  readonly step: number;
  /** A phrase that follows the pool's name and a colon. */
  readonly reason: string;
}

export interface Reach {
  /** Nothing where the pool could take the pod. */
  readonly refusal: (pool: NodePool, demand: Demand) => PoolRefusal | undefined;
  /** `refusal`, or else that each node for the pod exceeds the pool's limits. Limits change, so no output rests on this. */
  readonly refusalWithLimits: (pool: NodePool, demand: Demand) => PoolRefusal | undefined;
  /** The zones of the pools that could take the pod. Nothing where one of those pools' zones are unknown. */
  readonly zones: (demand: Demand) => string[] | undefined;
  /** The zones of each pool that the pod's own terms allow, which Karpenter counts. Unknown ones are `undefined`. */
  readonly countedZones: (demand: Demand, honorTaints?: boolean) => (string | undefined)[];
}

const KARPENTER_RESOURCES: readonly string[] = Object.values(RESOURCE);

/** Leaves out what the catalog cannot count, and what a NodeOverlay may add. */
export function countedRequests(spec: PodSpec, extras: readonly Located<KubeObject>[]): Amounts {
  const hasOverlay = extras.some(({ value }) => value.kind === 'NodeOverlay');
  const isCounted = (name: string): boolean =>
    !UNKNOWN_RESOURCES.includes(name) && (!hasOverlay || KARPENTER_RESOURCES.includes(name));
  return new Map([...podRequests(spec)].filter(([name]) => isCounted(name)));
}

export function demandOf(spec: PodSpec, extras: readonly Located<KubeObject>[]): Demand {
  const tolerations = [...(spec.tolerations ?? []), TOLERATE_PREFERENCES];
  return { ...nodeChoice(spec), tolerations, requests: countedRequests(spec, extras) };
}

function labelReason(key: string, offered: Constraint | undefined, wanted: Constraint | undefined): string {
  const has = offered ? describeConstraint(offered) : 'absent';
  return `the pod needs ${key} to be ${wanted && describeConstraint(wanted)}, and there it is ${has}`;
}

function holds(type: InstanceType, settings: NodeSettings, requests: Iterable<readonly [string, number]>): boolean {
  const room = allocatable(type, settings);
  // Only a class tells how large the disk is.
  const isUnknown = (name: string): boolean => name === RESOURCE.ephemeralStorage && settings.family === undefined;
  return [...requests].every(([name, amount]) => isUnknown(name) || amount <= (getKey(room, name) ?? 0));
}

function resourceReason(types: readonly InstanceType[], settings: NodeSettings, requests: Amounts): string | undefined {
  if (types.some((type) => holds(type, settings, requests))) return undefined;
  const beyond = [...requests].filter((request) => !types.some((type) => holds(type, settings, [request])));
  const asked = beyond.length > 0 ? beyond : [...requests].filter(([name]) => name !== RESOURCE.pods);
  return `no instance type has room for ${describeAmounts(asked)}`;
}

/** Whether even the first node of an empty pool would be too much. */
function limitReason(
  pool: NodePool,
  types: readonly InstanceType[],
  settings: NodeSettings,
  requests: Amounts,
): string | undefined {
  const limits = [...amountsOf(pool.spec.limits)];
  const isWithin = (type: InstanceType): boolean => {
    const size = capacity(type, settings);
    return limits.every(([name, limit]) => (getKey(size, name) ?? 0) <= limit);
  };
  if (types.some((type) => isWithin(type) && holds(type, settings, requests))) return undefined;
  return `every node that holds the pod would exceed its ${limits.length > 1 ? 'limits' : 'limit'} of ${describeAmounts(limits)}`;
}

function typeReason(catalog: Catalog, pool: Requirements, term: Requirements, settings: NodeSettings): string {
  if (matchTypes(catalog, pool, settings) === 0n) return 'no instance type meets its requirements';
  const narrowing = [...term].filter(
    ([key, each]) => matchTypes(catalog, new Map([[key, each]]), settings) !== catalog.all,
  );
  return `no instance type has ${listed(narrowing.map(([key, each]) => `${key} ${describeConstraint(each)}`))}`;
}

/** The pod's zones in one pool under one term. */
function zonesUnder(term: Requirements, poolZones: readonly string[] | undefined): string[] | undefined {
  const wanted = term.get(LABEL.zone);
  if (poolZones) return poolZones.filter((zone) => !wanted || allows(wanted, zone));
  return wanted && !wanted.complement ? [...wanted.values] : undefined;
}

export function reachOf(launch: FleetLaunch): Reach {
  const { catalog, settingsOf, minor } = launch;
  const pools = new Map(
    launch.pools.map((pool) => [
      pool,
      { requirements: poolRequirements(pool), zones: reachableZones(pool, launch.zones) },
    ]),
  );

  function refusalUnder(
    pool: NodePool,
    term: Requirements,
    demand: Demand,
    withLimits = false,
  ): PoolRefusal | undefined {
    const { tolerations, requests } = demand;
    const refuse = (step: number, reason: string): PoolRefusal => ({ pool: pool.metadata.name, step, reason });
    const { requirements = poolRequirements(pool), zones } = pools.get(pool) ?? {};
    const [key] = incompatibleLabels(requirements, term, minor);
    if (key === LABEL.nodePool) return refuse(STEP.name, `the pod's ${key} rules it out`);
    if (key !== undefined) {
      return refuse(
        key === ORIGIN_POOL_LABEL ? STEP.variant : STEP.labels,
        labelReason(key, requirements.get(key), term.get(key)),
      );
    }
    if (zonesUnder(term, zones)?.length === 0) {
      if (!zones?.length) return refuse(STEP.labels, "it reaches none of the cluster's zones");
      const offered = { complement: false, values: new Set(zones) };
      return refuse(STEP.labels, labelReason(LABEL.zone, offered, term.get(LABEL.zone)));
    }
    const taint = untolerated(pool.spec.template.spec.taints, tolerations);
    if (taint) return refuse(STEP.taints, `the pod does not tolerate the taint ${describeTaint(taint)}`);
    if (isRetired(pool)) return refuse(STEP.taints, 'it is retired');

    const both = intersectRequirements(requirements, term);
    const settings = settingsOf(pool);
    const types = matchTypes(catalog, both, settings);
    const judged = (step: number, reason: string | undefined): PoolRefusal | undefined =>
      reason === undefined || newerThanTable(catalog, both, settings).length > 0 ? undefined : refuse(step, reason);
    if (types === 0n) return judged(STEP.types, typeReason(catalog, requirements, term, settings));
    const tooSmall = resourceReason(catalog.list(types), settings, requests);
    if (tooSmall !== undefined || !withLimits) return judged(STEP.resources, tooSmall);
    return judged(STEP.launch, limitReason(pool, catalog.list(types), settings, requests));
  }

  function refusal(pool: NodePool, demand: Demand, withLimits: boolean): PoolRefusal | undefined {
    const reason = whyPassedOver(demand, minor);
    if (reason) return { pool: pool.metadata.name, step: STEP.labels, reason };
    const refusals = demand.terms.map((term) => refusalUnder(pool, term, demand, withLimits));
    return refusals.reduce((best, each) => best && each && (each.step >= best.step ? each : best));
  }

  return {
    refusal: (pool, demand) => refusal(pool, demand, false),
    refusalWithLimits: (pool, demand) => refusal(pool, demand, true),
    zones: (demand) => {
      const lists = [...pools].flatMap(([pool, { zones }]) =>
        demand.terms.filter((term) => !refusalUnder(pool, term, demand)).map((term) => zonesUnder(term, zones)),
      );
      return lists.includes(undefined) ? undefined : [...new Set(lists.flatMap((zones) => zones ?? []))].sort(byText);
    },
    countedZones: ({ terms, tolerations }, honorTaints) => [
      ...new Set(
        [...pools]
          .filter(([{ spec }]) => spec.replicas === undefined)
          .filter(([{ spec }]) => !honorTaints || !untolerated(spec.template.spec.taints, tolerations))
          .flatMap(([, { zones }]) => terms.flatMap((term) => zonesUnder(term, zones) ?? [undefined])),
      ),
    ],
  };
}

/** The most telling reasons first, each with the pools that give it. Pools that the pod rules out by name come last. */
export function describeRefusals(refusals: readonly PoolRefusal[]): string {
  const telling = refusals.filter(({ step }) => step > STEP.name);
  const pools = new Map<string, string[]>();
  for (const { pool, reason } of (telling.length > 0 ? telling : refusals).toSorted((a, b) => b.step - a.step)) {
    if (!pools.get(reason)?.push(pool)) pools.set(reason, [pool]);
  }
  const sentences = [...pools].map(
    ([reason, names]) => `${names.length > 1 ? 'Pools' : 'Pool'} ${listed(names, 'and', 3)}: ${reason}.`,
  );
  return [...sentences.slice(0, 3), ...(sentences.length > 3 ? ['Other pools refuse it too.'] : [])].join(' ');
}
