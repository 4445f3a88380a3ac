import type { Code } from '../base/diagnostics/diagnostic.js';

export const codes = {
  git: {
    name: 'git-failed',
    severity: 'error',
    summary:
      '`diff --against` cannot get the old side: Git is missing, or the repository lacks the revision or the config.',
  },
} as const satisfies Record<string, Code>;
