import type { Code } from '../../base/diagnostics/diagnostic.js';

export const codes = {
  unknownField: {
    name: 'unknown-field',
    severity: 'error',
    summary:
      'A field does not exist at this place. It is misspelt, wrongly indented, or from an older API. It is a warning for a Karpenter newer than karpctl knows.',
  },
  missingField: { name: 'missing-field', severity: 'error', summary: 'A field that is required here is not set.' },
  wrongType: {
    name: 'wrong-type',
    severity: 'error',
    summary: 'A value has the wrong type, such as a bare number or boolean where a text belongs.',
  },
  invalidValue: {
    name: 'invalid-value',
    severity: 'error',
    summary: 'A value is out of bounds, has the wrong form, or is not one of the allowed choices.',
  },
  conflictingFields: {
    name: 'conflicting-fields',
    severity: 'error',
    summary: 'Two fields or list entries cannot be used together.',
  },
  reservedKey: {
    name: 'reserved-key',
    severity: 'error',
    summary: 'A label, tag or resource name is one that Karpenter keeps for itself or for Kubernetes.',
  },
  needsNewerKarpenter: {
    name: 'needs-newer-karpenter',
    severity: 'error',
    summary: 'A kind, field, value or label needs a later Karpenter version than the one that is checked for.',
  },
  assumedVersion: {
    name: 'assumed-karpenter-version',
    severity: 'note',
    summary: 'Manifests come with no Karpenter version, and fit only a later one than the default.',
  },
  unknownKind: {
    name: 'unknown-kind',
    severity: 'error',
    summary: "An object in one of Karpenter's API groups has a kind that Karpenter does not have.",
  },
  wrongApiVersion: {
    name: 'wrong-api-version',
    severity: 'error',
    summary: 'A Karpenter object has an `apiVersion` other than the current one of its kind.',
  },
  noKarpenterObjects: {
    name: 'no-karpenter-objects',
    severity: 'warning',
    summary: 'The manifests given to `validate` hold no Karpenter object, so nothing was checked.',
  },
} as const satisfies Record<string, Code>;
