import type { Code } from '../../../base/diagnostics/diagnostic.js';

export const codes = {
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
