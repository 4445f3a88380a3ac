import type { Code } from '../../base/diagnostics/diagnostic.js';

export const codes = {
  hclSyntax: {
    name: 'hcl-syntax',
    severity: 'error',
    summary: 'A Terraform file or template is not valid HCL.',
  },
  hclInvalid: {
    name: 'hcl-invalid',
    severity: 'error',
    summary: 'Terraform would refuse an expression, a declaration or the type of an argument.',
  },
  hclMissingValue: {
    name: 'hcl-missing-value',
    severity: 'error',
    summary:
      'The block needs a variable without a value, or a reference that only Terraform knows. Give it with `--var`.',
  },
  hclUnsupported: {
    name: 'hcl-unsupported',
    severity: 'error',
    summary: 'The block needs a function or a form that karpctl cannot evaluate exactly as Terraform does.',
  },
  hclLimit: {
    name: 'hcl-limit',
    severity: 'error',
    summary: 'An expression is nested too deeply, builds too large a value or takes too long.',
  },
  hclBlock: {
    name: 'hcl-block',
    severity: 'error',
    summary: 'No block configures Karpenter, or several do and `--block` does not choose one.',
  },
  hclNotRead: {
    name: 'hcl-not-read',
    severity: 'warning',
    summary: 'A file, an argument or a `--var` that may matter to Karpenter has no effect on what karpctl reads.',
  },
  hclSetOrder: {
    name: 'hcl-set-order',
    severity: 'warning',
    summary: 'Two `set` entries overlap where the Helm provider does not apply them in the order written.',
  },
  hclSensitiveValue: {
    name: 'hcl-sensitive-value',
    severity: 'warning',
    summary:
      'A value that Terraform keeps secret is used outside `set_sensitive`, so karpctl prints it and writes it to files.',
  },
  chartVersionPinned: {
    name: 'chart-version-pinned',
    severity: 'warning',
    summary: 'A Helm block pins a version of karpenter-resources other than 1.0.3, whose defaults karpctl has.',
  },
  nodeRoleChanges: {
    name: 'node-role-changes',
    severity: 'warning',
    summary:
      "A module block's nodes have another IAM role than the one karpctl gives them. A new role replaces every node.",
  },
} as const satisfies Record<string, Code>;
