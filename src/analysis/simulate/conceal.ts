import type { Lowered } from '../../compiler/lower/fleet.js';
import { sensitiveLeaves } from '../../formats/helm-values/sensitive.js';
import { Redactor } from '../../base/secrets.js';
import type { Simulation } from './result.js';

/** Takes `set_sensitive` values out of the labels, taints and reasons, which are where a result quotes the config. */
export function conceal({ merged }: Lowered, simulation: Simulation): Simulation {
  const secrets = sensitiveLeaves(merged).map(({ value }) => String(value));
  if (secrets.length === 0) return simulation;
  const redactor = new Redactor().add(secrets);
  const whole = (text: string): string => redactor.hideWhole(text);
  return {
    ...simulation,
    nodes: simulation.nodes.map((node) => ({
      ...node,
      labels: Object.fromEntries(Object.entries(node.labels).map(([key, value]) => [whole(key), whole(value)])),
      taints: node.taints.map(({ key, value, effect }) => ({
        key: whole(key),
        ...(value && { value: whole(value) }),
        effect,
      })),
    })),
    unschedulable: simulation.unschedulable.map((each) => ({ ...each, reason: redactor.hide(each.reason) })),
  };
}
