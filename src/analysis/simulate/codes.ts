import type { Code } from '../../base/diagnostics/diagnostic.js';

export const codes = {
  noWorkloads: {
    name: 'no-workloads',
    severity: 'error',
    summary: '`simulate` found nothing that makes pods, in its arguments or in the config.',
  },
  tooManyPods: {
    name: 'too-many-pods',
    severity: 'error',
    summary: 'The input of `simulate` has more pods than a Kubernetes cluster supports.',
  },
  assumed: {
    name: 'simulation-assumes',
    severity: 'note',
    summary: '`simulate` had to assume something that it was not told, such as the zones.',
  },
  ignored: {
    name: 'simulation-ignores',
    severity: 'note',
    summary: 'Something in the input affects scheduling, and `simulate` leaves it out.',
  },
} as const satisfies Record<string, Code>;
