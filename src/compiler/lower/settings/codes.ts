import type { Code } from '../../../base/diagnostics/diagnostic.js';

export const codes = {
  invalidArgument: {
    name: 'invalid-kubelet-argument',
    severity: 'error',
    summary:
      'An item of `extraArguments` is not a kubelet flag, has a value of the wrong form, or contradicts its own setting.',
  },
  unsupportedArgument: {
    name: 'unsupported-kubelet-argument',
    severity: 'error',
    summary: "A class's AMI family has no way to take a kubelet flag of an instance type setting.",
  },
  tie: {
    name: 'settings-tie',
    severity: 'warning',
    summary: 'Two instance type settings of equal weight give one field different values. The first by name wins.',
  },
  unknownValue: {
    name: 'setting-unknown-type',
    severity: 'warning',
    summary: "A value in a setting's selector is no instance type or family.",
  },
  unused: {
    name: 'setting-unused',
    severity: 'note',
    summary: 'No pool can launch a type that an instance type setting selects.',
  },
  split: {
    name: 'pool-split',
    severity: 'warning',
    summary:
      'A pool is split by instance type, so its variants launch first, its limits and budgets count for each part, and its name selects only one part.',
  },
  splitMinValues: {
    name: 'split-misses-min-values',
    severity: 'warning',
    summary: 'A part of a split pool has too few types to meet a `minValues` that the whole pool meets.',
  },
  cannotSplit: {
    name: 'cannot-split',
    severity: 'error',
    summary: 'A pool cannot be split by instance type: it is static, or the name of a variant is taken.',
  },
  overhead: {
    name: 'vm-overhead-is-global',
    severity: 'warning',
    summary:
      'Karpenter has one figure for VM memory overhead, and it differs from the `vmReservedMemory` of a setting.',
  },
} as const satisfies Record<string, Code>;
