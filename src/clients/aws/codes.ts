import type { Code } from '../../base/diagnostics/diagnostic.js';

export const codes = {
  noRegion: {
    name: 'aws-no-region',
    severity: 'error',
    summary: 'The command calls AWS, and no valid region is set in the config, the flags or the environment.',
  },
  credentials: {
    name: 'aws-credentials',
    severity: 'error',
    summary: 'There are no AWS credentials, they have expired, or AWS does not accept them.',
  },
  accessDenied: {
    name: 'aws-access-denied',
    severity: 'error',
    summary: 'The AWS credentials lack a permission that the command needs.',
  },
  throttled: {
    name: 'aws-throttled',
    severity: 'error',
    summary: 'AWS still throttled a request after several retries.',
  },
  unreachable: {
    name: 'aws-unreachable',
    severity: 'error',
    summary: 'An AWS endpoint could not be reached, or did not answer in time.',
  },
  failed: {
    name: 'aws-request-failed',
    severity: 'error',
    summary: 'AWS refused or failed a request for another reason, which the message quotes.',
  },
} as const satisfies Record<string, Code>;
