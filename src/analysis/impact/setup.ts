// What a side says of its controller, and of who manages the things around it.

import { getPath, type Value } from '../../base/tree.js';
import { has } from '../../karpenter/features.js';
import { isTrue } from '../../karpenter/gates.js';
import type { Side } from './types.js';

function variable({ controller }: Side, name: string): Value | undefined {
  const env = getPath(controller?.value, ['controller', 'env']);
  return Array.isArray(env)
    ? getPath(
        env.findLast((entry) => getPath(entry, ['name']) === name),
        ['value'],
      )
    : undefined;
}

/** One of the chart's `settings`, unless an entry of `controller.env` takes its place. */
export function isSet(side: Side, setting: string, name: string): boolean {
  return isTrue(variable(side, name) ?? getPath(side.controller?.value, ['settings', setting]));
}

/** Nothing where the gate is left to its default. */
export function gateOf(
  side: Side,
  gate: string,
  kind: 'featureGates' | 'awsFeatureGates' = 'featureGates',
): boolean | undefined {
  const list = variable(side, kind === 'featureGates' ? 'FEATURE_GATES' : 'AWS_FEATURE_GATES');
  const value =
    typeof list === 'string'
      ? [...list.matchAll(new RegExp(`\\b${gate}\\s*=\\s*(\\w+)`, 'gi'))].at(-1)?.[1]
      : getPath(side.controller?.value, ['settings', kind, gate]);
  return value === undefined || value === null ? undefined : isTrue(value);
}

/** Whether the gate reservedCapacity is on. Nothing where that depends on a version that is not known. */
export function followsReservations(side: Side): boolean | undefined {
  const { version } = side;
  if (version && !has(version, 'capacityReservations')) return false;
  return gateOf(side, 'reservedCapacity') ?? (version && has(version, 'reservationsByDefault'));
}

/** Whether the user manages a thing, and so must change it. Only a config of karpctl's own can say that karpctl does. */
export function isUsersOwn({ settings }: Side, key: 'controllerRole' | 'nodeRole' | 'queue'): boolean {
  return !settings || settings.value.block !== undefined || getPath(settings.value, ['terraform', key]) !== undefined;
}

export function hasOwnQueue(side: Side): boolean {
  const named = getPath(side.settings?.value, ['terraform', 'queue']);
  return (
    isUsersOwn(side, 'queue') && Boolean(named || getPath(side.controller?.value, ['settings', 'interruptionQueue']))
  );
}

export function selectsReservations({ nodeClasses }: Side): boolean {
  return nodeClasses.some(({ value }) => value.spec.capacityReservationSelectorTerms?.length);
}
