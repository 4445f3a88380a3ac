import type { Code } from '../../base/diagnostics/diagnostic.js';

export const codes = {
  foreignFile: {
    name: 'output-file-exists',
    severity: 'error',
    summary: 'The output would overwrite a file that karpctl did not write.',
  },
  editedFile: {
    name: 'output-file-edited',
    severity: 'warning',
    summary: 'A generated file was edited by hand. It is rewritten, or kept if it is no longer generated.',
  },
  otherCluster: {
    name: 'output-of-another-cluster',
    severity: 'warning',
    summary: "The output folder holds the local Terraform state of another cluster than the config's.",
  },
  protectionUnavailable: {
    name: 'protection-unavailable',
    severity: 'error',
    summary: 'deletionProtection is on, and the cluster is older than Kubernetes 1.30.',
  },
  noCluster: {
    name: 'no-cluster-name',
    severity: 'note',
    summary: 'Without the name of a cluster, the output has no Terraform.',
  },
} as const satisfies Record<string, Code>;
