import type { Code } from '../base/diagnostics/diagnostic.js';

export const codes = {
  cannotListen: {
    name: 'provisioner-cannot-listen',
    severity: 'error',
    summary: 'The provisioner cannot listen on the address for its probes and metrics.',
  },
} as const satisfies Record<string, Code>;
