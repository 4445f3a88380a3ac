import { getPath, withPath, type ValueMap } from '../../base/tree.js';
import { gateNeededBy, gatePath, type GateNeed } from '../../karpenter/gates.js';
import type { Config } from '../config/config.js';
import type { LoweringContext, Pass } from './fleet.js';

const OWN_ROLE = ['serviceAccount', 'annotations', 'eks.amazonaws.com/role-arn'];

/** A module block in the user's own root installs the controller with just the values that it is given. */
export function installsController({ form, block, terraform }: Config): boolean {
  return form === 'module' && block === undefined && terraform.controller !== false;
}

/** With reservedCapacity on, no node uses an open reservation that no term selects. That is for the user to choose. */
export function isImplied({ gate }: GateNeed): boolean {
  return gate !== 'reservedCapacity';
}

/** A pod gets its role when it starts, and an edit of its ServiceAccount restarts nothing. */
function withOwnRole(values: ValueMap, { controller }: LoweringContext): ValueMap {
  const role = getPath(controller.value, OWN_ROLE);
  if (typeof role !== 'string' || controller.locate(OWN_ROLE).origin?.sensitive) return values;
  return withPath(values, ['podAnnotations', 'karpctl/role-arn'], role);
}

/** Gives the controller the values that the rest of the config implies. The user's own win over them. */
export const wireController: Pass = (fleet, context) => {
  if (!installsController(context.config)) return fleet;
  const needs = [...fleet.nodePools, ...fleet.extras].flatMap(
    ({ value }) => gateNeededBy(value, context.version) ?? [],
  );
  const controllerValues = needs
    .filter(isImplied)
    .reduce((values, need) => withPath(values, gatePath(need), true), withOwnRole(fleet.controllerValues, context));
  return controllerValues === fleet.controllerValues ? fleet : { ...fleet, controllerValues };
};
