import type { Code, Problem } from '../../../base/diagnostics/diagnostic.js';
import { describeOrigin } from '../../../base/diagnostics/origin.js';
import type { Path } from '../../../base/diagnostics/path.js';
import { isUnknownAt } from '../../../base/gaps.js';
import { getPath } from '../../../base/tree.js';
import {
  gateNeededBy,
  gatePath,
  gatesEntry,
  gateVariableName,
  isOnByDefault,
  isOnIn,
  isTrue,
  type GateNeed,
} from '../../../karpenter/gates.js';
import { objectId } from '../../../karpenter/types.js';
import type { Lowered } from '../../lower/fleet.js';
import { installsController, isImplied } from '../../lower/wiring.js';
import { knowsController } from '../controller-switches.js';
import type { Rule } from '../rule.js';

export const codes = {
  gateOff: {
    name: 'feature-gate-off',
    severity: 'warning',
    summary: 'An object needs a feature gate that is off. It is a note where karpctl cannot see the controller.',
  },
} as const satisfies Record<string, Code>;

const ENV = ['controller', 'env'];

function faultOf(need: GateNeed, { config, controller, version }: Lowered): Problem | undefined {
  const path = gatePath(need);
  const without = `Without the feature gate ${need.gate}, ${need.otherwise}`;
  const turnOn = `${path.join('.')} to true in the controller's values.`;
  const place = (at: Path): string => {
    const { origin } = controller.locate(at);
    return origin ? ` (${describeOrigin(origin)})` : '';
  };
  const unseen: Problem | undefined = isOnByDefault(need, version)
    ? undefined
    : { severity: 'note', message: `${without}. karpctl cannot see whether it is on.`, fix: `Set ${turnOn}` };
  if (config.terraform.controller === false) return unseen;

  const index = gatesEntry(getPath(controller.value, ENV));
  if (index >= 0) {
    const variable = getPath(controller.value, [...ENV, index, 'value']);
    if (typeof variable !== 'string' || isUnknownAt(controller.value, [...ENV, index, 'value'])) return unseen;
    if (isOnIn(variable, need, version)) return undefined;
    return {
      message: `${without}. FEATURE_GATES in controller.env${place([...ENV, index])} takes the place of the chart's gates, and leaves it off.`,
      fix: `Give that variable ${gateVariableName(need)}=true.`,
    };
  }
  if (isUnknownAt(controller.value, path)) return unseen;
  const own = getPath(controller.supplied, path);
  if (isTrue(own)) return undefined;
  if (own !== undefined) return { message: `${without}, and it is switched off${place(path)}.`, fix: `Set ${turnOn}` };
  if (isOnByDefault(need, version) || (installsController(config) && isImplied(need))) return undefined;
  const isSeen = knowsController(config) || config.layers.controller.length > 0;
  return isSeen ? { message: `${without}, and it is off by default.`, fix: `Set ${turnOn}` } : unseen;
}

export const featureGates: Rule = {
  codes,
  config(context, report) {
    const { nodePools, nodeClasses, extras } = context.declared;
    const said = new Set<string>();
    for (const { value, locate } of [...nodePools, ...nodeClasses, ...extras]) {
      const need = gateNeededBy(value, context.version);
      const fault = need && !said.has(need.gate) && faultOf(need, context);
      if (!fault) continue;
      said.add(need.gate);
      report(codes.gateOff, { ...locate(need.path, 'key'), object: objectId(value), ...fault });
    }
  },
};
