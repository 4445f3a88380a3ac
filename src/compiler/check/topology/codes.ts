import type { Code } from '../../../base/diagnostics/diagnostic.js';

export const codes = {
  softMinDomains: {
    name: 'min-domains-not-strict',
    severity: 'error',
    summary: 'The API server refuses `minDomains` in a spread constraint that is not `DoNotSchedule`.',
  },
  minDomainsAboveZones: {
    name: 'min-domains-above-zones',
    severity: 'error',
    summary:
      "`minDomains` is above the number of zones that a workload's pools reach, so each zone takes only `maxSkew` pods. It is a warning while the replicas still fit.",
  },
  selectorMisses: {
    name: 'spread-selector-misses',
    severity: 'warning',
    summary: "A spread constraint's selector does not match the workload's own pods, so it does not spread them.",
  },
  oneZone: {
    name: 'spread-one-zone',
    severity: 'warning',
    summary: 'A workload asks for a strict zone spread, but its pools are held to one zone.',
  },
  unreachableZone: {
    name: 'spread-unreachable-zone',
    severity: 'warning',
    summary:
      "Karpenter measures a strict spread against a zone that only other pools reach, and stops launching once the workload's own zones are `maxSkew` ahead.",
  },
  noPool: {
    name: 'workload-no-pool',
    severity: 'error',
    summary:
      'No pool can launch a node for a workload. It is a warning for a plain manifest, which may be meant for other nodes.',
  },
  blockingBudget: {
    name: 'pdb-blocks-drains',
    severity: 'warning',
    summary: 'A PodDisruptionBudget never allows an eviction, so the nodes of its pods cannot be drained.',
  },
  expiryNeverEnds: {
    name: 'do-not-disrupt-outlasts-expiry',
    severity: 'note',
    summary: 'A pod that never ends has do-not-disrupt, on a pool whose nodes expire with no terminationGracePeriod.',
  },
} as const satisfies Record<string, Code>;
