import type { Code } from '../../../base/diagnostics/diagnostic.js';

export const codes = {
  unknownPool: {
    name: 'workload-unknown-pool',
    severity: 'error',
    summary: "A workload's `pool` names no pool that is switched on.",
  },
  unknownZones: {
    name: 'spread-zones-unknown',
    severity: 'error',
    summary: "A strict zone spread needs the number of zones, and neither the pools nor the config's `zones` give it.",
  },
  noEngine: {
    name: 'spread-engine',
    severity: 'error',
    summary:
      'The engine of `topologySpread` cannot be chosen without `kubernetesVersion`, or that version does not have it.',
  },
  engineMayBeOff: {
    name: 'spread-engine-may-be-off',
    severity: 'warning',
    summary: 'The cluster may not serve MutatingAdmissionPolicy, which is on by default only from Kubernetes 1.36.',
  },
} as const satisfies Record<string, Code>;
