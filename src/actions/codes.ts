import { failure, KarpctlError, type Code } from '../base/diagnostics/diagnostic.js';

export const codes = {
  usage: { name: 'usage', severity: 'error', summary: 'The flags or arguments of a command do not fit together.' },
  refusedEdit: {
    name: 'refused-edit',
    severity: 'error',
    summary: 'The API server accepts both the old object and the new one, but refuses to change one into the other.',
  },
  failOn: { name: 'fail-on', severity: 'error', summary: 'A pool has one of the impacts that `--fail-on` names.' },
  partialSnapshot: {
    name: 'partial-snapshot',
    severity: 'warning',
    summary: 'You may not list some kinds of object, so the snapshot lacks them.',
  },
  notInCluster: {
    name: 'not-in-cluster',
    severity: 'error',
    summary: 'The pod or node that `why` names is not there.',
  },
  rollOutStopped: {
    name: 'roll-out-stopped',
    severity: 'error',
    summary: 'One environment of a set failed, so those after it were not touched.',
  },
  notCompared: {
    name: 'not-compared',
    severity: 'note',
    summary: '`diff` left out the environments of a config, or its base, since there was nothing to compare them with.',
  },
} as const satisfies Record<string, Code>;

export function misuse(message: string, fix: string): KarpctlError {
  return failure(codes.usage, { message, fix });
}
