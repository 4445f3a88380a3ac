import type { Code } from '../../diagnostics/diagnostic.js';

export const codes = {
  git: {
    name: 'git-failed',
    severity: 'error',
    summary:
      '`diff --against` cannot get the old side: Git is missing, or the repository lacks the revision or the config.',
  },
  refusedEdit: {
    name: 'refused-edit',
    severity: 'error',
    summary: 'The API server accepts both the old object and the new one, but refuses to change one into the other.',
  },
} as const satisfies Record<string, Code>;
