import type { Code } from '../base/diagnostics/diagnostic.js';

export const codes = {
  internal: {
    name: 'internal-error',
    severity: 'error',
    summary:
      'karpctl failed in a way that it does not expect. `KARPCTL_DEBUG=1` prints the stack trace for a bug report.',
  },
} as const satisfies Record<string, Code>;
