import type { Code } from '../../base/diagnostics/diagnostic.js';

export const codes = {
  nothing: {
    name: 'import-nothing-found',
    severity: 'error',
    summary: 'The sources hold no NodePool and no EC2NodeClass.',
  },
  noCluster: {
    name: 'import-needs-name',
    severity: 'error',
    summary: 'The sources name no cluster, or several, so `--name` must say which it is.',
  },
  otherCluster: {
    name: 'import-other-cluster',
    severity: 'warning',
    summary: '`--name` differs from the cluster that the running controller or the kubeconfig names.',
  },
  withoutClass: {
    name: 'import-pool-without-class',
    severity: 'warning',
    summary: 'A pool is imported without the class that it names.',
  },
  withoutPool: {
    name: 'import-class-without-pool',
    severity: 'warning',
    summary: 'A class is imported without any pool that uses it.',
  },
  leftOut: {
    name: 'import-left-out',
    severity: 'warning',
    summary: 'An object is not imported, because it is being deleted or belongs to EKS Auto Mode.',
  },
  skipped: {
    name: 'import-skipped',
    severity: 'note',
    summary: "The sources hold NodeClaims or other projects' objects, which a config does not declare.",
  },
  unknown: {
    name: 'import-unknown',
    severity: 'note',
    summary: 'The sources do not show a fact about the cluster, or karpctl may not read it.',
  },
  oldKarpenter: {
    name: 'import-old-karpenter',
    severity: 'warning',
    summary: 'The cluster runs a Karpenter older than 1.0, which cannot take the v1 objects of the config.',
  },
  ownOutput: {
    name: 'import-own-output',
    severity: 'warning',
    summary:
      'karpctl has made an object or rendered into the folder before, and the imported config knows less than that one.',
  },
  notFinal: {
    name: 'import-not-final',
    severity: 'warning',
    summary: 'A source has a placeholder or a Kustomize edit, so the objects that run may differ from those imported.',
  },
  silenced: {
    name: 'import-silenced-error',
    severity: 'warning',
    summary: 'A check finds an error in an imported object. The config silences it, so that it renders as it is.',
  },
  inexact: {
    name: 'import-not-exact',
    severity: 'error',
    summary: 'The config would not render exactly the imported objects, so it is not written.',
  },
} as const satisfies Record<string, Code>;
