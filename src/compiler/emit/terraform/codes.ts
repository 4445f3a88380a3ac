import type { Code } from '../../../base/diagnostics/diagnostic.js';

export const codes = {
  noAccessEntry: {
    name: 'no-access-entry',
    severity: 'note',
    summary: 'A class uses a role for which karpctl creates no EKS access entry. Its nodes cannot join without one.',
  },
  sharedWindowsRole: {
    name: 'shared-windows-role',
    severity: 'note',
    summary: 'Windows and Linux classes share the node role, so its one access entry has the type EC2_WINDOWS.',
  },
  invalidAwsName: {
    name: 'invalid-aws-name',
    severity: 'warning',
    summary: 'A class names a role, instance profile or SSM parameter that cannot exist, so no policy allows it.',
  },
  tooManyPolicies: {
    name: 'too-many-policies',
    severity: 'warning',
    summary: "The classes name so many roles that the controller's role needs more policies than IAM's default quota.",
  },
  invalidTag: {
    name: 'invalid-terraform-tag',
    severity: 'warning',
    summary: 'IAM would refuse a tag under `terraform.tags`.',
  },
  unusedSetting: {
    name: 'unused-terraform-setting',
    severity: 'warning',
    summary: 'A Terraform setting or a controller value has no effect, because of another setting.',
  },
  rewiredController: {
    name: 'rewired-controller',
    severity: 'warning',
    summary: "A controller value names another cluster or queue than the one that the controller's role is allowed.",
  },
  normalizedSecret: {
    name: 'normalized-secret',
    severity: 'error',
    summary: 'A `set_sensitive` value is not in Unicode normal form C, so Terraform would change its bytes.',
  },
} as const satisfies Record<string, Code>;
