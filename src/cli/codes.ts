import type { Code } from '../base/diagnostics/diagnostic.js';

export const codes = {
  usage: { name: 'usage', severity: 'error', summary: 'The flags or arguments of a command do not fit together.' },
  internal: {
    name: 'internal-error',
    severity: 'error',
    summary:
      'karpctl failed in a way that it does not expect. `KARPCTL_DEBUG=1` prints the stack trace for a bug report.',
  },
} as const satisfies Record<string, Code>;
