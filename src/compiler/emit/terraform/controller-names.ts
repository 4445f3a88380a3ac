// The names that Karpenter's chart derives from its values, for the other parts of the stack that must use them.

import { getPath } from '../../../base/tree.js';
import { has } from '../../../karpenter/features.js';
import { RELEASES } from './addresses.js';
import { hclString, yamlencode } from './expression.js';
import type { Inputs } from './from-config.js';
import { literal } from './hcl/template.js';

function textAt({ lowered }: Inputs, ...path: string[]): string {
  const value = getPath(lowered.controller.supplied, path);
  return typeof value === 'string' ? value : '';
}

/** The name of the controller's Deployment and Service. */
function fullName(inputs: Inputs): string {
  const full = textAt(inputs, 'fullnameOverride');
  const suffix = textAt(inputs, 'nameOverride');
  const { name: release } = RELEASES.controller;
  if (full === '' && release.includes(suffix)) return release;
  const [prefix, rest] = full === '' ? [`${release}-`, suffix] : ['', full];
  const variable = inputs.secrets.holding(rest);
  if (variable !== undefined) return hclString`trimsuffix(substr(${prefix + variable}, 0, 63), "-")`;
  return literal((prefix + rest).slice(0, 63).replace(/-$/, ''));
}

export function controllerServiceAccount(inputs: Inputs): string {
  const own = textAt(inputs, 'serviceAccount', 'name');
  return own === '' ? fullName(inputs) : (inputs.secrets.holding(own) ?? literal(own));
}

/**
 * Karpenter 1.0's CRDs have the controller convert v1beta1, and the API server serves no pool while it cannot reach
 * that webhook. These values tell the CRDs' chart where it is, unless that is where the chart looks by default.
 */
export function webhookValues(inputs: Inputs): string[] | undefined {
  const { controller, version } = inputs.lowered;
  if (has(version, 'v1Only')) return undefined;
  const own = (key: string): unknown => {
    const value = getPath(controller.supplied, ['webhook', key]);
    if (typeof value === 'string') return inputs.secrets.holding(value) ?? literal(value);
    // Null deletes the controller's default, and then there is no webhook.
    return value === null ? (key === 'enabled' ? false : undefined) : value;
  };
  const serviceName = fullName(inputs);
  const webhook = { enabled: own('enabled'), serviceName, port: own('port') };
  const isDefault = serviceName === RELEASES.controller.name && (webhook.enabled ?? true) === true && !webhook.port;
  return isDefault ? undefined : [yamlencode({ webhook: { ...webhook, port: webhook.port ?? 8443 } })];
}
