import type { Code } from '../../base/diagnostics/diagnostic.js';

export const codes = {
  missingAmi: {
    name: 'missing-ami',
    severity: 'error',
    summary: "AWS has no image of a class's pin for the cluster's Kubernetes version.",
  },
  pinNotWritten: {
    name: 'pin-not-written',
    severity: 'error',
    summary: '`ami --write` cannot safely edit a pin, and says where you can.',
  },
} as const satisfies Record<string, Code>;
