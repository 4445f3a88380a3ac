import type { Code } from '../base/diagnostics/diagnostic.js';

export const codes = {
  git: {
    name: 'git-failed',
    severity: 'error',
    summary:
      '`diff --against` cannot get the old side: Git is missing, or the repository lacks the revision or the config.',
  },
  notRead: {
    name: 'source-not-read',
    severity: 'warning',
    summary:
      'A file may hold or alter a Karpenter object, and karpctl cannot read it. The message says how to pipe its objects in.',
  },
  notSnapshot: {
    name: 'not-a-snapshot',
    severity: 'error',
    summary: 'What `--snapshot` names is neither a snapshot nor lists of live objects.',
  },
  olderController: {
    name: 'controller-before-v1',
    severity: 'note',
    summary: "The controller's release is older than Karpenter 1, so its pools and classes are checked as for 1.0.",
  },
  patchSkipped: {
    name: 'patch-not-applied',
    severity: 'note',
    summary: 'A workload in a folder has no containers, so it is taken for a patch and left out.',
  },
  workloadsSkipped: {
    name: 'workloads-not-read',
    severity: 'note',
    summary: 'A folder holds so many workloads that they are checked only where an argument names them.',
  },
} as const satisfies Record<string, Code>;
