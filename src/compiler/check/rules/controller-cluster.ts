import type { Code } from '../../../base/diagnostics/diagnostic.js';
import { getPath } from '../../../base/tree.js';
import type { Rule } from '../rule.js';

export const codes = {
  clusterNameMismatch: {
    name: 'cluster-name-mismatch',
    severity: 'warning',
    summary: "The controller's settings.clusterName is not the cluster that the config names.",
  },
} as const satisfies Record<string, Code>;

const PATH = ['settings', 'clusterName'];

export const controllerCluster: Rule = {
  codes,
  config({ config: { name, terraform }, controller }, report) {
    // Where karpctl makes the role, the Terraform's own check says this, and what the role then refuses.
    if (name === undefined || terraform.controllerRole === undefined || terraform.controller === false) return;
    const value = getPath(controller.supplied, PATH);
    // The chart renders the name as a template.
    if (typeof value !== 'string' || value === name || value.includes('{{')) return;
    report(codes.clusterNameMismatch, {
      ...controller.locate(PATH),
      message: `The controller would launch nodes for the cluster "${value}", but the config is that of "${name}".`,
      fix: 'Remove settings.clusterName: karpctl sets it.',
    });
  },
};
