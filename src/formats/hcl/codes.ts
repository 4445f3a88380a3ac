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
  switchedOff: {
    name: 'hcl-switched-off',
    severity: 'note',
    summary: 'The `count` or `for_each` of a block of Karpenter objects gives no instance, so they are not checked.',
  },
  podIdentityMismatch: {
    name: 'pod-identity-mismatch',
    severity: 'warning',
    summary: "A Pod Identity association names another ServiceAccount than the one of the controller's release.",
  },
  assumed: {
    name: 'hcl-assumed',
    severity: 'note',
    summary: 'The files leave a condition or a variable open, so an object is checked under an assumption.',
  },
  documentDropped: {
    name: 'yaml-body-document-dropped',
    severity: 'warning',
    summary: 'A `kubectl_manifest` holds several YAML documents, of which its provider applies only the first.',
  },
  chartAssumed: {
    name: 'plan-chart-assumed',
    severity: 'note',
    summary: 'A Terraform plan holds the values of a local chart but not its files, which are taken to be unchanged.',
  },
  hclLimit: {
    name: 'hcl-limit',
    severity: 'error',
    summary: 'An expression is nested too deeply, builds too large a value or takes too long.',
  },
} as const satisfies Record<string, Code>;
