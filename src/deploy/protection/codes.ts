import type { Code } from '../../base/diagnostics/diagnostic.js';

export const codes = {
  deletionRefused: {
    name: 'deletion-refused',
    severity: 'error',
    summary: 'A pool or class that the plan deletes is still there, as when it gains its first node during the apply.',
  },
} as const satisfies Record<string, Code>;
