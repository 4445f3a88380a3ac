import type { Code } from '../../base/diagnostics/diagnostic.js';

export const codes = {
  engineMissing: {
    name: 'engine-missing',
    severity: 'error',
    summary: 'Neither Terraform nor OpenTofu is on PATH, or the program that `--engine` names cannot be run.',
  },
  stateLocked: {
    name: 'state-locked',
    severity: 'error',
    summary: "Another run holds the lock on Terraform's state, or a killed one left it behind.",
  },
  stateNotSaved: {
    name: 'state-not-saved',
    severity: 'error',
    summary:
      'The backend did not take the new state, which is in `errored.tfstate` and must be pushed before the next run.',
  },
  backendChanged: {
    name: 'backend-changed',
    severity: 'error',
    summary: 'The backend is not the one that holds the state, which must be moved first.',
  },
  engineFailed: {
    name: 'engine-failed',
    severity: 'error',
    summary: 'Terraform or OpenTofu failed, for the reason that the message quotes.',
  },
  interrupted: {
    name: 'interrupted',
    severity: 'error',
    summary: 'The run was stopped with Ctrl-C. What was done so far is in the state, and the next run carries on.',
  },
  stalePlan: {
    name: 'stale-plan',
    severity: 'error',
    summary: 'The output folder, the state or a Helm release has changed since the plan was made.',
  },
} as const satisfies Record<string, Code>;
