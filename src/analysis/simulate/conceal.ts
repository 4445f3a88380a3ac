import { Redactor } from '../../base/secrets.js';
import { allAsWritten, asWritten } from '../../base/unknown.js';
import type { Lowered } from '../../compiler/lower/fleet.js';
import { sensitiveLeaves } from '../../formats/helm-values/sensitive.js';
import type { SimulatedNode } from './result.js';

export interface Concealer {
  readonly node: (node: SimulatedNode) => SimulatedNode;
  readonly text: (text: string) => string;
}

/** For where a result quotes the config: hides `set_sensitive` values, and shows placeholders as they were written. */
export function concealer({ merged }: Lowered): Concealer {
  const redactor = new Redactor().add(sensitiveLeaves(merged).map(({ value }) => String(value)));
  const whole = (text: string): string => redactor.hideWhole(asWritten(text));
  return {
    text: (text) => redactor.hide(asWritten(text)),
    node: ({ requested, allocatable, labels, taints, ...node }) => ({
      ...allAsWritten(node),
      labels: Object.fromEntries(Object.entries(labels).map(([key, value]) => [whole(key), whole(value)])),
      taints: taints.map(({ key, value, effect }) => ({
        key: whole(key),
        ...(value && { value: whole(value) }),
        effect,
      })),
      requested,
      allocatable,
    }),
  };
}
