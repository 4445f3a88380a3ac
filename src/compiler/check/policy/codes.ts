import type { Code } from '../../../base/diagnostics/diagnostic.js';

export const codes = {
  violation: {
    name: 'policy-violation',
    severity: 'error',
    summary: 'An object breaks a policy.',
  },
  failed: {
    name: 'policy-failed',
    severity: 'error',
    summary: "A policy's expression ends in an error on an object, so its failurePolicy decides.",
  },
  notEvaluable: {
    name: 'policy-not-evaluable',
    severity: 'error',
    summary: 'A policy needs a function, a variable or an object that karpctl does not have offline.',
  },
  invalid: {
    name: 'invalid-policy',
    severity: 'error',
    summary: 'A policy or a binding is not valid, or a path of policies holds none.',
  },
  undecided: {
    name: 'policy-undecided',
    severity: 'warning',
    summary: 'Whether an object meets a policy depends on an unknown value.',
  },
  idle: {
    name: 'idle-policy',
    severity: 'note',
    summary: "A policy has no binding, or matches none of Karpenter's kinds.",
  },
} as const satisfies Record<string, Code>;
