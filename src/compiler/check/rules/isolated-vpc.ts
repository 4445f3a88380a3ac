import { bareRoleName } from '../../../base/aws-names.js';
import type { Code } from '../../../base/diagnostics/diagnostic.js';
import { has } from '../../../karpenter/features.js';
import { nodeRoleName } from '../../config/terraform-settings.js';
import { isolationPath, nodeProfileName } from '../../lower/network.js';
import { toSilence, type Rule } from '../rule.js';

export const codes = {
  roleInIsolatedVpc: {
    name: 'role-in-isolated-vpc',
    severity: 'warning',
    summary: 'A class has a `role`, for which Karpenter must call IAM, and the controller is in an isolated VPC.',
  },
} as const satisfies Record<string, Code>;

/** karpctl does not switch a class to the profile by itself: that would replace its nodes. */
export const isolatedVpc: Rule = {
  codes,
  nodeClass({ value, locate }, context, report) {
    const { config, controller, version } = context;
    const isolation = isolationPath(context);
    if (!isolation || !value.spec.role) return;
    const role = locate(['spec', 'role']);
    const rendersRole = config.form === 'module' && config.block === undefined;
    const hasProfile =
      rendersRole && bareRoleName(value.spec.role) === nodeRoleName(config.name ?? '', config.terraform);
    const cure = hasProfile
      ? `Give the class "instanceProfile: ${nodeProfileName(context)}", which karpctl's Terraform creates for the node role.`
      : 'Put the role in an instance profile of your own, and name that in instanceProfile, in place of role.';
    const cost = has(version, 'mutableRole')
      ? 'That replaces its nodes.'
      : 'This Karpenter refuses that edit of a class that exists, so give the class a new name too.';
    report(codes.roleInIsolatedVpc, {
      ...(role.origin?.kind === 'built-in' ? controller.locate(isolation) : role),
      message: `The class "${value.metadata.name}" has a role, so Karpenter must call IAM to make its instance profile. In an isolated VPC it cannot, and the class never gets ready.`,
      fix: `${cure} ${cost} If the controller does reach IAM, ${toSilence(codes.roleInIsolatedVpc)}`,
    });
  },
};
