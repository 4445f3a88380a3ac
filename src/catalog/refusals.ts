// Why a pool launches no node for a pod, and which of its lines is the cause.

import type { Path } from '../base/diagnostics/path.js';
import { listed } from '../base/diagnostics/wording.js';
import { getKey } from '../base/tree.js';
import { describeConstraint, type Constraint } from '../karpenter/constraint.js';
import { normalizeLabel, RESOURCE } from '../karpenter/labels.js';
import { amountsOf, describeAmounts, type Amounts } from '../karpenter/pods/requests.js';
import type { VolumeTie } from '../karpenter/pods/volumes.js';
import type { Requirements } from '../karpenter/requirements.js';
import type { NodePool } from '../karpenter/types.js';
import type { Catalog, TypeSet } from './catalog.js';
import type { Demand } from './demand.js';
import type { InstanceType } from './instance-type.js';
import { matchTypes } from './match.js';
import type { PoolRoom } from './room.js';
import type { NodeSettings } from './settings.js';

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
  /** The path in the pool of what refuses the pod. Absent where the pool as a whole does. */
  readonly path?: (() => Path) | undefined;
}

export const REQUIREMENTS_PATH: Path = ['spec', 'template', 'spec', 'requirements'];

/** Where a pool gives a label its values, or would. */
export function labelPath({ spec: { template } }: NodePool, key: string): Path {
  if (getKey(template.metadata?.labels ?? {}, key) !== undefined)
    return ['spec', 'template', 'metadata', 'labels', key];
  const index = template.spec.requirements.findIndex((each) => normalizeLabel(each.key) === key);
  return index < 0 ? REQUIREMENTS_PATH : [...REQUIREMENTS_PATH, index];
}

export function labelReason(who: string, key: string, offered?: Constraint, wanted?: Constraint): string {
  const has = offered ? describeConstraint(offered) : 'absent';
  return `${who} needs ${key} to be ${wanted && describeConstraint(wanted)}, and there it is ${has}`;
}

export function apartReason(volumes: readonly VolumeTie[]): string {
  const where = (term: Requirements): string => listed([...term.values()].map(describeConstraint));
  const places = volumes.map(({ claim, terms }) => `${claim} is in ${listed(terms.map(where), 'or', 3)}`);
  return `no node can reach all of the pod's volumes, since ${listed(places, 'and', 4)}`;
}

export function typeReason(catalog: Catalog, pool: Requirements, term: Requirements, settings: NodeSettings): string {
  if (matchTypes(catalog, pool, settings) === 0n) return 'no instance type meets its requirements';
  const narrowing = [...term].filter(
    ([key, each]) => matchTypes(catalog, new Map([[key, each]]), settings) !== catalog.all,
  );
  return `no instance type has ${listed(narrowing.map(([key, each]) => `${key} ${describeConstraint(each)}`))}`;
}

/** Whether a type has room for the requests beside the DaemonSets. */
export function holder(room: PoolRoom, requests: Amounts): (type: InstanceType) => boolean {
  const names = [...new Set([...requests.keys(), ...room.alwaysCounted()])];
  return (type) => names.every((name) => (requests.get(name) ?? 0) <= room.left(type, name));
}

/** Where the pod lacks only storage, and a type's local disks are larger than what it asks for. */
function localDiskHint(
  types: readonly InstanceType[],
  { settings }: PoolRoom,
  beyond: readonly (readonly [string, number])[],
): string {
  const [name, bytes = Infinity] = beyond[0] ?? [];
  if (beyond.length !== 1 || name !== RESOURCE.ephemeralStorage) return '';
  if (settings.isAutoMode || settings.spec.instanceStorePolicy === 'RAID0') return '';
  const hasRoom = types.some(({ localDiskGB = 0 }) => localDiskGB * 1e9 > bytes);
  return hasRoom ? ', since local disks count only with instanceStorePolicy: RAID0 in the class' : '';
}

/** Nothing where one of the types holds the pod. */
export function roomReason(catalog: Catalog, set: TypeSet, room: PoolRoom, demand: Demand): string | undefined {
  const { requests, ports } = demand;
  const holds = holder(room, requests);
  if (catalog.list(set & room.leavingFree(ports)).some(holds)) return undefined;
  const types = catalog.list(set);
  if (types.some(holds)) return 'a DaemonSet holds a host port that the pod needs';
  const fitsAlone = (type: InstanceType, some: Iterable<readonly [string, number]>): boolean =>
    [...some].every(([name, amount]) => amount <= (getKey(room.allocatable(type), name) ?? 0));
  const isAlone = room.daemons.length === 0 || !types.some((type) => fitsAlone(type, requests));
  const short = [...room.alwaysCounted()].find((name) => types.every((type) => room.left(type, name) < 0));
  if (short && !isAlone) return `the DaemonSets alone ask for more ${short} than any instance type has`;
  const beyond = [...requests].filter(([name, amount]) =>
    types.every((type) => (isAlone ? !fitsAlone(type, [[name, amount]]) : amount > room.left(type, name))),
  );
  const asked = beyond.length > 0 ? beyond : [...requests].filter(([name]) => name !== RESOURCE.pods);
  return `no instance type has room for ${describeAmounts(asked) || 'the pod'}${isAlone ? '' : ' beside the DaemonSets'}${localDiskHint(types, room, beyond)}`;
}

/** Whether even the first node of an empty pool would be too much. */
export function limitReason(
  pool: NodePool,
  types: readonly InstanceType[],
  room: PoolRoom,
  requests: Amounts,
): string | undefined {
  const limits = [...amountsOf(pool.spec.limits)];
  const isWithin = (type: InstanceType): boolean => {
    const size = room.capacity(type);
    return limits.every(([name, limit]) => (getKey(size, name) ?? 0) <= limit);
  };
  const holds = holder(room, requests);
  if (types.some((type) => isWithin(type) && holds(type))) return undefined;
  return `every node that holds the pod would exceed its ${limits.length > 1 ? 'limits' : 'limit'} of ${describeAmounts(limits)}`;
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
