// Which pools could launch a node for a pod, and in which zones, whatever else runs in the cluster.

import { cached } from '../base/cached.js';
import type { Path } from '../base/diagnostics/path.js';
import { listed } from '../base/diagnostics/wording.js';
import { byText } from '../base/tree.js';
import { allows } from '../karpenter/constraint.js';
import { HOSTNAME_LABEL, LABEL } from '../karpenter/labels.js';
import { isRetired, ORIGIN_POOL_LABEL } from '../karpenter/marks.js';
import { whyPassedOver } from '../karpenter/pods/passed-over.js';
import { describeTaint, untolerated } from '../karpenter/pods/taints.js';
import { volumeTerms } from '../karpenter/pods/volumes.js';
import {
  conflicts,
  incompatibleLabels,
  intersectRequirements,
  poolRequirements,
  type Requirements,
} from '../karpenter/requirements.js';
import type { EC2NodeClassSpec, NodePool } from '../karpenter/types.js';
import { countedZonesOf, reachableZones } from '../karpenter/zones.js';
import type { Catalog } from './catalog.js';
import type { Demand } from './demand.js';
import { matchTypes } from './match.js';
import { newerThanTable } from './names.js';
import type { OverlayObject } from './overlays.js';
import type { Prices } from './prices.js';
import {
  apartReason,
  holder,
  labelPath,
  labelReason,
  limitReason,
  REQUIREMENTS_PATH,
  roomReason,
  STEP,
  typeReason,
  type PoolRefusal,
} from './refusals.js';
import { PoolRoom } from './room.js';
import type { NodeSettings } from './settings.js';

/** What the catalog needs to know of a fleet to say what its pools launch. */
export interface FleetLaunch {
  readonly catalog: Catalog;
  readonly pools: readonly NodePool[];
  readonly minor: number;
  /** The cluster's zones, where they are known. */
  readonly zones: readonly string[] | undefined;
  /** Whether the controller may read NodeOverlays. */
  readonly readsOverlays: boolean;
  /** None where it does not. */
  readonly overlays: readonly OverlayObject[];
  /** The prices of the config's region, or else of this one. They are read when first asked for. */
  readonly prices: (region?: string) => Prices;
  /** The settings of a pool's class. Pools of one class get the same object. */
  readonly settingsOf: (pool: NodePool) => NodeSettings;
  /** The settings that any class would have under this fleet's controller. */
  readonly settingsFor: (spec: Partial<EC2NodeClassSpec> | undefined) => NodeSettings;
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
  readonly roomOf: (pool: NodePool) => PoolRoom;
}

/** The pod's zones in one pool under one term. */
function zonesUnder(term: Requirements, poolZones: readonly string[] | undefined): string[] | undefined {
  const wanted = term.get(LABEL.zone);
  if (poolZones) return poolZones.filter((zone) => !wanted || allows(wanted, zone));
  return wanted && !wanted.complement ? [...wanted.values] : undefined;
}

/** Each term of the pod with each place of its volumes that it allows. */
export function placesOf({ terms, volumes }: Pick<Demand, 'terms' | 'volumes'>): readonly Requirements[] {
  if (volumes.length === 0) return terms;
  return volumeTerms(volumes).flatMap((place) =>
    terms.flatMap((term) => (conflicts(term, place).length > 0 ? [] : [intersectRequirements(term, place)])),
  );
}

function placelessReason({ volumes }: Demand): string {
  if (volumeTerms(volumes).length === 0) return apartReason(volumes);
  const claims = listed(volumes.map(({ claim }) => claim));
  return `the pod's choice of nodes rules out those that can reach its volume ${claims}`;
}

