// The feature gates without which Karpenter ignores an object, or a field of one.

import type { Path } from '../base/diagnostics/path.js';
import { getPath, type Value } from '../base/tree.js';
import { has } from './features.js';
import type { KubeObject } from './types.js';
import type { KarpenterVersion } from './version.js';

export interface GateNeed {
  /** The gate's key under `settings.featureGates`. */
  readonly gate: 'staticCapacity' | 'nodeOverlay' | 'capacityBuffer' | 'reservedCapacity';
  /** What needs it, in the object. */
  readonly path: Path;
  /** What Karpenter does without it, as a clause. */
  readonly otherwise: string;
}

const RESERVATIONS = ['spec', 'capacityReservationSelectorTerms'];

export function gateNeededBy(object: KubeObject, version: KarpenterVersion): GateNeed | undefined {
  const { kind } = object;
  if (kind === 'NodePool' && getPath(object, ['spec', 'replicas']) !== undefined && has(version, 'staticPools'))
    return { gate: 'staticCapacity', path: ['spec', 'replicas'], otherwise: 'a pool with replicas launches no node' };
  if (kind === 'NodeOverlay' && has(version, 'nodeOverlays'))
    return { gate: 'nodeOverlay', path: ['kind'], otherwise: 'Karpenter ignores a NodeOverlay' };
  if (kind === 'CapacityBuffer' && has(version, 'capacityBuffers'))
    return { gate: 'capacityBuffer', path: ['kind'], otherwise: 'Karpenter ignores a CapacityBuffer' };
  if (kind === 'EC2NodeClass' && getPath(object, [...RESERVATIONS, 0]) && has(version, 'capacityReservations'))
    return { gate: 'reservedCapacity', path: RESERVATIONS, otherwise: 'Karpenter ignores these terms' };
  return undefined;
}

export function isOnByDefault({ gate }: GateNeed, version: KarpenterVersion): boolean {
  return gate === 'reservedCapacity' && has(version, 'reservationsByDefault');
}

export function gatePath({ gate }: GateNeed): string[] {
  return ['settings', 'featureGates', gate];
}

/** The gate's name in the variable FEATURE_GATES. */
export function gateVariableName({ gate }: GateNeed): string {
  return gate.charAt(0).toUpperCase() + gate.slice(1);
}

/** What Go's `strconv.ParseBool` takes for true. */
export function isTrue(value: Value | undefined): boolean {
  return typeof value !== 'object' && /^(1|t|T|true|True|TRUE)$/.test(String(value));
}

/** Whether a value of FEATURE_GATES, such as `NodeOverlay=true,NodeRepair=false`, leaves the gate on. */
export function isOnIn(variable: string, need: GateNeed, version: KarpenterVersion): boolean {
  const pairs = variable.split(',').map((pair) => pair.split('=').map((part) => part.trim()));
  const own = pairs.findLast(([name]) => name === gateVariableName(need));
  return own ? isTrue(own[1]) : isOnByDefault(need, version);
}

/** The index of the entry of an `env` list that sets FEATURE_GATES, or -1. The last of a name wins. */
export function gatesEntry(env: Value | undefined): number {
  return Array.isArray(env) ? env.findLastIndex((entry) => getPath(entry, ['name']) === 'FEATURE_GATES') : -1;
}
