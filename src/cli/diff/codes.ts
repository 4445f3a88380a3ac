import type { Code } from '../../base/diagnostics/diagnostic.js';

export const codes = {
  refusedEdit: {
    name: 'refused-edit',
    severity: 'error',
    summary: 'The API server accepts both the old object and the new one, but refuses to change one into the other.',
  },
} as const satisfies Record<string, Code>;