/** `daemons` are the DaemonSets, which take their share of each node first. */
export function reachOf(launch: FleetLaunch, daemons: readonly Demand[] = []): Reach {
  const { catalog, minor } = launch;
  const rooms = new Map<NodePool, PoolRoom>();
  const roomOf = (pool: NodePool): PoolRoom => cached(rooms, pool, () => new PoolRoom(pool, launch, daemons));
  const pools = new Map(
    launch.pools.map((pool) => [
      pool,
      { requirements: poolRequirements(pool), zones: reachableZones(pool, launch.zones) },
    ]),
  );

  /** The first requirement without which a type would hold the pod. */
  function culprit(pool: NodePool, term: Requirements, demand: Demand): Path {
    const room = roomOf(pool);
    const all = poolRequirements(pool);
    const key = [...all.keys()].find((dropped) => {
      const others = intersectRequirements(new Map([...all].filter(([each]) => each !== dropped)), term);
      return catalog.list(matchTypes(catalog, others, room.settings)).some(holder(room, demand.requests));
    });
    return key === undefined ? REQUIREMENTS_PATH : labelPath(pool, key);
  }

  function refusalUnder(
    pool: NodePool,
    term: Requirements,
    demand: Demand,
    withLimits = false,
  ): PoolRefusal | undefined {
    const refuse = (step: number, reason: string, path?: () => Path): PoolRefusal => ({
      pool: pool.metadata.name,
      step,
      reason,
      path,
    });
    const byLabel = (step: number, key: string, offered: ReturnType<Requirements['get']>): PoolRefusal => {
      const volume = demand.volumes.find(({ terms }) => terms.some((each) => each.has(key)));
      if (volume && key === HOSTNAME_LABEL)
        return refuse(step, `the pod's volume ${volume.claim} lies on the disk of a node that it cannot use`);
      const who = volume ? `the pod's volume ${volume.claim}` : 'the pod';
      return refuse(step, labelReason(who, key, offered, term.get(key)), () => labelPath(pool, key));
    };
    const { requirements = poolRequirements(pool), zones } = pools.get(pool) ?? {};
    const [key] = incompatibleLabels(requirements, term, minor);
    if (key === LABEL.nodePool) return refuse(STEP.name, `the pod's ${key} rules it out`);
    if (key !== undefined)
      return byLabel(key === ORIGIN_POOL_LABEL ? STEP.variant : STEP.labels, key, requirements.get(key));
    if (zonesUnder(term, zones)?.length === 0) {
      if (zones?.length) return byLabel(STEP.labels, LABEL.zone, { complement: false, values: new Set(zones) });
      return refuse(STEP.labels, "it reaches none of the cluster's zones", () => labelPath(pool, LABEL.zone));
    }
    const { taints = [] } = pool.spec.template.spec;
    const taint = untolerated(taints, demand.tolerations);
    if (taint) {
      const path = ['spec', 'template', 'spec', 'taints', taints.indexOf(taint)];
      return refuse(STEP.taints, `the pod does not tolerate the taint ${describeTaint(taint)}`, () => path);
    }
    if (isRetired(pool)) return refuse(STEP.taints, 'it is retired');

    const both = intersectRequirements(requirements, term);
    const room = roomOf(pool);
    const { settings } = room;
    const types = matchTypes(catalog, both, settings);
    const judged = (step: number, reason: string | undefined, path: () => Path): PoolRefusal | undefined =>
      reason === undefined || newerThanTable(catalog, both, settings).length > 0
        ? undefined
        : refuse(step, reason, path);
    const blamed = (): Path => culprit(pool, term, demand);
    if (types === 0n) return judged(STEP.types, typeReason(catalog, requirements, term, settings), blamed);
    const tooSmall = roomReason(catalog, types, room, demand);
    if (tooSmall !== undefined || !withLimits || !pool.spec.limits) return judged(STEP.resources, tooSmall, blamed);
    const overLimit = limitReason(pool, catalog.list(types), room, demand.requests);
    return judged(STEP.launch, overLimit, () => ['spec', 'limits']);
  }

  function refusal(pool: NodePool, demand: Demand, withLimits: boolean): PoolRefusal | undefined {
    const places = placesOf(demand);
    const reason = whyPassedOver(demand, minor) ?? (places.length === 0 ? placelessReason(demand) : undefined);
    if (reason) return { pool: pool.metadata.name, step: STEP.labels, reason };
    const refusals = places.map((term) => refusalUnder(pool, term, demand, withLimits));
    return refusals.reduce((best, each) => best && each && (each.step >= best.step ? each : best));
  }

  return {
    roomOf,
    refusal: (pool, demand) => refusal(pool, demand, false),
    refusalWithLimits: (pool, demand) => refusal(pool, demand, true),
    zones: (demand) => {
      const lists = [...pools].flatMap(([pool, { zones }]) =>
        placesOf(demand)
          .filter((term) => !refusalUnder(pool, term, demand))
          .map((term) => zonesUnder(term, zones)),
      );
      return lists.includes(undefined) ? undefined : [...new Set(lists.flatMap((zones) => zones ?? []))].sort(byText);
    },
    countedZones: ({ terms, tolerations }, honorTaints) => [
      ...new Set(
        launch.pools
          .filter(({ spec }) => spec.replicas === undefined)
          .filter(({ spec }) => !honorTaints || !untolerated(spec.template.spec.taints, tolerations))
          .map((pool) => countedZonesOf(pool, launch.zones))
          .flatMap((zones) => terms.flatMap((term) => zonesUnder(term, zones) ?? [undefined])),
      ),
    ],
  };
}
