import type { Code } from '../base/diagnostics/diagnostic.js';

export const codes = {
  git: {
    name: 'git-failed',
    severity: 'error',
    summary:
      '`diff --against` cannot get the old side: Git is missing, or the repository lacks the revision or the config.',
  },
  workloadsSkipped: {
    name: 'workloads-not-read',
    severity: 'note',
    summary: 'A folder holds so many workloads that they are checked only where an argument names them.',
  },
} as const satisfies Record<string, Code>;
