import type { Code } from '../../base/diagnostics/diagnostic.js';

export const codes = {
  noConfig: {
    name: 'no-config',
    severity: 'error',
    summary: 'There is no config where karpctl looked, or there are two.',
  },
  unknownEnvironment: {
    name: 'unknown-environment',
    severity: 'error',
    summary: '`--env` or `--all-envs` asks for an environment that the config does not declare.',
  },
  booleanVariable: {
    name: 'boolean-variable',
    severity: 'warning',
    summary: 'A value under `vars` such as `no` or `on` is a boolean in YAML 1.1, where it may be meant as text.',
  },
  sharedState: {
    name: 'shared-state',
    severity: 'warning',
    summary:
      'Environments of different clusters have the same Terraform backend, so applying one would undo the other.',
  },
  backendVariable: {
    name: 'backend-variable',
    severity: 'error',
    summary: "A `{{placeholder}}` in the backend's settings has no value.",
  },
  unknownIgnore: {
    name: 'misspelt-ignore',
    severity: 'warning',
    summary: 'An item of `ignore` silences nothing, and is close to the code of a diagnostic that was given.',
  },
  invalidDocument: {
    name: 'invalid-document',
    severity: 'error',
    summary: 'A document lacks its `apiVersion`, `kind`, name or `spec`, or has a field that no object has.',
  },
  duplicateDocument: {
    name: 'duplicate-document',
    severity: 'error',
    summary: 'Two documents have the same kind and name, so one would overwrite the other.',
  },
  noDocuments: {
    name: 'no-documents',
    severity: 'warning',
    summary: 'A folder under `resources` gives no document, so the config may lack its pools.',
  },
  foreignDocument: {
    name: 'foreign-document',
    severity: 'warning',
    summary: "A document under `resources` is not one of Karpenter's kinds, and is left out.",
  },
} as const satisfies Record<string, Code>;
